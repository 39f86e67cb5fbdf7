package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/patchproof/patchproof/runner/match"
)

func describeDex2oat(d Device) {
	blockOnCompiler := HangWith("the main thread waits for a stalled compiler")
	describeFault := func(condition, apiRange, id, effect string, matchers ...OmegaMatcher) {
		d.Describe("a class loader's compiler that "+condition, apiRange, func() {
			d.expectTrial(effect, id, "prepend", matchers...)
			d.expectTrial("does not affect a scheme that compiles in another process and validates the output",
				id, "merged-dex", BeFixed())
		}, Label("dex2oat"))
	}

	describeFault("stalls in the first start with a patch", "19-28", "dex2oat/main-thread",
		"blocks the main thread", blockOnCompiler)
	describeFault("stalls after the patch's oat file was deleted", "19-28", "dex2oat/stalled",
		"blocks the start of an app that worked before", blockOnCompiler)
	describeFault("is killed on Dalvik", "19", "dex2oat/killed",
		"leaves the old code running, with no exception", BeStale(), HaveLogged("status=0x0009"))
	describeFault("is killed on ART", "21-28", "dex2oat/killed-on-art",
		"leaves the patch running in the interpreter", BeFixed(), HaveProbeEvent(3, "compiler", "1"))
	describeFault("left a truncated odex file on Dalvik", "19", "dex2oat/truncated",
		"is not run again, so the old code runs", BeStale(), HaveLogged("DEX parse failed"))
	describeFault("left a truncated oat file on ART", "21-28", "dex2oat/truncated-on-art",
		"is run again on the main thread", blockOnCompiler)
}
