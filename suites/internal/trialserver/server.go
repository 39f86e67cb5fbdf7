// Package trialserver lets the processes of a parallel Ginkgo run share devices. An old adbd serves one
// connection and an emulator should boot once, so one process owns the devices and runs every trial.
package trialserver

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/activity"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// Config is what a Server can run, and where it stores the results.
type Config struct {
	Suite   fixtures.Suite
	Targets []*runner.Target
	// Schemes are those under test. The reference schemes are always available.
	Schemes       []schemes.Scheme
	KnownFailures reports.KnownFailures
	// OutputDirectory is empty to store nothing.
	OutputDirectory string
	// FormatRerunCommand returns the command for a trial whose scheme `patchproof run` cannot load.
	FormatRerunCommand func(Request) string
	// Plan has the requests that are known in advance, in their order.
	Plan []PlannedTrial
}

// Request names a trial, or with APILevelOnly a device.
type Request struct {
	Device, Case, Scheme string
	APILevelOnly         bool
}

type response struct {
	Trial trial.Trial
	Error string
}

// Server runs and stores the trials that clients request.
type Server struct {
	config          Config
	runner          *runner.Runner
	lookahead       lookahead
	store           *reports.Store
	socketDirectory string // private, so that no other user can connect
	http            *http.Server
	cancel          context.CancelFunc

	mu     sync.Mutex
	trials []trial.Trial
	// lostTrialCount counts the requests that ended without a stored trial.
	lostTrialCount int
}

// Start starts a server. It opens a device when a trial first needs it.
func Start(config Config) (*Server, error) {
	s := &Server{config: config, runner: runner.New(config.Suite, catalog.MaxOpenDevices(config.Targets))}
	var err error
	if s.socketDirectory, err = os.MkdirTemp("", "patchproof-"); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", s.Address())
	if err != nil {
		return nil, errors.Join(err, os.Remove(s.socketDirectory))
	}
	// The store is created last, because the next run refuses a directory that has one.
	if config.OutputDirectory != "" {
		stored := config.Schemes
		if len(stored) == 0 {
			stored = catalog.ReferenceSchemes()
		}
		run := reports.NewRun(config.Suite, stored)
		run.KnownFailures = config.KnownFailures
		s.store, err = reports.CreateStore(config.OutputDirectory, run)
		if err != nil {
			return nil, errors.Join(err, listener.Close(), os.Remove(s.socketDirectory))
		}
	}
	ctx, cancel := context.WithCancel(activity.WithOutput(context.Background(), os.Stderr))
	s.cancel, s.lookahead.ctx, s.lookahead.runTrial = cancel, ctx, s.runTrial
	s.lookahead.add(config.Plan)
	s.http = &http.Server{Handler: s, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() { _ = s.http.Serve(listener) }() // it returns in Close, and a client reports any other failure
	return s, nil
}

// Address returns the argument for Client.Connect.
func (s *Server) Address() string { return filepath.Join(s.socketDirectory, "socket") }

func (s *Server) ServeHTTP(w http.ResponseWriter, httpRequest *http.Request) {
	var r Request
	var result response
	err := gob.NewDecoder(httpRequest.Body).Decode(&r)
	if err == nil {
		result.Trial, err = s.handleRequest(httpRequest.Context(), r)
	}
	if err != nil {
		result.Error = err.Error()
		s.mu.Lock()
		s.lostTrialCount++
		s.mu.Unlock()
	}
	_ = gob.NewEncoder(w).Encode(result) // it fails only if the client has disconnected
}

func (s *Server) findTarget(spec string) (*runner.Target, error) {
	i := slices.IndexFunc(s.config.Targets, func(target *runner.Target) bool { return target.Spec == spec })
	if i < 0 {
		return nil, fmt.Errorf("unknown device %q", spec)
	}
	return s.config.Targets[i], nil
}

func (s *Server) runTrial(ctx context.Context, r Request) (t trial.Trial, err error) {
	job := runner.Job{Case: s.config.Suite.Find(r.Case)}
	if job.Case == nil {
		return t, fmt.Errorf("unknown case %q", r.Case)
	}
	if job.Target, err = s.findTarget(r.Device); err != nil {
		return t, err
	}
	i := slices.IndexFunc(s.config.Schemes, func(scheme schemes.Scheme) bool { return scheme.Describe().ID == r.Scheme })
	if i >= 0 {
		job.Scheme = s.config.Schemes[i]
	} else if job.Scheme, err = catalog.FindReferenceScheme(r.Scheme); err != nil {
		return t, err
	}
	t, err = s.runner.RunTrial(ctx, job)
	if !catalog.IsLoadable(job.Scheme) {
		t.Command = s.config.FormatRerunCommand(r)
	}
	if err != nil && t.Verdict == trial.Error && s.store != nil { // the retries were interrupted
		err = errors.Join(err, s.store.Add(t))
	}
	return t, err
}

// lookaheadFactor times a device's concurrency is the number of trials that start ahead of their specs.
const lookaheadFactor = 4

func (s *Server) handleRequest(ctx context.Context, r Request) (t trial.Trial, err error) {
	target, err := s.findTarget(r.Device)
	if err != nil {
		return t, err
	}
	api, err := s.runner.QueryAPILevel(ctx, target)
	if err != nil || r.APILevelOnly {
		return trial.Trial{API: api}, err
	}
	if t, err = s.lookahead.waitForTrial(ctx, r, api, lookaheadFactor*target.MaxConcurrentTrials); err != nil {
		return t, err
	}
	// A signal may also kill the app's process, which would be stored as a crash of the scheme.
	if ctx.Err() != nil {
		return t, context.Cause(ctx)
	}
	if s.store != nil {
		err = s.store.Add(t)
	}
	t.Files, t.Attempts = nil, nil
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trials = append(s.trials, trial.Trial{
		Scheme: t.Scheme, Device: t.Device, Kind: t.Kind, API: t.API, Claimed: t.Claimed, Verdict: t.Verdict,
	})
	return t, err
}

// Close cancels any running trial, and closes the devices. It is safe on nil.
func (s *Server) Close() error {
	if s == nil {
		return nil
	}
	s.cancel()
	err := s.http.Shutdown(context.Background())
	s.lookahead.running.Wait()
	return errors.Join(err, s.runner.Close(), os.RemoveAll(s.socketDirectory))
}

// FinishRun closes the store, which is incomplete if unfinishedSpecCount is positive, and prints to out what the
// trials ran on. It fails if the run proved nothing of a scheme under test. It is safe on nil.
func (s *Server) FinishRun(out io.Writer, unfinishedSpecCount int) (err error) {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.store != nil {
		if unfinishedSpecCount > 0 {
			s.store.MarkIncomplete(textutil.Pluralize(unfinishedSpecCount, "selected spec") + " did not finish")
		}
		s.store.Expect(s.lostTrialCount)
		err = s.store.Close()
	}
	fmt.Fprintf(out, "\n%s\n%s", reports.FormatProvenance(s.trials), catalog.DescribeSupersededExports(s.config.Schemes))
	for _, scheme := range s.config.Schemes {
		err = errors.Join(err, s.checkProven(scheme.Describe().ID))
	}
	return err
}

// checkProven requires a pass or a failure inside the claims of the scheme id, on each device that had a claimed trial.
func (s *Server) checkProven(id string) (err error) {
	isProven := map[string]bool{} // by device
	for _, t := range s.trials {
		if t.Scheme == id && t.Claimed {
			isProven[t.Device] = isProven[t.Device] || t.Verdict == trial.Pass || t.Verdict == trial.Fail
		}
	}
	if len(isProven) == 0 {
		return fmt.Errorf("no trial ran inside the claims of %s", id)
	}
	for _, device := range slices.Sorted(maps.Keys(isProven)) {
		if !isProven[device] {
			err = errors.Join(err, fmt.Errorf("nothing was proved of %s on %s", id, device))
		}
	}
	return err
}
