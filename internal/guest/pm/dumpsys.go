package pm

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/shell"
)

// DumpPackages is dumpsys package, for one package, all of them, or "dexopt".
func (m *Manager) DumpPackages(_ context.Context, c *shell.Call) error {
	var packages []*Package
	if len(c.Args) < 2 || c.Args[1] == "dexopt" {
		packages = m.ListPackages()
	} else if p := m.FindPackage(c.Args[1]); p != nil {
		packages = []*Package{p}
	} else {
		c.Printf("Unable to find package: %s\n", c.Args[1])
		return nil
	}
	out := bytes.NewBufferString("Packages:\n")
	for _, p := range packages {
		flags := ""
		if p.Debuggable {
			flags += " DEBUGGABLE"
		}
		if p.HasCode {
			flags += " HAS_CODE"
		}
		fmt.Fprintf(out, `  Package [%s] (%x):
    userId=%[2]d
    codePath=%s
    resourcePath=%[3]s
    nativeLibraryPath=%s
    versionCode=%d targetSdk=%d
    versionName=%s
    flags=[%s ]
    dataDir=%s
    firstInstallTime=%s
    lastUpdateTime=%s
    User 0:  installed=true stopped=%t
`, p.Package, p.UID, p.codePath, p.LibDir, p.VersionCode, p.TargetSDK, p.VersionName, flags, p.DataDir,
			p.FirstInstall.Format(time.DateTime), p.LastUpdate.Format(time.DateTime), p.Stopped.Load())
	}
	if m.system.API >= apilevel.Profiles {
		out.WriteString("\nDexopt state:\n")
		for _, p := range packages {
			fmt.Fprintf(out, "  [%s]\n%s", p.Package, m.formatDexoptState(p))
		}
	}
	_, err := out.WriteTo(c.Stdout)
	return err
}

// getCompilation returns how the package's oat was made, or nil if it has none.
func (m *Manager) getCompilation(p *Package) *compilation {
	if info, err := m.system.Files.Stat(p.oat); err != nil || info.Size() == 0 {
		return nil
	}
	return p.compiled.Load()
}

func (m *Manager) formatDexoptState(p *Package) string {
	api, isa, requested := m.system.API, m.system.ISA, m.getCompilation(p)
	status := "invalid[]"
	switch {
	case api >= apilevel.Pie && requested == nil:
		status = "[status=run-from-apk] [reason=unknown]"
	case api >= apilevel.Pie:
		status = fmt.Sprintf("[status=%s] [reason=%s]", requested.filter, requested.reason)
	case requested == nil:
	case api >= apilevel.Oreo:
		status = fmt.Sprintf("%s[status=kOatUpToDate, compilation_filter=%s]", p.oat, requested.filter)
	default:
		status = fmt.Sprintf("%s [compilation_filter=%s, status=kOatUpToDate]", p.oat, requested.filter)
	}
	if api >= apilevel.OreoMR1 {
		return fmt.Sprintf("    path: %s\n      %s: %s\n", p.APK, isa, status)
	}
	return fmt.Sprintf("    Instruction Set: %s\n      path: %s\n      status: %s\n", isa, p.APK, status)
}
