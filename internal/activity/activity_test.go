package activity

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestLongActivityIsAnnouncedOnceAndThenAtIntervals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var output strings.Builder
		ctx := WithOutput(t.Context(), &output)
		Begin(ctx, "Running the hook")()
		endFirst, endSecond := Begin(ctx, "Running the hook"), Begin(ctx, "Running the hook")
		time.Sleep(2*ReminderInterval + time.Second)
		endFirst()
		endSecond()
		time.Sleep(2 * ReminderInterval)
		const expected = "Running the hook\nRunning the hook (15s so far)\nRunning the hook (30s so far)\n"
		if output.String() != expected {
			t.Errorf("printed %q, expected %q", &output, expected)
		}
	})
}

func TestWarningsAreBoundedAndHaveNoEscapes(t *testing.T) {
	var output strings.Builder
	ctx := WithOutput(t.Context(), &output)
	for i := range 2 * maxWarnings {
		Warn(ctx, fmt.Sprint("retry ", i), "exit status 1\n\x1b[31mno license\x1b[0m")
	}
	text := output.String()
	if !strings.HasPrefix(text, "retry 0\n  exit status 1\n  no license\nretry 1\nretry 2\n") ||
		strings.Count(text, "retry") != maxWarnings || !strings.Contains(text, "Further warnings are not shown") {
		t.Errorf("printed:\n%s", text)
	}
}
