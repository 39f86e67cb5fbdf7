package certificate

import (
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes/mergeddex"
)

func TestWarningsPrecedeTheFirstTrial(t *testing.T) {
	var events []string
	testutil.Must(Certify(t.Context(), Options{
		Scheme: mergeddex.New(), Devices: []string{"builtin:19"}, Cases: []string{basicCase}, OutputDirectory: t.TempDir(),
		OnWarning: func(text string) { events = append(events, text) },
		Progress:  func(int, int, map[trial.Verdict]int) { events = append(events, "progress") },
	}))
	warnings := strings.Join(events[:slices.Index(events, "progress")], "\n")
	for _, expected := range []string{"the certificate ends at", "an emulator or an attached device for API 19"} {
		if !strings.Contains(warnings, expected) {
			t.Errorf("no warning has %q:\n%s", expected, warnings)
		}
	}
}

func TestPreflightNamesUnusableDevices(t *testing.T) {
	for expected, info := range map[string]devices.Info{
		"cannot be certified":     {API: apilevel.Max() + 1},
		"is not for API 25":       {API: 25},
		"is that of Android 4.4,": {API: 28, Fingerprint: "a/b/c:4.4.4/KTU84P/1:user/release-keys"},
	} {
		var p preflight
		info.Kind, info.ABI = devices.Attached, "x86"
		p.checkDevice(info, []int{28})
		if actual := p.listWarnings(); len(actual) != 1 || !strings.Contains(actual[0], expected) {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestRangeBeyondKnownLevelsIsRejected(t *testing.T) {
	_, err := SelectLevels(mergeddex.New().Describe().Claims, []apilevel.Range{{Min: 28, Max: apilevel.Max() + 2}})
	if err == nil || !strings.Contains(err.Error(), "cannot be certified") {
		t.Errorf("got %v", err)
	}
}
