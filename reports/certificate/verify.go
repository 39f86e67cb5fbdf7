package certificate

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"reflect"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
)

// Verification is the result of Verify.
type Verification struct {
	// Intact is whether the certificate equals the one computed from the evidence.
	Intact bool `json:"intact"`
	// Result comes from the evidence, not from the certificate. It is Failed or Unverified unless Intact.
	Result Result `json:"result"`
	// Problems explain why the certificate is not intact.
	Problems []string `json:"problems,omitempty"`
	// Superseded is set for an intact certificate of an earlier suite.
	Superseded *reports.Supersession `json:"superseded,omitempty"`
	// Rejudged lists the trials of an earlier suite whose verdict is worse by the current rule. Result ignores them.
	Rejudged []string `json:"rejudged,omitempty"`
	// Certificate is nil unless Intact.
	Certificate *Certificate `json:"-"`
	// Stated is the stored content of an Unverified certificate.
	Stated *Certificate `json:"stated,omitempty"`
}

// IsCertified reports whether the certificate is intact, says Certified, and has no rejudged trial.
func (v Verification) IsCertified() bool {
	return v.Intact && v.Result == Certified && len(v.Rejudged) == 0
}

// Badge returns the badge of an intact certificate. Unlike the stored badge, it shows a superseded suite.
func (v Verification) Badge() reports.Badge {
	badge := v.Certificate.Badge()
	if v.Superseded != nil {
		badge.Scope += "; " + v.Superseded.FormatSummary()
	}
	if len(v.Rejudged) > 0 {
		badge.Result += ", " + textutil.Pluralize(len(v.Rejudged), "trial") + " now judged worse"
		if badge.Verdict == trial.Pass {
			badge.Verdict = trial.Inconclusive
		}
	}
	return badge
}

// Verify checks the certificate in dir against its evidence, with no device and no network. The certificate may be
// of suite, or of a released suite of another version; of any other, Verify checks only the hashes. It returns an
// error if dir contains neither a certificate nor the results of a certification run.
func Verify(dir string, suite fixtures.Suite) (Verification, error) {
	// A map keeps every member, so that an added member is detected too.
	stated, errStated := readCertificate[map[string]any](dir)
	a, err := newAssessment(dir, suite)
	if errors.Is(errStated, fs.ErrNotExist) {
		errStated = fmt.Errorf("%s contains no %s", dir, reports.CertificateFile)
		if err != nil {
			return Verification{}, errStated
		}
	}
	if errStated == nil && errors.Is(err, errUnknownSuite) {
		return verifyHashes(dir, err), nil
	}
	if err = errors.Join(errStated, err); err != nil {
		return newFailedVerification(err), nil
	}
	a.hashFiles()
	a.compareCertificate(stated)
	if len(a.problems) > 0 {
		return Verification{Result: Failed, Problems: a.problems}, nil
	}
	return Verification{
		Intact: true, Result: a.Result, Certificate: &a.Certificate,
		Superseded: a.results.Run.FindSupersession(), Rejudged: a.rejudged,
	}, nil
}

func newFailedVerification(err error) Verification {
	return Verification{Result: Failed, Problems: strings.Split(err.Error(), "\n")}
}

// verifyHashes checks only the file hashes. reason is why the certificate cannot be recomputed.
func verifyHashes(dir string, reason error) Verification {
	stated, err := readCertificate[Certificate](dir)
	if _, listed := stated.Evidence[reports.ResultsFile]; err == nil && !listed {
		err = fmt.Errorf("the certificate does not list %s", reports.ResultsFile)
	}
	problems := []error{err}
	for _, name := range listSortedKeys(stated.Evidence) {
		sum, err := hashFile(dir, name)
		if err == nil && sum != stated.Evidence[name] {
			err = fmt.Errorf("%s does not match its hash in the certificate", name)
		}
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return newFailedVerification(errors.Join(err, reason))
	}
	return Verification{Result: Unverified, Problems: []string{reason.Error()}, Stated: &stated}
}

func readCertificate[T any](dir string) (content T, err error) {
	text, err := fsutil.ReadRegularFile(dir, reports.CertificateFile)
	if err == nil {
		err = json.Unmarshal(text, &content)
	}
	if err != nil {
		return content, fmt.Errorf("%s: %w", reports.CertificateFile, err)
	}
	return content, nil
}

func (a *assessment) compareCertificate(stated map[string]any) {
	var actual map[string]any
	text, err := json.Marshal(a.Certificate)
	if err = errors.Join(err, json.Unmarshal(text, &actual)); err != nil {
		a.addProblem("%v", err)
	}
	statedFiles, _ := stated["evidence"].(map[string]any)
	foundFiles, _ := actual["evidence"].(map[string]any)
	for _, name := range listDifferentKeys(statedFiles, foundFiles) {
		a.addProblem("%s does not match its hash in the certificate", name)
	}
	for _, name := range listDifferentKeys(stated, actual) {
		if name != "evidence" {
			a.addProblem("the certificate's %q does not match the evidence", name)
		}
	}
}

// listDifferentKeys returns the keys whose values differ in x and y.
func listDifferentKeys(x, y map[string]any) []string {
	both := map[string]any{}
	maps.Copy(both, x)
	maps.Copy(both, y)
	maps.DeleteFunc(both, func(name string, _ any) bool { return reflect.DeepEqual(x[name], y[name]) })
	return listSortedKeys(both)
}

// WriteText writes the verification's result for a terminal.
func (v Verification) WriteText(out io.Writer) error {
	text := bufio.NewWriter(out)
	if v.Intact {
		fmt.Fprint(text, "The certificate is intact: it matches its evidence.\n\n")
		textutil.WriteList(text, "Judged worse by the current verdict rule", v.Rejudged)
		_ = v.Certificate.WriteText(text) // Flush returns a write error
		if v.Superseded != nil {
			fmt.Fprintf(text, "\n%s\n", v.Superseded)
		}
		return text.Flush()
	}
	if v.Stated == nil {
		textutil.WriteList(text, "Problems", textutil.TruncateList(v.Problems))
		fmt.Fprintln(text, "The certificate is NOT intact, and proves nothing.")
		return text.Flush()
	}
	fmt.Fprint(text, "The certificate states:\n\n")
	_ = v.Stated.WriteText(text) // Flush returns a write error
	fmt.Fprintf(text, "\nNOT verified. Its %s have the listed hashes, but this patchproof does not know its suite and\n"+
		"cannot recheck the trials. The harness that can is %q.\n",
		textutil.Pluralize(len(v.Stated.Evidence), "file"), v.Stated.Harness)
	return text.Flush()
}
