package doctor

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/emulator"
)

func TestEachFaultHasRemedy(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(dir, "absent.sock"))
	t.Setenv("PATCHPROOF_KVM", filepath.Join(dir, "absent"))
	t.Setenv("PATCHPROOF_HOME", dir)
	faults := map[string]string{}
	for _, f := range CheckEmulatorHost(t.Context()) {
		if f.State == Fault {
			faults[f.Check] = f.Remedy
		}
	}
	if !strings.Contains(faults["docker"], "Install Docker") || faults["kvm"] == "" {
		t.Errorf("actual the remedies %q", faults)
	}
}

func TestCheckFreeSpaceOfMissingDirectory(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "yet")
	if f := checkFreeSpace(t.Context(), dir, 1, "remedy"); f.State != OK {
		t.Errorf("one byte: %+v", f)
	}
	if f := checkFreeSpace(t.Context(), dir, math.MaxInt64, "remedy"); f.State != Fault || f.Remedy != "remedy" {
		t.Errorf("more than any disk: %+v", f)
	}
}

func TestCheckImages(t *testing.T) {
	for state, expected := range map[string]State{emulator.Built: OK, emulator.Outdated: Note, emulator.Missing: Note} {
		f := checkImages([]emulator.Image{{Version: "19", State: state}, {Version: "21", State: emulator.Missing}}, nil)
		if f.State != expected || (f.Remedy == "") != (expected == OK) {
			t.Errorf("%s: %+v", state, f)
		}
	}
}
