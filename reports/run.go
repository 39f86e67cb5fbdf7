package reports

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/schemes"
)

// Run describes the inputs of the trials in a results directory.
type Run struct {
	// Harness is the version of the program that ran them.
	Harness string `json:"harness,omitempty"`
	// Suite is the digest of the cases, apart from OwnCases.
	Suite string `json:"suite,omitempty"`
	// SuiteVersion is absent from the results of patchproof 1; see GetSuiteVersion.
	SuiteVersion int      `json:"suite_version,omitempty"`
	Schemes      []Scheme `json:"schemes,omitempty"`
	Shard        Shard    `json:"shard,omitzero"`
	// OwnCases are the cases that the user added to the suite.
	OwnCases []OwnCase `json:"own_cases,omitempty"`
	// Certifies lists the API levels of the certificate that the run is for, if it is for one.
	Certifies     []int         `json:"certifies,omitempty"`
	KnownFailures KnownFailures `json:"known,omitempty"`
	// IncompleteReasons is empty if every planned trial ran.
	IncompleteReasons []string `json:"gaps,omitempty"`
	// Plan is set before the run. When the run ends, only the part that is incomplete remains.
	Plan Plan `json:"planned,omitempty"`
}

// NewRun describes a run of suite with the schemes in all.
func NewRun(suite fixtures.Suite, all []schemes.Scheme) Run {
	run := Run{Harness: HarnessVersion(), SuiteVersion: suite.Version()}
	var standard fixtures.Suite
	for _, c := range suite {
		if c.Directory == "" {
			standard = append(standard, c)
		} else {
			run.OwnCases = append(run.OwnCases, OwnCase{describeCase(c), fixtures.Suite{c}.Digest()})
		}
	}
	run.Suite = standard.Digest()
	for _, scheme := range all {
		d := scheme.Describe()
		s := Scheme{Description: d, Shim: d.Shim, Application: d.Application, Exits: d.Exits}
		if len(d.Files) == 0 {
			s.Build = run.Harness
		}
		run.Schemes = append(run.Schemes, s)
	}
	return run
}

// OwnCase is a case that a reader of the results cannot look up in a released suite.
type OwnCase struct {
	CaseDescription
	Digest string `json:"sha256"`
}

func (r Run) findOwnCase(id string) *OwnCase {
	if i := slices.IndexFunc(r.OwnCases, func(c OwnCase) bool { return c.ID == id }); i >= 0 {
		return &r.OwnCases[i]
	}
	return nil
}

// addOwnCases adds those of other that r lacks.
func (r *Run) addOwnCases(other Run) {
	for _, c := range other.OwnCases {
		if r.findOwnCase(c.ID) == nil {
			r.OwnCases = append(slices.Clip(r.OwnCases), c)
		}
	}
}

const modulePath = "github.com/patchproof/patchproof"

// HarnessVersion returns the version of this build of patchproof, as MODULE@VERSION.
func HarnessVersion() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "unknown"
	}
	module := &info.Main
	// In a program that imports patchproof, the main module is that program.
	if i := slices.IndexFunc(info.Deps, func(dep *debug.Module) bool { return dep.Path == modulePath }); i >= 0 {
		module = cmp.Or(info.Deps[i].Replace, info.Deps[i])
	}
	return module.Path + "@" + cmp.Or(module.Version, "(devel)")
}

// Scheme is a scheme's description, with the fields that rechecking its trials needs.
type Scheme struct {
	schemes.Description
	Shim        string `json:"shim,omitempty"`
	Application string `json:"application,omitempty"`
	Exits       bool   `json:"exits,omitempty"`
	// Build is the version of the program that contains the scheme, if the scheme has no files.
	Build string `json:"build,omitempty"`
}

// Describe returns the scheme's original description.
func (s Scheme) Describe() schemes.Description {
	d := s.Description
	d.Shim, d.Application, d.Exits = s.Shim, s.Application, s.Exits
	return d
}

// Digest returns the SHA-256 of the description, which includes the hashes of the scheme's files. It does not depend
// on the scheme's directory.
func (s Scheme) Digest() string {
	text, _ := json.Marshal(s) // nothing in it can fail to encode
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// FindScheme returns the scheme with id, and false if the run has none.
func (r Run) FindScheme(id string) (Scheme, bool) {
	if i := slices.IndexFunc(r.Schemes, func(s Scheme) bool { return s.ID == id }); i >= 0 {
		return r.Schemes[i], true
	}
	return Scheme{}, false
}

// CheckCompatible returns an error if r and other differ in their suite, or in an own case or a scheme that both have.
func (r Run) CheckCompatible(other Run) error {
	if version, otherVersion := r.GetSuiteVersion(), other.GetSuiteVersion(); version != otherVersion {
		return fmt.Errorf("the suite has changed: trials of suite %d and of suite %d cannot be combined",
			min(version, otherVersion), max(version, otherVersion))
	}
	if r.Suite != other.Suite {
		return errors.New("the suite has changed")
	}
	for _, c := range r.OwnCases {
		if otherCase := other.findOwnCase(c.ID); otherCase != nil && otherCase.Digest != c.Digest {
			return fmt.Errorf("the case %q has changed", c.ID)
		}
	}
	for _, scheme := range r.Schemes {
		if otherScheme, found := other.FindScheme(scheme.ID); found && otherScheme.Digest() != scheme.Digest() {
			return fmt.Errorf("the scheme %q has changed", scheme.ID)
		}
	}
	return nil
}

// Shard is one of the parts that a run is split into. The zero value is the whole run.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Plan is a digest of the trials of the entire run. All its shards have the same one.
	Plan string `json:"plan"`
}

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, errIndex := strconv.Atoi(strings.TrimSpace(index))
	n, errCount := strconv.Atoi(strings.TrimSpace(count))
	if errIndex != nil || errCount != nil || i < 1 || i > n {
		return Shard{}, fmt.Errorf("%q is not a shard: write I/N, where I counts from 1 to N", text)
	}
	return Shard{Index: i, Count: n}, nil
}
