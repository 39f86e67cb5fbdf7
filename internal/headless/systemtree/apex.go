package systemtree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// The names of the APEX modules that the VM uses, after "com.android.".
const (
	bionicAPEX    = "runtime"
	conscryptAPEX = "conscrypt"
	timeZoneAPEX  = "tzdata"
)

// getARTModule returns the name of the APEX that contains ART and the core jars.
func (i Info) getARTModule() string {
	if i.API < apilevel.R {
		return bionicAPEX
	}
	return "art"
}

// getICUModule returns the name of the APEX that contains ICU.
func (i Info) getICUModule() string {
	if i.API < apilevel.R {
		return bionicAPEX
	}
	return "i18n"
}

func getMountPoint(module string) string { return "/apex/com.android." + module }

// ListAPEXRoots returns the mount points of the APEX modules, by the environment variable that the VM reads.
func (i Info) ListAPEXRoots() map[string]string {
	return map[string]string{
		"ANDROID_ART_ROOT":     getMountPoint(i.getARTModule()),
		"ANDROID_RUNTIME_ROOT": getMountPoint(i.getARTModule()), // its name on API 29
		"ANDROID_I18N_ROOT":    getMountPoint(i.getICUModule()),
		"ANDROID_TZDATA_ROOT":  getMountPoint(timeZoneAPEX),
	}
}

// linuxLibraryDirectories are where the root of a Linux build has the libraries of its distribution.
var linuxLibraryDirectories = []string{
	"usr/lib/x86_64-linux-gnu/android", "usr/lib/x86_64-linux-gnu", "lib/x86_64-linux-gnu", "usr/lib64", "lib64",
}

// openAPEXModules opens the modules, and puts their directories on the search paths before the system's.
func (x *extractor) openAPEXModules() error {
	required := []string{x.getARTModule(), x.getICUModule(), timeZoneAPEX}
	var programs, libraries []searchDirectory
	for _, name := range append(required, bionicAPEX, conscryptAPEX) {
		if x.modules[name] != nil {
			continue
		}
		module, err := x.source.OpenAPEX(name)
		if errors.Is(err, fs.ErrNotExist) && !slices.Contains(required, name) {
			continue
		} else if err != nil {
			return err
		}
		x.modules[name] = module
		programs = append(programs, searchDirectory{module, "bin"})
		libraries = append(libraries, searchDirectory{module, "lib64"}, searchDirectory{module, "lib64/bionic"})
	}
	x.programPath, x.libraryPath = append(programs, x.programPath...), append(libraries, x.libraryPath...)
	if root := x.source.Root(); root != nil {
		for _, dir := range linuxLibraryDirectories {
			x.libraryPath = append(x.libraryPath, searchDirectory{root, dir})
		}
	}
	return nil
}

// readSourceFile returns the file at name, which is relative to the system directory or absolute in an APEX.
func (x *extractor) readSourceFile(name string) ([]byte, error) {
	rest, isInAPEX := strings.CutPrefix(name, getMountPoint(""))
	if !isInAPEX {
		return x.source.ReadFile(name)
	}
	module, rest, _ := strings.Cut(rest, "/")
	if x.modules[module] == nil {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	data, err := x.modules[module].ReadFile(rest)
	if err != nil {
		return nil, fmt.Errorf("%s/%w", getMountPoint(module), err)
	}
	return data, nil
}

func (i Info) listRequiredAPEXFiles() requiredFiles {
	locateJar := func(module, name string) string { return path.Join(getMountPoint(module), "javalib", name) }
	art := i.getARTModule()
	required := requiredFiles{
		programs:  []string{"dex2oat", "profman"},
		libraries: []string{"libart.so", "libjavacore.so", "libopenjdk.so"},
		jars:      []string{locateJar(art, "core-oj.jar"), locateJar(art, "core-libart.jar")},
		optionalJars: []string{
			locateJar(conscryptAPEX, "conscrypt.jar"), locateJar(art, "okhttp.jar"), locateJar(art, "bouncycastle.jar"),
		},
	}
	if i.API >= apilevel.R {
		required.libraries = append(required.libraries, "libicu_jni.so")
		required.jars = append(required.jars, locateJar(i.getICUModule(), "core-icu4j.jar"))
	}
	return required
}

// copyAPEXData copies the data of ICU and the time zones, whose file names differ between releases.
func (x *extractor) copyAPEXData(requiredFiles) error {
	for _, data := range []struct{ module, dir string }{{x.getICUModule(), "etc/icu"}, {timeZoneAPEX, "etc"}} {
		names, err := x.modules[data.module].ListFiles(data.dir)
		if err != nil {
			return fmt.Errorf("%s/%w", getMountPoint(data.module), err)
		}
		for _, name := range names {
			if _, err := x.copyFile(path.Join(getMountPoint(data.module), name)); err != nil {
				return err
			}
		}
	}
	x.OwnICU = true
	return nil
}

// writeBuildProperties describes a tree that has no build.prop. A hash of libart identifies the build.
func (x *extractor) writeBuildProperties() error {
	runtime, err := readFirstFile(x.libraryPath, "libart.so")
	if err != nil {
		return err
	}
	level, _ := apilevel.Find(x.API)
	x.Release = level.Release
	x.Fingerprint = fmt.Sprintf("linux/art/%s:%s/%.6x", x.ABI, x.Release, sha256.Sum256(runtime))
	return x.writeFile("build.prop", fmt.Appendf(nil, "%s=%d\n%s=%s\n%s=%s\n",
		apiProperty, x.API, releaseProperty, x.Release, fingerprintProperty, x.Fingerprint), 0o644)
}
