package pm

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/guest/system"
)

// compilation is how a package's code was last optimized.
type compilation struct{ filter, reason string }

// renamed maps the filters of Android 7 to the names that replaced them in Android 8.
var renamed = map[string]string{
	"verify-none": "assume-verified", "verify-at-runtime": "extract", "verify-profile": "verify",
	"balanced": "speed", "time": "space",
	apilevel.CompilerFilterName(apilevel.Nougat, "quicken"): "quicken",
}

// parseCompilerFilter returns the name that the filter has at api, or "" if it is invalid (ART's ParseCompilerFilter).
func parseCompilerFilter(api int, name string) string {
	switch {
	case slices.Contains([]string{"space", "speed", "everything"}, strings.TrimSuffix(name, "-profile")):
		return name
	case api < apilevel.QuickenFilter && renamed[name] != "",
		api >= apilevel.QuickenFilter && slices.Contains([]string{"assume-verified", "extract", "verify"}, name):
		return name
	case api >= apilevel.QuickenFilter && (name == "quicken" || renamed[name] == "quicken"):
		return apilevel.CompilerFilterName(api, "quicken")
	}
	return renamed[name]
}

// getInstallFilter returns the compiler filter of an install, or "" for the compiler's default.
func (m *Manager) getInstallFilter() string {
	if m.system.API >= apilevel.Profiles {
		return m.system.GetProperty("pm.dexopt.install")
	}
	return m.system.GetProperty("dalvik.vm.dex2oat-filter")
}

// compilePackage optimizes a package as installd does.
func (m *Manager) compilePackage(ctx context.Context, p *Package, requested compilation) error {
	if len(p.codeFiles) == 0 {
		return nil
	}
	s := m.system
	if p.VMSafeMode {
		requested.filter = apilevel.CompilerFilterName(s.API, "quicken")
	}
	if s.API >= apilevel.S && requested.filter == "speed-profile" && !m.hasReferenceProfile(p) {
		requested.filter = "verify" // Dex2Oat::UpdateCompilerOptionsBasedOnProfile
	}
	if s.API >= apilevel.Marshmallow {
		// A running process keeps the files that it has mapped, so they are unlinked, never overwritten.
		if err := s.Files.RemoveAll(path.Dir(p.oat)); err != nil {
			return err
		}
		if err := s.Files.MkdirAll(path.Dir(p.oat), 0o771); err != nil {
			return err
		}
	}
	p.compiled.Store(nil)
	classPath := slices.Clone(p.SharedLibraries)
	for _, file := range p.codeFiles {
		if err := m.compileFile(ctx, p, file, classPath, requested.filter); err != nil {
			return err
		}
		if s.API >= apilevel.Oreo { // a split is compiled against the APKs before it
			classPath = append(classPath, file.path)
		}
	}
	p.compiled.Store(&requested)
	return nil
}

func (p *Package) getReferenceProfilePath() string {
	return p.getReferenceProfileDir() + "/" + profileName
}

func (m *Manager) hasReferenceProfile(p *Package) bool {
	_, err := m.system.Files.Stat(p.getReferenceProfilePath())
	return err == nil
}

// compileFile runs dexopt or dex2oat on file, which belongs to p. classPath precedes file in the class loader.
func (m *Manager) compileFile(ctx context.Context, p *Package, file codeFile, classPath []string, filter string) error {
	s := m.system
	cmd := &engine.Command{
		PID: s.NewPID(), Stdout: io.Discard, Stderr: io.Discard,
		Files: []engine.Descriptor{{Path: file.path}, {Path: file.oat, Write: true}},
	}
	if s.API < apilevel.ART {
		cmd.Args = []string{"dexopt", "--zip", "3", "4", file.path, s.GetProperty("dalvik.vm.dexopt-flags")}
	} else {
		m.addDex2oatArguments(cmd, p, file, classPath, filter)
	}
	status, err := s.Run(ctx, p.UID, cmd)
	if err == nil && status == 0 {
		return nil
	}
	for _, output := range cmd.Files {
		if output.Write {
			_ = s.Files.Remove(output.Path) // It may never have been made.
		}
	}
	if err == nil {
		err = &packageError{"INSTALL_FAILED_DEXOPT", fmt.Sprintf("%s ended with status %d", cmd.Args[0], status)}
	}
	s.Log.Print(system.ServerPID, 'W', "installd", fmt.Sprintf("DexInv: --- END '%s' --- %v", file.path, err))
	return err
}

// addDex2oatArguments fills in the arguments of installd's run_dex2oat. Descriptors 3 and 4 are the APK and the oat.
func (m *Manager) addDex2oatArguments(cmd *engine.Command, p *Package, file codeFile, classPath []string,
	filter string,
) {
	s := m.system
	add := func(args ...string) { cmd.Args = append(cmd.Args, args...) }
	pass := func(flag string, descriptor engine.Descriptor) {
		add(flag + "=" + strconv.Itoa(3+len(cmd.Files)))
		cmd.Files = append(cmd.Files, descriptor)
	}
	location := file.path
	if s.API >= apilevel.Profiles {
		location = path.Base(file.path) // A profile's keys are bare names.
	}
	add("dex2oat", "--zip-fd=3", "--zip-location="+location, "--oat-fd=4", "--oat-location="+file.oat,
		"--runtime-arg", "-Xms64m", "--runtime-arg", "-Xmx512m")
	if filter != "" {
		add("--compiler-filter=" + filter)
	}
	if p.Debuggable && s.API >= apilevel.Marshmallow {
		add("--debuggable")
	}
	if s.API < apilevel.Profiles {
		return
	}
	add("-j1")
	stem := strings.TrimSuffix(file.oat, path.Ext(file.oat))
	guided := strings.HasSuffix(filter, "-profile") && m.hasReferenceProfile(p)
	if guided {
		pass("--profile-file-fd", engine.Descriptor{Path: p.getReferenceProfilePath()})
		if format := s.GetProperty("dalvik.vm.appimageformat"); format != "" {
			pass("--app-image-fd", engine.Descriptor{Path: stem + ".art", Write: true})
			add("--image-format=" + format)
		}
		if s.API >= apilevel.Q {
			add("--resolve-startup-const-strings=true")
		}
	}
	if s.API >= apilevel.Oreo {
		add("--input-vdex-fd=-1")
		pass("--output-vdex-fd", engine.Descriptor{Path: stem + ".vdex", Write: true})
	}
	if s.API >= apilevel.OreoMR1 {
		add("--class-loader-context=PCL["+strings.Join(classPath, ":")+"]", "--classpath-dir="+p.codePath)
	} else if len(classPath) > 0 {
		add("--runtime-arg", "-classpath", "--runtime-arg", strings.Join(classPath, ":"))
	}
	if s.API >= apilevel.Pie && s.API < apilevel.VanillaIceCream && !guided {
		add("--compact-dex-level=none")
	}
}
