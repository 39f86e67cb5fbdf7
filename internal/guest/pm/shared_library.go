package pm

import (
	"context"
	_ "embed"
	"path"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/guest/system"
)

//go:generate go run ../../android/javac/gen testrunner.dex testrunner

//go:embed testrunner.dex
var testRunnerDex []byte

// The guest's only shared library. It is in /data because an engine's /system is read-only.
const (
	testRunnerName = "android.test.runner"
	testRunnerJar  = "/data/framework/" + testRunnerName + ".jar"
)

// resolveSharedLibraries returns the jars of the <uses-library> elements of manifest. It omits a missing
// library that is optional, and fails for one that is required.
func (m *Manager) resolveSharedLibraries(ctx context.Context, manifest *apk.Manifest) (jars []string, err error) {
	for _, library := range manifest.Libraries {
		if library.Name == testRunnerName {
			jars = []string{testRunnerJar}
		} else if library.Required {
			return nil, &packageError{"INSTALL_FAILED_MISSING_SHARED_LIBRARY",
				"Package " + manifest.Package + " requires unavailable shared library " + library.Name + "; failing!"}
		}
	}
	if jars == nil {
		return nil, nil
	}
	// The library's name is locked like a package's, so concurrent installs compile it once.
	return jars, m.withPackageLock(ctx, testRunnerName, func(*Package) error { return m.installTestRunner(ctx) })
}

// installTestRunner writes and compiles the library, unless an earlier call has.
func (m *Manager) installTestRunner(ctx context.Context) error {
	files := m.system.Files
	file := codeFile{path: testRunnerJar, oat: m.getDalvikCachePath(testRunnerJar)}
	if _, err := files.Stat(file.oat); err == nil {
		return nil
	}
	jar, err := apk.PackJar(apk.NewDexEntries(testRunnerDex), nil)
	if err != nil {
		return err
	}
	if err := files.MkdirAll(path.Dir(file.path), 0o755); err != nil {
		return err
	}
	if err := files.WriteFile(file.path, jar, 0o644); err != nil {
		return err
	}
	owner := &Package{Manifest: &apk.Manifest{Package: testRunnerName}, UID: system.ServerUID,
		codePath: path.Dir(file.path)}
	return m.compileFile(ctx, owner, file, nil, m.getInstallFilter())
}
