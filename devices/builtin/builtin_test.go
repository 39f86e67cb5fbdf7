package builtin_test

import (
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/builtin"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestEachLevelReportsBuiltinKind(t *testing.T) {
	for _, api := range builtin.Levels() {
		device, err := builtin.Start(t.Context(), api)
		testutil.Check(t, err)
		if info := device.Info; info.API != api || info.Kind != "builtin" {
			t.Errorf("builtin:%d says it is %s:%d", api, info.Kind, info.API)
		}
		if err := device.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestUnsupportedLevelSuggestsEmulator(t *testing.T) {
	if _, err := builtin.Start(t.Context(), 24); err == nil || !strings.Contains(err.Error(), "emulator:24") {
		t.Errorf("actual %v", err)
	}
}
