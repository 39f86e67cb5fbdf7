package catalog

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/attached"
	"github.com/patchproof/patchproof/devices/builtin"
	"github.com/patchproof/patchproof/devices/emulator"
	"github.com/patchproof/patchproof/devices/headless"
	"github.com/patchproof/patchproof/runner"
)

// DefaultDevice needs nothing but Go.
const DefaultDevice = string(devices.Builtin)

// bootedConcurrency is the number of concurrent trials on a booted Android, where a trial mostly waits.
const bootedConcurrency = 3

// ListLevels returns the API levels that kind has on this machine.
func ListLevels(kind devices.Kind) ([]int, error) {
	switch kind {
	case devices.Builtin:
		return builtin.Levels(), nil
	case devices.Headless:
		return headless.Levels()
	case devices.Emulator:
		return emulator.Levels(), nil
	}
	return nil, fmt.Errorf(
		"%q is not a device: the kinds are builtin, headless, emulator, adb:SERIAL and adb:HOST:PORT", kind)
}

// ParseTargets returns an unopened device for each of specs. A kind without a name selects all its levels.
func ParseTargets(specs []string) ([]*runner.Target, error) {
	var targets []*runner.Target
	for _, spec := range specs {
		kind, names, err := expandSpec(spec)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			target := newTarget(kind, name)
			if !slices.ContainsFunc(targets, func(t *runner.Target) bool { return t.Spec == target.Spec }) {
				targets = append(targets, target)
			}
		}
	}
	if targets == nil {
		return nil, errors.New("no device was named")
	}
	return targets, nil
}

func expandSpec(spec string) (kind devices.Kind, names []string, err error) {
	word, name, _ := strings.Cut(strings.TrimSpace(spec), ":")
	kind = devices.Kind(strings.ToLower(word))
	if kind == devices.Attached && name != "" {
		return kind, []string{name}, nil
	}
	levels, err := ListLevels(kind)
	if err != nil {
		return kind, nil, err
	}
	if name != "" {
		if _, err := strconv.Atoi(name); err != nil && kind != devices.Emulator {
			return kind, nil, fmt.Errorf("%s: %q is not an API level", spec, name)
		}
		return kind, []string{name}, nil
	}
	if len(levels) == 0 {
		return kind, nil, fmt.Errorf("%s: there is no system tree yet; add one with `patchproof tree add PATH`", spec)
	}
	for _, level := range levels {
		names = append(names, strconv.Itoa(level))
	}
	return kind, names, nil
}

func newTarget(kind devices.Kind, name string) *runner.Target {
	api, _ := strconv.Atoi(name)
	target := &runner.Target{Spec: string(kind) + ":" + name, API: api, MaxConcurrentTrials: bootedConcurrency}
	switch kind {
	case devices.Attached:
		target.API = 0 // a serial may be all digits
		target.Open = func(ctx context.Context) (*devices.Device, error) { return attached.Open(ctx, name) }
	case devices.Emulator:
		target.API = emulator.ParseLevel(name)
		target.Open = func(ctx context.Context) (*devices.Device, error) { return emulator.Start(ctx, name) }
	case devices.Builtin:
		target.MaxConcurrentTrials = runtime.GOMAXPROCS(0)
		target.Open = func(ctx context.Context) (*devices.Device, error) { return builtin.Start(ctx, api) }
	case devices.Headless:
		target.MaxConcurrentTrials = runtime.GOMAXPROCS(0)
		target.Open = func(ctx context.Context) (*devices.Device, error) { return headless.Start(ctx, api) }
	}
	return target
}

// MaxOpenDevices returns how many of targets to keep open at once. The trials on one guest use every
// core, so a second guest only runs while the first finishes.
func MaxOpenDevices(targets []*runner.Target) int {
	count := map[devices.Kind]int{}
	for _, target := range targets {
		count[target.Kind()]++
	}
	if count[devices.Emulator] > 0 {
		return emulator.EstimateCapacity()
	}
	return max(count[devices.Attached], 2)
}
