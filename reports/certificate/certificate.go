// Package certificate certifies a scheme, and verifies certificates.
//
// A certificate is a function of a results directory and the suite only. Certify runs the trials,
// Issue computes and writes the certificate, and Verify computes it again and compares.
package certificate

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
)

// Result is the overall result of a certificate.
type Result string

// The results.
const (
	Certified Result = "certified"
	Partial   Result = "partial" // nothing failed, but evidence is missing
	Failed    Result = "failed"
	// Unverified is never stored. Verify returns it for a certificate of an unknown suite.
	Unverified Result = "unverified"
)

// Certificate is the content of certificate.json.
type Certificate struct {
	Version int    `json:"version"`
	Result  Result `json:"result"`
	Basis   string `json:"basis"`
	// Failures and Missing explain why the result is not Certified.
	Failures []string `json:"failures,omitempty"`
	Missing  []string `json:"missing,omitempty"`
	Covers   Scope    `json:"covers"`
	// Scheme contains the claims, and the hash of each of the scheme's files.
	Scheme       reports.Scheme `json:"scheme"`
	SchemeDigest string         `json:"scheme_sha256"`
	Suite        string         `json:"suite_sha256"`
	// SuiteVersion is absent from the certificates of patchproof 1, which are of suite 1.
	SuiteVersion int    `json:"suite_version,omitempty"`
	Harness      string `json:"harness"`
	// Date is when the last trial started.
	Date    time.Time             `json:"date"`
	Devices []Device              `json:"devices"`
	Trials  map[trial.Verdict]int `json:"trials"`
	// Evidence contains the SHA-256 of each file in the directory, by its path.
	Evidence map[string]string `json:"evidence"`
}

// Scope is the set of API levels, ABIs and kinds of change that a certificate covers.
type Scope struct {
	APIs []int `json:"apis"`
	// ABIs maps each ABI to the API levels at which a device that can certify had it.
	ABIs    map[string][]int  `json:"abis"`
	Changes []fixtures.Change `json:"changes"`
	// TargetSDK is that of the apps, or 0 for each device's own level.
	TargetSDK int `json:"target_sdk"`
	// Effect is "hot" if the scheme claims that a patch works in the process that applies it, and else "cold".
	// It is absent from the certificates of patchproof 1.
	Effect string `json:"effect,omitempty"`
}

// Device is a device that trials ran on, with the properties that it reported.
type Device struct {
	Spec        string       `json:"device"`
	Kind        devices.Kind `json:"kind"`
	API         int          `json:"api"`
	ABI         string       `json:"abi"`
	Fingerprint string       `json:"fingerprint"`
	// MinorAPI and PageSize are those of devices.Info.
	MinorAPI int `json:"api_minor,omitempty"`
	PageSize int `json:"page_size,omitempty"`
}

// Issue writes certificate.json, badge.svg and the page with the result, for a finished run whose Certifies is set.
func Issue(dir string, suite fixtures.Suite) (*Certificate, error) {
	a, err := newAssessment(dir, suite)
	if err != nil {
		return nil, err
	}
	a.problems = append(a.problems, a.rejudged...)
	if len(a.problems) > 0 {
		problems := strings.Join(textutil.TruncateList(a.problems), "\n  ")
		return nil, fmt.Errorf("the evidence in %s is inconsistent:\n  %s", dir, problems)
	}
	c := &a.Certificate
	if err := fsutil.WriteFileAtomically(filepath.Join(dir, reports.BadgeFile), c.Badge().Write); err != nil {
		return nil, err
	}
	if err := a.writePage(); err != nil {
		return nil, err
	}
	a.hashFiles()
	if len(a.problems) > 0 {
		return nil, errors.New(strings.Join(a.problems, "; "))
	}
	return c, fsutil.WriteFileAtomically(filepath.Join(dir, reports.CertificateFile), func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(c)
	})
}

// Badge returns the badge for the result and its scope.
func (c *Certificate) Badge() reports.Badge {
	verdicts := map[Result]trial.Verdict{Certified: trial.Pass, Partial: trial.Inconclusive, Failed: trial.Fail}
	badge := reports.Badge{Result: string(c.Result) + ", self-reported", Scope: c.Covers.String(),
		Verdict: verdicts[c.Result]}
	if c.Scheme.PrebuiltPatches {
		badge.Result += ", patches made by hand"
	}
	return badge
}

// String returns the scope on one line. The badge contains it, so its format never changes.
func (s Scope) String() string {
	var abis, changes []string
	for _, abi := range listSortedKeys(s.ABIs) {
		if len(s.ABIs[abi]) < len(s.APIs) {
			abi += " (" + apilevel.Format(s.ABIs[abi]) + ")"
		}
		abis = append(abis, abi)
	}
	if abis == nil {
		abis = []string{"no ABI shown"}
	}
	for _, change := range s.Changes {
		changes = append(changes, string(change))
	}
	target := "as the API level"
	if s.TargetSDK != 0 {
		target = strconv.Itoa(s.TargetSDK)
	}
	if s.Effect != "" {
		target += "; " + s.Effect + " patches"
	}
	return fmt.Sprintf("API %s; %s; %s; targetSdk %s", apilevel.Format(s.APIs), strings.Join(abis, ", "),
		strings.Join(changes, ", "), target)
}

// WriteText writes the failures, the missing evidence, the result and its scope.
func (c *Certificate) WriteText(out io.Writer) error {
	text, strip := bufio.NewWriter(out), textutil.StripControlCharacters
	textutil.WriteList(text, "Failed", textutil.TruncateList(c.Failures))
	textutil.WriteList(text, "Missing evidence", textutil.TruncateList(c.Missing))
	fmt.Fprintf(text, "%s: %s\nScope: %s\nThis is %s.\n",
		strip(c.Scheme.ID), strip(string(c.Result)), strip(c.Covers.String()), strip(c.Basis))
	return text.Flush()
}
