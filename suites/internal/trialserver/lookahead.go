package trialserver

import (
	"context"
	"slices"
	"sync"

	"github.com/patchproof/patchproof/runner/trial"
)

// PlannedTrial is a request that a selected spec will send if it applies to the API level of the device.
type PlannedTrial struct {
	Request
	AppliesTo func(api int) bool
}

// lookahead runs planned trials shortly before their specs request them, so that specs which run one at a time still
// keep a device busy. It stays on the device of the latest request, and so opens no device early.
type lookahead struct {
	ctx      context.Context
	runTrial func(context.Context, Request) (trial.Trial, error)
	running  sync.WaitGroup

	mu      sync.Mutex
	pending []*pendingTrial // not yet requested, in the order of the specs
}

type pendingTrial struct {
	PlannedTrial
	done   chan struct{} // nil until the trial has started
	cancel context.CancelFunc
	result trial.Trial
	err    error
}

func (l *lookahead) add(plan []PlannedTrial) {
	for _, planned := range plan {
		l.pending = append(l.pending, &pendingTrial{PlannedTrial: planned})
	}
}

// waitForTrial returns the result of request, whose device has the level api. It also starts the count planned trials
// that follow request. Canceling ctx cancels only the trial of request.
func (l *lookahead) waitForTrial(ctx context.Context, request Request, api, count int) (trial.Trial, error) {
	requested := l.claimTrial(request, api, count)
	defer requested.cancel()
	defer context.AfterFunc(ctx, requested.cancel)()
	<-requested.done
	return requested.result, requested.err
}

func (l *lookahead) claimTrial(request Request, api, count int) *pendingTrial {
	l.mu.Lock()
	defer l.mu.Unlock()
	index := slices.IndexFunc(l.pending, func(p *pendingTrial) bool { return p.Request == request && p.AppliesTo(api) })
	if index < 0 {
		return l.startTrial(&pendingTrial{Request: request})
	}
	requested := l.startTrial(l.pending[index])
	l.pending = slices.Delete(l.pending, index, index+1)
	for _, next := range l.pending[index:] {
		if count == 0 || next.Device != request.Device {
			break
		}
		if next.AppliesTo(api) {
			l.startTrial(next)
			count--
		}
	}
	return requested
}

// startTrial starts p unless it has started, and returns it.
func (l *lookahead) startTrial(p *pendingTrial) *pendingTrial {
	if p.done == nil {
		ctx, cancel := context.WithCancel(l.ctx)
		p.done, p.cancel = make(chan struct{}), cancel
		l.running.Go(func() {
			defer close(p.done)
			p.result, p.err = l.runTrial(ctx, p.Request)
		})
	}
	return p
}
