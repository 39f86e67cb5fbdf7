package reports

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/run/trialstep"
	"github.com/patchproof/patchproof/runner/trial"
)

func TestMissingAPIsAreListedByFrequency(t *testing.T) {
	var entries []*Entry
	for _, name := range []string{"java.util.Scanner", "android.webkit.WebView", "", "java.util.Scanner",
		"a.B.c(int, int)"} {
		entry := new(Entry)
		entry.Verdict, entry.Reason = trial.Inconclusive, "the control failed"
		if name != "" {
			entry.Reason = trialstep.CheckMissingAPI([]logcat.Line{{Tag: probelog.MissingAPITag, Message: name}}).Error()
		}
		entries = append(entries, entry)
	}
	expected := []string{"java.util.Scanner: 2 trials", "a.B.c(int, int): 1 trial", "android.webkit.WebView: 1 trial"}
	if diff := cmp.Diff(expected, describeMissingAPIs(entries)); diff != "" {
		t.Errorf("(-expected +actual):\n%s", diff)
	}
}
