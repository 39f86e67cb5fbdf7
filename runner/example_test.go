package runner_test

import (
	"context"
	"fmt"
	"log"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/builtin"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/mergeddex"
	"github.com/patchproof/patchproof/schemes/prepend"
)

func Example() {
	suite, err := fixtures.Standard()
	if err != nil {
		log.Fatal(err)
	}
	r := runner.New(suite, 1)
	defer r.Close()
	device := &runner.Target{Spec: "builtin:22", Open: func(ctx context.Context) (*devices.Device, error) {
		return builtin.Start(ctx, 22)
	}}

	for _, scheme := range []schemes.Scheme{prepend.New(), mergeddex.New()} {
		job := runner.Job{Target: device, Case: suite.Find("inlining/constant"), Scheme: scheme}
		t, err := r.RunTrial(context.Background(), job)
		fmt.Println(t.Scheme, t.Outcome, t.Verdict, t.Explanations, err)
	}
	// Output:
	// prepend stale fail [`Cart.total` contains an inlined copy of `Price.tax` from base.apk] <nil>
	// merged-dex fixed pass [] <nil>
}
