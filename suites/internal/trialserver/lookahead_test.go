package trialserver

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner/trial"
)

func planTrial(device, caseID string, minAPI int) PlannedTrial {
	return PlannedTrial{Request{Device: device, Case: caseID}, func(api int) bool { return api >= minAPI }}
}

func TestLookaheadStartsOnlyTheNextApplicableTrialsOfTheDevice(t *testing.T) {
	var mu sync.Mutex
	var started []string
	l := &lookahead{ctx: t.Context(), runTrial: func(_ context.Context, r Request) (trial.Trial, error) {
		mu.Lock()
		defer mu.Unlock()
		started = append(started, r.Device+" "+r.Case)
		return trial.Trial{Case: r.Case}, nil
	}}
	l.add([]PlannedTrial{
		planTrial("x", "a", 0), planTrial("x", "newer", 30), planTrial("x", "b", 0), planTrial("x", "c", 0),
		planTrial("x", "d", 0), planTrial("y", "e", 0),
	})
	for _, step := range []struct {
		caseID   string
		expected []string
	}{
		{"a", []string{"x a", "x b", "x c"}},
		{"unplanned", []string{"x unplanned"}},
		{"b", []string{"x d"}},
		{"c", nil},
		{"d", nil},
		{"a", []string{"x a"}}, // a repeated spec gets a new trial
	} {
		started = nil
		result, err := l.waitForTrial(t.Context(), Request{Device: "x", Case: step.caseID}, 25, 2)
		testutil.Check(t, err)
		l.running.Wait()
		slices.Sort(started)
		if result.Case != step.caseID || !slices.Equal(started, step.expected) {
			t.Errorf("request %s: result %s and started %q, expected %q", step.caseID, result.Case, started, step.expected)
		}
	}
}

func TestCancelingARequestCancelsOnlyItsTrial(t *testing.T) {
	release := make(chan struct{})
	l := &lookahead{ctx: t.Context(), runTrial: func(ctx context.Context, _ Request) (trial.Trial, error) {
		select {
		case <-ctx.Done():
		case <-release:
		}
		return trial.Trial{}, ctx.Err()
	}}
	l.add([]PlannedTrial{planTrial("x", "a", 0), planTrial("x", "b", 0)})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := l.waitForTrial(ctx, Request{Device: "x", Case: "a"}, 25, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("the canceled request returned %v", err)
	}
	close(release)
	_, err := l.waitForTrial(t.Context(), Request{Device: "x", Case: "b"}, 25, 1)
	testutil.Check(t, err)
}
