package systemtree

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/headless/systemimage"
	"github.com/patchproof/patchproof/internal/textutil"
)

// The keys of build.prop that describe the release.
const (
	apiProperty         = "ro.build.version.sdk"
	releaseProperty     = "ro.build.version.release"
	fingerprintProperty = "ro.build.fingerprint"
)

type requiredFiles struct {
	programs, libraries, jars, optionalJars, files []string
}

func (i Info) listRequiredFiles() requiredFiles {
	required := requiredFiles{
		programs: []string{"dex2oat"}, libraries: []string{"libart.so", "libjavacore.so"},
		optionalJars: []string{"conscrypt.jar", "okhttp.jar", "bouncycastle.jar"},
	}
	switch {
	case i.HasAPEXLayout():
		return i.listRequiredAPEXFiles()
	case i.API < apilevel.ART:
		required.programs[0], required.libraries[0], required.jars = "dexopt", "libdvm.so", []string{"core.jar"}
	case i.API < apilevel.Nougat:
		required.jars = []string{"core-libart.jar"}
	default:
		required.programs = append(required.programs, "profman")
		required.libraries = append(required.libraries, "libopenjdk.so", "libsigchain.so")
		required.jars, required.files = []string{"core-oj.jar", "core-libart.jar"}, []string{"etc/preloaded-classes"}
	}
	return required
}

// extractor copies the needed files of a source into a tree. All programs go to /system/bin, and all
// libraries to one directory.
type extractor struct {
	Tree
	ctx                      context.Context
	source                   *systemimage.System
	modules                  map[string]*systemimage.Directory // the APEX modules, by name
	programPath, libraryPath []searchDirectory
	copied                   map[string]bool // libraries, by name
}

// extractTree fills dir from the source at from. api is the level of a source without build.prop, or 0.
func extractTree(ctx context.Context, from string, api int, dir string) (Info, error) {
	system, err := systemimage.Open(from)
	if err != nil {
		return Info{}, err
	}
	defer system.Close()
	x := &extractor{
		Format: format, API: api, dir: dir, ctx: ctx, source: system,
		modules: map[string]*systemimage.Directory{}, copied: map[string]bool{},
	}
	err = x.readBuildProperties()
	isPropertiesMissing := errors.Is(err, fs.ErrNotExist)
	if isPropertiesMissing && api == 0 {
		return Info{}, errors.New("the tree has no system/build.prop: give its API level with --api")
	} else if err != nil && !isPropertiesMissing {
		return Info{}, err
	}
	if _, ok := apilevel.Find(x.API); !ok {
		return Info{}, fmt.Errorf("API %d is not supported: headless devices run API %s",
			x.API, apilevel.Format(apilevel.All()))
	}
	if err := x.copyFiles(); err != nil {
		return Info{}, err
	}
	if isPropertiesMissing {
		err = x.writeBuildProperties()
	}
	return x.Info, err
}

func (x *extractor) copyFiles() error {
	system, libraries := &x.source.Directory, x.LibraryDirectory()
	x.programPath = []searchDirectory{{system, "bin"}}
	x.libraryPath = []searchDirectory{{system, libraries}, {system, "vendor/" + libraries}}
	copyData := x.copySystemData
	if x.HasAPEXLayout() {
		if err := x.openAPEXModules(); err != nil {
			return err
		}
		copyData = x.copyAPEXData
	}
	for _, step := range []func(requiredFiles) error{x.copyJars, x.copyBinaries, x.copyJNILibraries, copyData} {
		if err := step(x.listRequiredFiles()); err != nil {
			return err
		}
	}
	return nil
}

// writeFile stores a file. name is relative to the system directory, or absolute.
func (x *extractor) writeFile(name string, data []byte, perm fs.FileMode) error {
	if err := x.ctx.Err(); err != nil {
		return err
	}
	file := x.HostPath(name)
	if !path.IsAbs(name) {
		file = filepath.Join(x.SystemDirectory(), name)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, data, perm)
}

// writeLink makes name, in the system directory, a link to target unless name exists.
func (x *extractor) writeLink(name, target string) error {
	if err := os.Symlink(target, filepath.Join(x.SystemDirectory(), name)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (x *extractor) copyFile(name string) ([]byte, error) {
	data, err := x.readSourceFile(name)
	if err != nil {
		return nil, err
	}
	return data, x.writeFile(name, data, 0o644)
}

// readBuildProperties reads the release from build.prop.
func (x *extractor) readBuildProperties() error {
	text, err := x.copyFile("build.prop")
	if err != nil {
		return err
	}
	properties := map[string]string{}
	for line := range strings.Lines(string(textutil.Decode(text))) {
		name, value, _ := strings.Cut(line, "=")
		// As on a device, the first value of a read-only property counts.
		name = strings.TrimSpace(name)
		properties[name] = cmp.Or(properties[name], strings.TrimSpace(value))
	}
	api, err := strconv.Atoi(properties[apiProperty])
	if err != nil {
		return errors.New("build.prop has no number in " + apiProperty)
	}
	if x.API != 0 && x.API != api {
		return fmt.Errorf("build.prop has API %d, and --api is %d", api, x.API)
	}
	x.API, x.Release = api, properties[releaseProperty]
	x.Fingerprint = cmp.Or(properties[fingerprintProperty], properties["ro.system.build.fingerprint"],
		properties["ro.build.description"], properties["ro.build.display.id"])
	return nil
}

var errStripped = errors.New("is stripped: it has no classes.dex, " +
	"only code compiled for the build's own framework; use a deodexed or eng build")

func (x *extractor) copyJars(required requiredFiles) error {
	for _, name := range slices.Concat(required.jars, required.optionalJars) {
		optional := !slices.Contains(required.jars, name)
		file := name
		if !path.IsAbs(name) {
			file = "framework/" + name
		}
		switch err := x.copyJar(file); {
		case err == nil:
			x.BootJars = append(x.BootJars, name)
		case optional && (errors.Is(err, errStripped) || errors.Is(err, fs.ErrNotExist)):
			x.Stripped = append(x.Stripped, path.Base(name))
		default:
			return err
		}
	}
	return nil
}

func (x *extractor) copyJar(name string) error {
	data, err := x.readSourceFile(name)
	if err != nil {
		return err
	}
	jar, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if _, err := fs.Stat(jar, "classes.dex"); err != nil {
		return fmt.Errorf("%s %w", name, errStripped)
	}
	return x.writeFile(name, data, 0o644)
}

// copyTools copies toolbox and toybox with the links to them, for Runtime.exec.
func (x *extractor) copyTools() error {
	links, err := x.source.ListLinks("bin")
	if err != nil {
		return err
	}
	for _, box := range []string{"toolbox", "toybox"} {
		if present, err := x.checkOptionalCopy(x.copyProgram(box)); err != nil {
			return err
		} else if !present {
			continue
		}
		for name, target := range links {
			if path.Base(target) != box {
				continue
			}
			if err := x.writeLink("bin/"+name, box); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyJNILibraries copies the libraries that Conscrypt and the native code of apps load.
func (x *extractor) copyJNILibraries(requiredFiles) error {
	if !slices.Contains(x.Stripped, "conscrypt.jar") {
		if err := x.copyLibrary("libjavacrypto.so", "conscrypt.jar"); err != nil {
			return err
		}
	}
	if x.IsLinuxBuild {
		return nil
	}
	var public []byte
	for _, name := range []string{"libc.so", "libdl.so", "liblog.so", "libm.so", "libstdc++.so", "libz.so"} {
		if present, err := x.checkOptionalCopy(x.copyLibrary(name, "the NDK")); err != nil {
			return err
		} else if present {
			public = fmt.Appendln(public, name)
		}
	}
	// From API 24 the VM opens each library of this list at its start, so it lists only those copied.
	return x.writeFile("etc/public.libraries.txt", public, 0o644)
}

// checkOptionalCopy takes the error from copying an optional file, and reports whether the file was copied.
func (*extractor) checkOptionalCopy(err error) (bool, error) {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errMachine) {
		return false, nil
	}
	return err == nil, err
}

func (x *extractor) copySystemData(required requiredFiles) error {
	for _, name := range append(required.files, "usr/share/zoneinfo/tzdata") {
		if _, err := x.copyFile(name); err != nil {
			return err
		}
	}
	// Some vendors' libraries crash as they load if this table is missing.
	if _, err := x.copyFile("etc/event-log-tags"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if x.ICUVersion == 0 {
		return errors.New("lib/libicuuc.so does not name its ICU data file")
	}
	_, err := x.copyFile(x.ICUFile())
	x.OwnICU, err = x.checkOptionalCopy(err)
	return err
}
