package certificate

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/mergeddex"
	"github.com/patchproof/patchproof/schemes/prepend"
)

const (
	testAPI = 19
	// basicCase needs no canary. optionalCase is neither required nor claimed.
	basicCase    = "loading/by-name"
	optionalCase = "layout/optional"
)

// newSmallSuite returns the self-check's cases, basicCase and optionalCase.
func newSmallSuite(t *testing.T) fixtures.Suite {
	t.Helper()
	standard, err := fixtures.Standard()
	testutil.Check(t, err)
	required, extra := *standard.Find(basicCase), *standard.Find(basicCase)
	required.Required = true
	extra.ID, extra.Required, extra.Changes = optionalCase, false, []fixtures.Change{fixtures.Fields}
	suite := fixtures.Suite{&extra, &required}
	for _, check := range matrix.ListSelfChecks(standard, testAPI) {
		suite = append(suite, check.Case)
	}
	return slices.Compact(suite)
}

// schemeWithClaims overrides the claims of a scheme.
type schemeWithClaims struct {
	schemes.Scheme
	changes []fixtures.Change
}

func (c schemeWithClaims) Describe() schemes.Description {
	description := c.Scheme.Describe()
	description.ID, description.Claims = "vendor", schemes.Claims{API: []apilevel.Range{{Min: testAPI, Max: 21}},
		Changes: c.changes}
	return description
}

var validScheme = schemeWithClaims{mergeddex.New(), []fixtures.Change{fixtures.MethodBody}}

// runFixture is a run for a certificate, before it is stored.
type runFixture struct {
	suite         fixtures.Suite
	run, checkRun reports.Run
	trials, check []trial.Trial
}

// runSuite runs suite and the self-check on API 19: builtin, or the device in PATCHPROOF_DEVICE.
func runSuite(t *testing.T, suite fixtures.Suite, scheme schemes.Scheme) *runFixture {
	t.Helper()
	targets, err := catalog.ParseTargets(testutil.DeviceSpecs("builtin:19"))
	testutil.Check(t, err)
	r := runner.New(suite, 1)
	defer func() { testutil.Check(t, r.Close()) }()
	runTrial := func(c *fixtures.Case, scheme schemes.Scheme) trial.Trial {
		actual, err := r.RunTrial(t.Context(),
			runner.Job{Target: targets[0], Case: c, Scheme: scheme, Required: matrix.IsRequired(c)})
		testutil.Check(t, err)
		return actual
	}
	bad, good := prepend.New(), mergeddex.New()
	f := &runFixture{suite: suite, run: reports.NewRun(suite, []schemes.Scheme{scheme}),
		checkRun: reports.NewRun(suite, []schemes.Scheme{bad, good})}
	f.run.Certifies = []int{testAPI}
	for _, c := range suite {
		f.trials = append(f.trials, runTrial(c, scheme))
	}
	for _, check := range matrix.ListSelfChecks(suite, testAPI) {
		f.check = append(f.check, runTrial(check.Case,
			map[string]schemes.Scheme{matrix.KnownBad: bad, matrix.KnownGood: good}[check.Scheme]))
	}
	return f
}

// forgeEmulatorRun rewrites the records and logs to look like an emulator's, which tests do not have. Verify accepts
// such a complete forgery, which is why a certificate is self-reported.
func (f *runFixture) forgeEmulatorRun() *runFixture {
	copied := f.relabelAsEmulator()
	for _, trials := range [][]trial.Trial{copied.trials, copied.check} {
		for i := range trials {
			t := &trials[i]
			t.Fingerprint = "generic/sdk/generic:4.4.4/KK/1:eng/test-keys"
			t.Log, t.Files = slices.Clone(t.Log), maps.Clone(t.Files)
			for j, line := range t.Log {
				t.Log[j] = emulatorLogReplacer.Replace(line)
			}
			if log, actual := t.Files[canaryLog]; actual {
				t.Files[canaryLog] = []byte(emulatorLogReplacer.Replace(string(log)))
			}
		}
	}
	return copied
}

var emulatorLogReplacer = strings.NewReplacer("patchproof.why", "other", "patchproof.undefined", "other",
	"500 I ActivityManager", "512 I ActivityManager")

// relabelAsEmulator changes the device in the records to an emulator, and leaves the evidence unchanged.
func (f *runFixture) relabelAsEmulator() *runFixture {
	copied := f.clone()
	for _, trials := range [][]trial.Trial{copied.trials, copied.check} {
		for i := range trials {
			trials[i].Kind, trials[i].Device, trials[i].Explanations = "emulator", "emulator:19", nil
		}
	}
	return copied
}

func (f *runFixture) clone() *runFixture {
	copied := *f
	copied.trials, copied.check = slices.Clone(f.trials), slices.Clone(f.check)
	return &copied
}

func (f *runFixture) findTrial(id string) *trial.Trial {
	return &f.trials[slices.IndexFunc(f.trials, func(t trial.Trial) bool { return t.Case == id })]
}

func (f *runFixture) deleteTrial(id string) {
	f.trials = slices.DeleteFunc(f.trials, func(t trial.Trial) bool { return t.Case == id })
}

func (f *runFixture) writeResults(t *testing.T) string {
	t.Helper()
	write := func(dir string, run reports.Run, trials []trial.Trial) {
		store, err := reports.CreateStore(dir, run)
		testutil.Check(t, err)
		for _, one := range trials {
			testutil.Check(t, store.Add(one))
		}
		testutil.Check(t, store.Close())
	}
	dir := t.TempDir()
	write(dir, f.run, f.trials)
	write(filepath.Join(dir, reports.SelfCheckDirectory), f.checkRun, f.check)
	return dir
}

// assertCertificate issues a certificate, and checks its result, one of its reasons, and that Verify agrees.
func (f *runFixture) assertCertificate(t *testing.T, expected Result, reason string) (dir string) {
	t.Helper()
	dir = f.writeResults(t)
	c, err := Issue(dir, f.suite)
	testutil.Check(t, err)
	reasons := strings.Join(append(c.Failures, c.Missing...), "\n")
	if c.Result != expected || !strings.Contains(reasons, reason) {
		t.Fatalf("actual %s, expected %s with %q:\n%s", c.Result, expected, reason, reasons)
	}
	if actual, err := Verify(dir, f.suite); err != nil || !actual.Intact || actual.Result != expected {
		t.Fatalf("verify: %+v, %v", actual, err)
	}
	return dir
}
