package certificate

import (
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
	"github.com/patchproof/patchproof/schemes/prepend"
)

func TestFingerprintMustMatchAPILevel(t *testing.T) {
	for _, c := range []struct {
		release string
		api     int
		isValid bool
	}{
		{"4.4.2", 19, true}, {"4.4.2", 21, false}, {"6.0.1", 23, true}, {"7.1.2", 24, false}, {"8.0.0", 26, true},
		{"9", 28, true}, {"12", 32, true}, {"15", 34, false}, {"UpsideDownCake", 34, true},
	} {
		device := Device{API: c.api, Fingerprint: "brand/product/device:" + c.release + "/ID/1:user/release-keys"}
		if fault := device.describeFingerprintFault(); (fault == "") != c.isValid {
			t.Errorf("%+v: %q", c, fault)
		}
	}
}

func TestEveryLevelAcceptsOnlyItsRelease(t *testing.T) {
	for _, api := range apilevel.All() {
		row, _ := apilevel.Find(api)
		device := Device{API: api, Fingerprint: "brand/product/device:" + row.Release + "/ID/1:user/release-keys"}
		if fault := device.describeFingerprintFault(); fault != "" {
			t.Errorf("API %d: %s", api, fault)
		}
		device.API = apilevel.KitKatWatch
		if device.describeFingerprintFault() == "" {
			t.Errorf("release %s is accepted for API %d", row.Release, device.API)
		}
	}
}

func TestDalvikLogIsRejectedForARTLevel(t *testing.T) {
	parsed := parseLog([]string{"01-02 11:08:14.993 11871 11871 D dalvikvm: Process 11871 nice name: app"})
	if err := parsed.validateDevice(&trial.Trial{Kind: "adb", API: 19}); err != nil {
		t.Error(err)
	}
	if err := parsed.validateDevice(&trial.Trial{Kind: "adb", API: 21}); err == nil ||
		!strings.Contains(err.Error(), "Dalvik") {
		t.Errorf("actual %v", err)
	}
}

// The baseline patch triggers every hazard, so its trials have each outcome and each kind of precondition.
func TestUnmodifiedTrialsPassLogValidation(t *testing.T) {
	suite, err := fixtures.Standard()
	testutil.Check(t, err)
	targets, err := catalog.ParseTargets([]string{"builtin:19", "builtin:22", "builtin:25"})
	testutil.Check(t, err)
	r := runner.New(suite, 1)
	defer func() { testutil.Check(t, r.Close()) }()
	jobs, err := r.Plan(t.Context(), targets, suite, []schemes.Scheme{prepend.New()})
	testutil.Check(t, err)
	for i := range jobs {
		jobs[i].Required = matrix.IsRequired(jobs[i].Case)
	}
	dir, run := t.TempDir(), reports.NewRun(suite, []schemes.Scheme{prepend.New()})
	run.Certifies = []int{19, 22, 25}
	store, err := reports.CreateStore(dir, run)
	testutil.Check(t, err)
	testutil.Check(t, r.Run(t.Context(), jobs, func(job runner.Job, actual trial.Trial) error {
		return store.Add(actual)
	}))
	testutil.Check(t, store.Close())
	if c, err := Issue(dir, suite); err != nil || c.Result != Failed {
		t.Errorf("actual %v, %v", c, err)
	}
}
