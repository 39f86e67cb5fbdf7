package certificate

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/prepend"
)

func TestCertifyRejectsInvalidOptions(t *testing.T) {
	for expected, modify := range map[string]func(*Options){
		"Scheme is nil":            func(o *Options) { o.Scheme = nil },
		"OutputDirectory is empty": func(o *Options) { o.OutputDirectory = "" },
		"unknown-kind":             func(o *Options) { o.Devices = []string{"unknown-kind"} },
		"API 25 is not claimed":    func(o *Options) { o.APIs = []apilevel.Range{{Min: 25, Max: 25}} },
		"no device has":            func(o *Options) { o.Devices = []string{"builtin:25"} },
		"repeat count is -1":       func(o *Options) { o.Repeat = -1 },
		`unknown case "a/b"`:       func(o *Options) { o.Cases = []string{"a/b"} },
		"no results":               func(o *Options) { o.From = t.TempDir() },
	} {
		options := Options{Scheme: validScheme, OutputDirectory: t.TempDir()}
		modify(&options)
		if c, err := Certify(t.Context(), options); c != nil || err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, %v; expected an error with %q", c, err, expected)
		}
	}
}

func TestCertifyResumesACanceledRunAndFollowsItsPlan(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var results *reports.Results
	options := Options{
		Scheme: validScheme, APIs: []apilevel.Range{{Min: testAPI, Max: testAPI}}, OutputDirectory: t.TempDir(), Resume: true,
		OnResults: func(r *reports.Results) { results = r },
		Progress: func(_, _ int, verdicts map[trial.Verdict]int) {
			if verdicts[trial.Pass] > 0 {
				cancel()
			}
		},
	}
	if c, err := Certify(ctx, options); c != nil || !errors.Is(err, context.Canceled) || results == nil {
		t.Fatalf("canceled run: certificate %v, error %v, results %v", c, err, results)
	}
	c := testutil.Must(Certify(t.Context(), options))
	plan := testutil.Must(NewPlan(t.Context(), options))
	if c.Result != Partial || len(results.Entries) != len(plan.Trials) || len(plan.Missing) != 1 {
		t.Errorf("result %s with %s; the plan is %+v", c.Result, results.FormatTotals(), plan)
	}
}

func TestCertifyJudgesRequiredCasesAsClaimed(t *testing.T) {
	scheme := schemeWithClaims{tamperingScheme{Scheme: prepend.New(), shim: "cheats.Refuser"},
		[]fixtures.Change{fixtures.Native}}
	suite := testutil.Must(fixtures.Standard())
	m := testutil.Must(matrix.New(matrix.Options{
		Suite: suite, Schemes: []schemes.Scheme{scheme}, Devices: []string{"builtin:19"}, OutputDirectory: t.TempDir(),
	}))
	defer m.Close()
	required := suite.Find("preverify/new-instance")
	source := testutil.Must(m.Execute(t.Context(), fixtures.Suite{required}))
	if source.Count(trial.Unclaimed) != 1 {
		t.Fatalf("the source run has %s, expected an unclaimed trial", source.FormatTotals())
	}
	for _, from := range []string{source.Dir, ""} {
		c := testutil.Must(Certify(t.Context(), Options{
			Scheme: scheme, Devices: m.Devices, From: from, OutputDirectory: t.TempDir(),
		}))
		if c.Result != Failed || !strings.Contains(strings.Join(c.Failures, "\n"), required.ID) {
			t.Errorf("From %q: result %s, failures %q", from, c.Result, c.Failures)
		}
	}
}
