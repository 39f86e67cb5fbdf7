package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// maxSteps keeps a run's command line within what a device's kernel takes.
const maxSteps = 2000

// Script is what a device needs to perform a run. Nothing that was recorded is in it.
type Script struct {
	API   int    `json:"api"`
	State State  `json:"state"`
	Steps []Step `json:"steps"`
}

// State is how base.apk is installed.
type State struct {
	Filter    string   `json:"filter"`
	Profile   []string `json:"profile,omitzero"`
	Hot       bool     `json:"hot,omitempty"`
	TargetSDK int      `json:"target_sdk,omitempty"`
}

// Recording is what a VM did with a script.
type Recording struct {
	Lines []string  `json:"lines"`
	Died  CrashFlag `json:"died"`
	// Undefined indexes the lines whose values come from a pointer or from an out-of-bounds read.
	Undefined []int `json:"undefined"`
	// Wrong indexes the lines that would be otherwise if all patched code ran correctly.
	Wrong  []int    `json:"wrong"`
	Log    []string `json:"log"`
	Device string   `json:"device,omitempty"`
}

// CrashFlag is whether the step after the last line killed the process.
type CrashFlag bool

// MarshalJSON writes "signal" or null.
func (d CrashFlag) MarshalJSON() ([]byte, error) {
	if d {
		return []byte(`"signal"`), nil
	}
	return []byte("null"), nil
}

// UnmarshalJSON also takes the boolean of `replay --json`.
func (d *CrashFlag) UnmarshalJSON(text []byte) error {
	switch string(text) {
	case `"signal"`, "true":
		*d = true
	case "null", "false":
	default:
		return fmt.Errorf(`"died" is %.40s, not "signal" or null`, text)
	}
	return nil
}

// Run is one line of runs.jsonl: one fresh process.
type Run struct {
	Script
	Recording // with nil Lines if there is none

	Program *Program `json:"-"`
	Index   int      `json:"-"`
	text    []byte   // as it was read
}

func (r *Run) String() string {
	return fmt.Sprintf("%s run %d (API %d, %s)", r.Program.Name, r.Index, r.API, r.State.Filter)
}

// Step is an operation, "=" and its argument.
type Step string

var (
	probeStep  = regexp.MustCompile(`^((load|init)=[^\s\pC]+|call=[^\s\pC]+\.[^\s\pC.]+)$`)
	loaderStep = regexp.MustCompile(`^(prepend|append|replace|parent|newloader)=\w[\w.+-]*(,\w[\w.+-]*)*$`)
	filterName = regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`)
)

// IsProbe reports whether s prints a line, as opposed to changing the class loader.
func (s Step) IsProbe() bool {
	op, _, _ := strings.Cut(string(s), "=")
	return op == "call" || op == "load" || op == "init"
}

// ListFiles lists what a loader step opens.
func (s Step) ListFiles() []string {
	if s.IsProbe() {
		return nil
	}
	_, names, _ := strings.Cut(string(s), "=")
	return strings.Split(names, ",")
}

// listProbeIndexes lists the positions of the steps that print a line.
func (s Script) listProbeIndexes() []int {
	return selectIndexes(len(s.Steps), func(i int) bool { return s.Steps[i].IsProbe() })
}

func parseRun(line []byte) (*Run, error) {
	run := &Run{text: line}
	if err := json.Unmarshal(line, run); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
			key := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
			return nil, fmt.Errorf("%q cannot be a JSON %s", key, mismatch.Value)
		}
		return nil, fmt.Errorf("not a run in JSON: %w", err)
	}
	if err := run.validate(); err != nil {
		return nil, err
	}
	probes := len(run.listProbeIndexes())
	for _, index := range slices.Concat(run.Undefined, run.Wrong) {
		if index < 0 || index >= probes {
			return nil, fmt.Errorf(`"undefined" or "wrong" names line %d, but the steps print %d lines`, index, probes)
		}
	}
	return run, nil
}

func (s Script) validate() error {
	switch filter := s.State.Filter; {
	case s.API < apilevel.Min() || s.API > apilevel.Max():
		return fmt.Errorf(`"api" must be a level from %d to %d`, apilevel.Min(), apilevel.Max())
	case len(s.Steps) == 0 || len(s.Steps) > maxSteps:
		return fmt.Errorf(`"steps" must have 1 to %d steps`, maxSteps)
	case !filterName.MatchString(filter) || (filter == apilevel.Dexopt) != (s.API < apilevel.ART):
		return fmt.Errorf(`"state" needs a "filter" of API %d, not %q`, s.API, filter)
	case s.State.TargetSDK < 0:
		return errors.New(`"target_sdk" is negative`)
	}
	for _, step := range s.Steps {
		if !probeStep.MatchString(string(step)) && !loaderStep.MatchString(string(step)) {
			return fmt.Errorf("%.100q is not a step: load=CLASS, init=CLASS, call=CLASS.METHOD,"+
				" or prepend, append, replace, parent or newloader with files of the program's directory", step)
		}
	}
	return nil
}
