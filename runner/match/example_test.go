package match_test

import (
	"context"
	"fmt"
	"log"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/builtin"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/match"
	"github.com/patchproof/patchproof/schemes/prepend"
)

// In a spec: Expect(t).To(match.CrashWith(...)).
func ExampleCrashWith() {
	suite, err := fixtures.Standard()
	if err != nil {
		log.Fatal(err)
	}
	r := runner.New(suite, 1)
	defer r.Close()
	device := &runner.Target{Spec: "builtin:19", Open: func(ctx context.Context) (*devices.Device, error) {
		return builtin.Start(ctx, 19)
	}}
	job := runner.Job{Target: device, Case: suite.Find("preverify/new-instance"), Scheme: prepend.New()}
	t, _ := r.RunTrial(context.Background(), job)

	fmt.Println(match.CrashWith("java.lang.IllegalAccessError", "pre-verified class").Match(t))
	fmt.Println(match.BeFixed().Match(t))
	// Output:
	// true <nil>
	// false <nil>
}
