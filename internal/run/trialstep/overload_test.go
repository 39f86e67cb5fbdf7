package trialstep

import (
	"math"
	"testing"
	"time"
)

func TestCPUShareExcludesTimeOffTheCore(t *testing.T) {
	const step = 100 * time.Microsecond
	for _, c := range []struct {
		runningSteps int // between two pauses
		pause        time.Duration
		expected     float64
	}{
		{1000, 0, 1},
		{100, 10 * time.Millisecond, 0.5},
		{10, 49 * time.Millisecond, 0.02},
		{0, 16 * time.Millisecond, 1}, // a coarse clock
	} {
		var now time.Time
		readCount := 0
		actual := measureCPUShare(func() time.Time {
			now = now.Add(step)
			if readCount%(c.runningSteps+1) == 0 {
				now = now.Add(c.pause - step)
			}
			readCount++
			return now
		})
		if math.Abs(actual-c.expected) > 0.01 {
			t.Errorf("%+v: got %.3f", c, actual)
		}
	}
}
