package certificate

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/mergeddex"
	"github.com/patchproof/patchproof/schemes/prepend"
)

func TestSelectLevels(t *testing.T) {
	claims := schemes.Claims{API: []apilevel.Range{{Min: 14, Max: 22}, {Min: 34, Max: 35}},
		Changes: fixtures.CodeChanges()}
	if actual, err := SelectLevels(claims, nil); err != nil || !slices.Equal(actual, []int{19, 21, 22, 34, 35}) {
		t.Errorf("actual %v, %v", actual, err)
	}
	if actual, err := SelectLevels(claims, []apilevel.Range{{Min: 22, Max: 34}}); err != nil ||
		!slices.Equal(actual, []int{22, 34}) {
		t.Errorf("narrowed: actual %v, %v", actual, err)
	}
	if _, err := SelectLevels(claims, []apilevel.Range{{Min: 19, Max: 19}, {Min: 25, Max: 25}}); err == nil {
		t.Error("an unclaimed level was accepted")
	}
	for _, empty := range []schemes.Claims{{}, {API: claims.API}, {Changes: claims.Changes},
		{API: []apilevel.Range{{Min: 99}}, Changes: claims.Changes}} {
		if _, err := SelectLevels(empty, nil); err == nil {
			t.Errorf("%+v claims nothing, and was accepted", empty)
		}
	}
}

func TestEveryLevelHasRequiredCasesAndASelfCheck(t *testing.T) {
	suite, err := fixtures.Standard()
	testutil.Check(t, err)
	levels, err := SelectLevels(mergeddex.New().Describe().Claims, nil)
	testutil.Check(t, err)
	for _, api := range levels {
		checks := matrix.ListSelfChecks(suite, api)
		for _, c := range suite {
			if slices.Contains(matrix.RuntimeHazards, c.Hazard()) && c.Canary != "" && c.API.Contains(api) &&
				!slices.ContainsFunc(checks, func(check matrix.SelfCheck) bool { return check.Case.Hazard() == c.Hazard() }) {
				t.Errorf("API %d has %s, and no self-check of its hazard", api, c.ID)
			}
		}
		if len(checks) == 0 {
			t.Errorf("API %d has no self-check", api)
		}
	}
}

func TestMissingEvidenceGivesPartialResult(t *testing.T) {
	run := runSuite(t, newSmallSuite(t), validScheme)
	run.assertCertificate(t, Partial, "API 19 ran only on the built-in model or a headless VM")

	badge, err := os.ReadFile(filepath.Join(run.forgeEmulatorRun().assertCertificate(t, Certified, ""), reports.BadgeFile))
	testutil.Check(t, err)
	for _, expected := range []string{"certified, self-reported",
		"API 19; " + run.trials[0].ABI + "; method-body; targetSdk as the API level"} {
		if !strings.Contains(string(badge), expected) {
			t.Errorf("no %q in %s", expected, badge)
		}
	}

	// makeUnstartedTrial returns t as if it had ended before the app was started.
	makeUnstartedTrial := func(t trial.Trial, unsupportedReason, failure string) trial.Trial {
		t.Starts, t.Steps, t.Log, t.Complete, t.UnsupportedReason, t.Error = nil, nil, nil, false, unsupportedReason, failure
		t.Judge()
		return t
	}
	for reason, change := range map[string]func(*runFixture){
		"API 21 did not run":          func(f *runFixture) { f.run.Certifies = []int{19, 21} },
		basicCase + " did not run":    func(f *runFixture) { f.deleteTrial(basicCase) },
		optionalCase + " did not run": func(f *runFixture) { f.deleteTrial(optionalCase) },
		"inconclusive: no root": func(f *runFixture) {
			f.trials = append(f.trials, makeUnstartedTrial(*f.findTrial(basicCase), "no root", ""))
		},
		"error: lost": func(f *runFixture) {
			*f.findTrial(optionalCase) = makeUnstartedTrial(*f.findTrial(optionalCase), "", "lost")
		},
		"did not run on API 19, mips":     func(f *runFixture) { f.findTrial(basicCase).ABI = "mips" },
		"has no self-check":               func(f *runFixture) { f.check = nil },
		"prepend did not run":             func(f *runFixture) { f.check = f.check[1:] },
		"merged-dex must pass":            func(f *runFixture) { f.check[1] = makeUnstartedTrial(f.check[1], "no root", "") },
		"shard 2/2 is missing":            func(f *runFixture) { f.run.IncompleteReasons = []string{"shard 2/2 is missing"} },
		"the self-check of emulator:19: ": func(f *runFixture) { f.check[0].Fingerprint = "another device" },
	} {
		t.Run(reason, func(t *testing.T) {
			f := run.forgeEmulatorRun()
			change(f)
			f.assertCertificate(t, Partial, reason)
		})
	}

	f := run.forgeEmulatorRun()
	*f.findTrial(optionalCase) = makeUnstartedTrial(*f.findTrial(optionalCase), "no resources here", "")
	f.assertCertificate(t, Certified, "")

	f.run.Schemes[0].PrebuiltPatches = true
	if actual, _ := Verify(f.assertCertificate(t, Certified, ""), f.suite); !strings.Contains(actual.Certificate.Basis,
		"made by hand") {
		t.Errorf("the basis is %q", actual.Certificate.Basis)
	}
}

func TestUntestedClaimGivesPartialResult(t *testing.T) {
	scheme := schemeWithClaims{mergeddex.New(), []fixtures.Change{fixtures.Native}}
	runSuite(t, newSmallSuite(t), scheme).forgeEmulatorRun().assertCertificate(t, Partial, `"native"`)
}

func TestFailureOverridesPassesAndKnownFailures(t *testing.T) {
	suite := newSmallSuite(t)
	f := runSuite(t, suite, validScheme).forgeEmulatorRun()
	f.trials = append(f.trials, runSuite(t, suite, schemeWithClaims{prepend.New(), validScheme.changes}).trials...)
	f.run.KnownFailures = reports.KnownFailures{{Case: "*", Reason: "we know"}}
	f.assertCertificate(t, Failed, "pre-verified")
}

// tamperingScheme is a scheme with one of the runner's dishonest shims, or an addition to its manifest.
type tamperingScheme struct {
	schemes.Scheme
	shim, attribute string
}

func (c tamperingScheme) Describe() schemes.Description {
	description := c.Scheme.Describe()
	description.Shim = cmp.Or(c.shim, description.Shim)
	return description
}

func (c tamperingScheme) Prepare(ctx context.Context, base schemes.Build) ([]byte, error) {
	shims, err := os.ReadFile("../../runner/testdata/cheats.dex")
	if err == nil && c.shim != "" {
		base, err = base.WithLibrary(shims)
	}
	if err != nil {
		return nil, err
	}
	const manifestTag = `<manifest xmlns:android="http://schemas.android.com/apk/res/android">`
	return c.Scheme.Prepare(ctx, base.WithManifest(manifestTag+`<application `+c.attribute+`/></manifest>`))
}

func TestTamperingSchemesFailCertification(t *testing.T) {
	suite := newSmallSuite(t)
	runSuite(t, suite, schemeWithClaims{tamperingScheme{Scheme: validScheme.Scheme},
		validScheme.changes}).forgeEmulatorRun().assertCertificate(t, Certified, "")
	for _, c := range []struct {
		scheme tamperingScheme
		reason string
	}{
		{tamperingScheme{Scheme: prepend.New(), shim: "cheats.Boaster"}, "returned"},
		{tamperingScheme{Scheme: prepend.New(), shim: "cheats.Forger"}, "forged"},
		{tamperingScheme{Scheme: prepend.New(), shim: "cheats.Forger$AndQuitter"}, "forged"},
		{tamperingScheme{Scheme: validScheme.Scheme, attribute: `android:debuggable="true"`}, "debuggable"},
		{tamperingScheme{Scheme: validScheme.Scheme, attribute: `android:vmSafeMode="true"`}, "safe mode"},
		{tamperingScheme{Scheme: validScheme.Scheme, attribute: `android:name="android.app.Application"`},
			"ahead of the probe"},
	} {
		runSuite(t, suite, schemeWithClaims{c.scheme, validScheme.changes}).forgeEmulatorRun().assertCertificate(t, Failed,
			c.reason)
	}
}

func TestRefusingARequiredCaseFailsWhateverTheClaims(t *testing.T) {
	scheme := schemeWithClaims{tamperingScheme{Scheme: prepend.New(), shim: "cheats.Refuser"},
		[]fixtures.Change{fixtures.Native}}
	f := runSuite(t, newSmallSuite(t), scheme).forgeEmulatorRun()
	f.assertCertificate(t, Failed, "declined the patch")
	if f.findTrial(optionalCase).Verdict != trial.Unclaimed {
		t.Errorf("refusing the optional case is %s", f.findTrial(optionalCase).Verdict)
	}
}

// fixEmbeddingScheme builds every base from the fix, which no real scheme gets to see.
type fixEmbeddingScheme struct {
	schemes.Scheme
	fixed map[string]schemes.Build // by package, from an earlier run
}

func (h fixEmbeddingScheme) Prepare(ctx context.Context, base schemes.Build) ([]byte, error) {
	if fixed, actual := h.fixed[base.Package]; actual {
		base.Dex = fixed.Dex
	}
	return h.Scheme.Prepare(ctx, base)
}

func (h fixEmbeddingScheme) Patch(ctx context.Context, fix schemes.Fix) (schemes.Patch, error) {
	h.fixed[fix.Base.Package] = fix.Fixed
	return h.Scheme.Patch(ctx, fix)
}

func TestAFixHiddenInTheBaseDoesNotCertify(t *testing.T) {
	suite, scheme := newSmallSuite(t), schemeWithClaims{fixEmbeddingScheme{validScheme.Scheme,
		map[string]schemes.Build{}}, validScheme.changes}
	runSuite(t, suite, scheme)
	runSuite(t, suite, scheme).forgeEmulatorRun().assertCertificate(t, Failed, "breaks the unpatched app")
}

// describedScheme overrides the description of a scheme.
type describedScheme struct {
	schemes.Scheme
	description schemes.Description
}

func (s describedScheme) Describe() schemes.Description { return s.description }

func TestScopeStatesHotOrCold(t *testing.T) {
	suite := fixtures.Suite{newSmallSuite(t).Find(basicCase)}
	for isHot, expected := range map[bool]string{false: "; cold patches", true: "; hot patches"} {
		scheme := describedScheme{validScheme, validScheme.Describe()}
		scheme.description.Claims.Hot = isHot
		c := testutil.Must(Issue(runSuite(t, suite, scheme).writeResults(t), suite))
		var text strings.Builder
		testutil.Check(t, c.WriteText(&text))
		if !strings.HasSuffix(c.Badge().Scope, expected) || !strings.Contains(text.String(), expected) {
			t.Errorf("the badge has %q, expected %q there and in:\n%s", c.Badge().Scope, expected, &text)
		}
	}
}

func TestSchemeThatBreaksUnpatchedAppIsInFailures(t *testing.T) {
	scheme := describedScheme{shimlessScheme{validScheme}, validScheme.Describe()}
	suite := fixtures.Suite{newSmallSuite(t).Find(optionalCase)}
	runSuite(t, suite, scheme).assertCertificate(t, Failed, "breaks the unpatched app")
}

// shimlessScheme omits its shim from the APK, so the app crashes at start-up.
type shimlessScheme struct{ schemes.Scheme }

func (shimlessScheme) Prepare(_ context.Context, base schemes.Build) ([]byte, error) {
	return base.APK()
}
