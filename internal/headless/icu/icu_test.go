package icu

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// icupkg checks each item's header, and parses the bundles to find what they depend on.
func TestIcupkgReadsDataFile(t *testing.T) {
	if _, err := exec.LookPath("icupkg"); err != nil {
		t.Skip("needs icupkg")
	}
	name := filepath.Join(t.TempDir(), "icudt56l.dat")
	if err := os.WriteFile(name, BuildDataFile(56), 0o644); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("icupkg", "--list", name).CombinedOutput()
	for _, item := range []string{"cnvalias.icu", "root.res", "curr/root.res", "brkitr/sent.brk"} {
		if err != nil || !strings.Contains(string(output), item+"\n") {
			t.Fatalf("no %s (%v):\n%s", item, err, output)
		}
	}
}
