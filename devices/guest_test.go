package devices_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/builtin"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/testutil"
)

// variableOutput matches stack frames with their causes, and the detail of a parse failure.
var variableOutput = regexp.MustCompile(`(?m)^(\t.*|Caused by: .*)\n|: Failed to parse \S*base\.apk.*`)

func TestGuestRespondsAsRecorded(t *testing.T) {
	const name = "dev.patchproof.tb8b2121906"
	manifest := apk.NewElement("manifest", "package", name).AddChildren(
		apk.NewElement("application", "android:hasCode", "false"))
	data := testutil.Must(apk.Pack(manifest, nil, apk.LoadTestKey()))
	for _, api := range []int{25, 28} {
		device := testutil.Must(builtin.Start(t.Context(), api))
		defer device.Close()
		app := testutil.Must(device.NewApp(t.Context(), name))
		testutil.Check(t, app.Push(t.Context(), "base.apk", data))
		testutil.Check(t, app.Push(t.Context(), "cut.apk", data[:len(data)/2]))
		for _, c := range []struct{ transcript, prefix string }{
			{"pm-install", "pm install"}, {"compile", "cmd package compile"}, {"pm-clear-uninstall", "pm "},
		} {
			for _, recorded := range devices.ReadTranscript(t, fmt.Sprintf("api%d/%s", api, c.transcript), c.prefix) {
				result := testutil.Must(device.ADB().Shell(t.Context(), recorded.Command))
				normalize := func(text string) string { return strings.TrimSpace(variableOutput.ReplaceAllString(text, "")) }
				if normalize(result.Text()) != normalize(recorded.Output) || result.Status != recorded.Status {
					t.Errorf("API %d: %s: got %q with status %d, expected %q with %d", api, recorded.Command,
						result.Text(), result.Status, normalize(recorded.Output), recorded.Status)
				}
			}
		}
	}
}
