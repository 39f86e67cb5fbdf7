package schemes_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/builtin"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/hackclass"
)

// noFieldsScheme is hack-class, but for new fields, which it neither claims nor ships.
type noFieldsScheme struct{ schemes.Scheme }

func (c noFieldsScheme) Describe() schemes.Description {
	description := c.Scheme.Describe()
	description.ID, description.Claims.Changes = "careful", []fixtures.Change{fixtures.MethodBody}
	return description
}

func (c noFieldsScheme) Patch(ctx context.Context, fix schemes.Fix) (schemes.Patch, error) {
	if slices.Contains(fix.Changes, fixtures.Fields) {
		return schemes.Patch{Unsupported: "a field is added"}, nil
	}
	return c.Scheme.Patch(ctx, fix)
}

func ExampleScheme() {
	suite, err := fixtures.Standard()
	if err != nil {
		log.Fatal(err)
	}
	r := runner.New(suite, 1)
	defer r.Close()
	device := &runner.Target{Spec: "builtin:19",
		Open: func(ctx context.Context) (*devices.Device, error) { return builtin.Start(ctx, 19) }}

	for _, id := range []string{"preverify/new-instance", "layout/field-added"} {
		t, err := r.RunTrial(context.Background(),
			runner.Job{Target: device, Case: suite.Find(id), Scheme: noFieldsScheme{hackclass.New()}})
		fmt.Println(t.Case, t.Outcome, t.Verdict, err)
	}
	// Output:
	// preverify/new-instance fixed pass <nil>
	// layout/field-added refused unclaimed <nil>
}
