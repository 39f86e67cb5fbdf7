package suite

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/patchproof/patchproof/runner/match"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/suites"

	"example.com/acme"
)

func TestAcme(t *testing.T) {
	suites.Run(t, suites.Options{
		Schemes:    []schemes.Scheme{acme.Scheme{}},
		ExtraSpecs: []func(suites.Device){describeLimits},
	})
}

func describeLimits(device suites.Device) {
	device.Describe("acme", "21-", func() {
		It("does not patch a class that is already loaded", func(ctx SpecContext) {
			Expect(device.RunTrial(ctx, "loading/early", "acme")).To(match.BeStale())
		})

		It("fails a spec that names an unknown case", func(ctx SpecContext) {
			err := InterceptGomegaFailure(func() { device.RunTrial(ctx, "loading/mistyped", "acme") })
			Expect(err).To(MatchError(ContainSubstring(`unknown case "loading/mistyped"`)))
		})
	}, Label("acme"))
}
