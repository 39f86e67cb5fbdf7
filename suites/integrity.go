package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/patchproof/patchproof/runner/match"
)

func describeIntegrity(d Device) {
	d.Describe("an invalid patch", "all", func() {
		d.expectTrial("with the wrong signer is applied by a scheme without validation",
			"integrity/wrong-signer", "prepend",
			Not(Pass()), HaveField("Reason", ContainSubstring("applied a patch that it had to refuse")))
		d.expectTrial("that is truncated loads with no exception, and the old code runs",
			"integrity/truncated", "prepend", BeStale())

		for _, defect := range []string{"truncated", "altered", "wrong-signer", "unsigned", "wrong-base"} {
			d.expectTrial("is refused by a scheme with validation, which keeps the last valid patch: "+defect,
				"integrity/"+defect, "merged-dex", BeRefused(), Pass())
		}
	}, Label("integrity"))

	d.Describe("a patch that is altered after it was accepted", "all", func() {
		const id = "integrity/stored-altered"
		d.expectTrial("runs the altered code in a scheme without a check at start-up", id, "prepend", BeCorrupt())
		d.expectTrial("is not loaded by a scheme that checks what it stored", id, "merged-dex", Pass())
		d.expectTrial("in the delivered file does not affect a scheme that made a copy",
			"integrity/delivered-file", "merged-dex", BeFixed())
	}, Label("integrity"))
}
