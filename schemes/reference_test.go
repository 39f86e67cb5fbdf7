package schemes_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// runTrial runs one trial on the first device in PATCHPROOF_DEVICE that can have the level api.
func runTrial(t *testing.T, r *runner.Runner, suite fixtures.Suite, api, id, name string) trial.Trial {
	t.Helper()
	specs := testutil.DeviceSpecs("builtin")
	index := slices.IndexFunc(specs, func(spec string) bool {
		return !strings.Contains(spec, ":") || strings.HasSuffix(spec, ":"+api)
	})
	if index < 0 {
		t.Skip("PATCHPROOF_DEVICE has no device with API level " + api)
	}
	kind, _, _ := strings.Cut(specs[index], ":")
	scheme, err := catalog.FindReferenceScheme(name)
	testutil.Check(t, err)
	targets, err := catalog.ParseTargets([]string{kind + ":" + api})
	testutil.Check(t, err)
	jobs, err := r.Plan(t.Context(), targets, fixtures.Suite{suite.Find(id)}, []schemes.Scheme{scheme})
	if err != nil || len(jobs) != 1 {
		t.Fatalf("planned %d trials: %v", len(jobs), err)
	}
	result, err := r.RunTrial(t.Context(), jobs[0])
	testutil.Check(t, err)
	return result
}

// TestTechniques checks what each technique fixes, what it declines, and the faults that it must retain.
func TestTechniques(t *testing.T) {
	suite, err := fixtures.Standard()
	if err == nil {
		suite, err = suite.With(t.Context(), "testdata/cases")
	}
	testutil.Check(t, err)
	r := runner.New(suite, 1)
	defer r.Close()
	for _, test := range []struct {
		api, id, scheme string
		outcome         trial.Outcome
		text            string // in the reason, or in what the scheme said
	}{
		{"19", "rewrite/methods", "redirect", trial.Fixed, ""},
		{"19", "rewrite/methods", "dispatch-table", trial.Fixed, ""},
		{"19", "rewrite/constructors", "dispatch-table", trial.Fixed, ""},
		{"19", "rewrite/generated", "dispatch-table", trial.Fixed, ""},
		{"19", "rewrite/inherited", "dispatch-table", trial.Fixed, ""},
		{"19", "rewrite/application", "dispatch-table", trial.Fixed, ""},
		{"19", "rewrite/generated", "redirect", trial.Refused, "the fields, constants or supertypes of"},
		{"19", "rewrite/inherited", "redirect", trial.Refused, "a new call to super.toString"},
		{"19", "lifecycle/dropped-change", "dispatch-table", trial.Fixed, ""},
		{"19", "lifecycle/crashing-patch", "dispatch-table", trial.Refused, "dropped"},
		{"19", "loading/static-init", "dispatch-table", trial.Refused, "<clinit>() has changed"},
		{"19", "preverify/enum-switch", "method-swap", trial.Fixed, ""},
		{"19", "loading/private-members", "method-swap", trial.Crash, "IllegalAccessError"},
		{"19", "rewrite/methods", "method-hook", trial.Fixed, ""},
		{"19", "rewrite/application", "merged-dex", trial.Fixed, ""},
		{"19", "rewrite/application", "dex-slice", trial.Fixed, ""},
		{"19", "rewrite/application", "stripped-dex", trial.Refused, "app.App has changed"},
		{"19", "preverify/interface", "hack-class-callers", trial.Fixed, ""},
		{"19", "preverify/subclass", "pre-resolve", trial.Fixed, ""},
		{"19", "preverify/array", "pre-resolve", trial.Crash, "pre-verified"},
		{"19", "preverify/volatile-field", "method-hook", trial.Fixed, ""},
		{"19", "preverify/volatile-field", "redirect", trial.Refused, "app.Price.<init>() has changed"},
		{"19", "layout/field-added", "pre-resolve", trial.Corrupt, ""},
		{"19", "layout/field-added", "stripped-dex", trial.Fixed, ""},
		{"19", "layout/field-added", "redirect", trial.Refused, "the fields, constants or supertypes of"},
		{"19", "loading/moved-class", "parent-loader", trial.Fixed, ""},
		{"19", "loading/two-loaders", "parent-loader", trial.Crash, "ClassCastException"},
		{"19", "integrity/altered", "merged-dex", trial.Refused, "altered"},
		{"19", "integrity/wrong-signer", "merged-dex", trial.Refused, "not signed by the app's signer"},
		{"19", "integrity/wrong-base", "merged-dex", trial.Refused, "another base"},
		{"19", "integrity/disk-full", "hack-class", trial.Stale, ""},
		{"19", "lifecycle/crashing-patch", "merged-dex", trial.Refused, "dropped"},
		{"19", "resources/asset", "dex-slice", trial.Fixed, ""},
		{"19", "resources/asset", "hack-class", trial.Refused, "replaces only code"},
		{"19", "dex2oat/stalled", "prepend+background", trial.Fixed, ""},
		{"19", "dex2oat/truncated", "prepend+background", trial.Stale, ""},
		{"19", "lifecycle/dropped-change", "redirect", trial.Corrupt, "app.Fee.amount"},
		{"22", "lifecycle/same-patch-twice", "prepend+background", trial.Stale, "being compiled"},
		{"22", "dex2oat/killed-on-art", "prepend+background", trial.Fixed, ""},
		{"23", "dex2oat/main-thread", "prepend+none", trial.Hang, ""},
		{"25", "rewrite/methods", "redirect", trial.Fixed, ""},
		{"25", "rewrite/constructors", "dispatch-table", trial.Fixed, ""},
		{"25", "rewrite/inherited", "dispatch-table", trial.Fixed, ""},
		{"25", "lifecycle/same-method-twice", "method-swap", trial.Fixed, ""},
		{"25", "rewrite/methods", "method-hook", trial.Refused, "only on Dalvik"},
		{"25", "rewrite/application", "merged-dex", trial.Fixed, ""},
		{"25", "inlining/constant", "hack-class-callers", trial.Fixed, ""},
		{"25", "inlining/constant", "stripped-dex", trial.Fixed, ""},
		{"25", "appimage/all", "stripped-dex", trial.Stale, ""},
		{"25", "dex2oat/main-thread", "prepend+none", trial.Fixed, ""},
		{"25", "lifecycle/restarts", "prepend+interpret-first", trial.Fixed, ""},
		{"28", "dex2oat/main-thread", "prepend+none", trial.Hang, ""},
	} {
		t.Run(strings.Join([]string{test.api, test.id, test.scheme}, " "), func(t *testing.T) {
			actual := runTrial(t, r, suite, test.api, test.id, test.scheme)
			if strings.Contains(actual.UnsupportedReason, "sun.misc.Unsafe") {
				t.Skip("this scheme needs a real VM's memory: set PATCHPROOF_DEVICE=headless")
			}
			text := actual.Reason
			for _, step := range actual.Steps {
				if step.SchemeStatus != nil {
					text += "\n" + step.SchemeStatus.Text
				}
			}
			if actual.Outcome != test.outcome || !strings.Contains(text, test.text) {
				t.Errorf("expected %s with %q, actual %s\n%s", test.outcome, test.text, actual.FormatDetails(), text)
			}
		})
	}
}
