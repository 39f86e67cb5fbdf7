package suites

import (
	. "github.com/onsi/ginkgo/v2"

	. "github.com/patchproof/patchproof/runner/match"
)

func describeLifecycle(d Device) {
	d.Describe("a stored patch", "all", func() {
		Describe("when the app is upgraded", func() {
			const id = "lifecycle/upgrade"
			d.expectTrial("overrides the new version's code", id, "prepend", BeStale())
			d.expectTrial("is deleted by a scheme that checks its base version", id, "merged-dex", BeFixed())
		})

		Describe("that crashes the app at start-up", func() {
			const id = "lifecycle/crashing-patch"
			d.expectTrial("crashes every start", id, "prepend", CrashWith("IllegalStateException: no settings"))
			d.expectTrial("is deleted by a scheme that counts crashes", id, "merged-dex", Pass())
		})

		Describe("that crashes the app some seconds after start-up", func() {
			const id = "lifecycle/late-crash"
			d.expectTrial("crashes every start", id, "prepend", CrashWith("IllegalStateException: no tax rate"))
			d.expectTrial("is deleted by a scheme that counts crashes", id, "merged-dex", Pass())
		})

		for _, spec := range []struct{ text, name string }{
			{"takes effect again after a rollback", "republished"},
			{"takes effect again after a later patch", "earlier-patch"},
			{"leaves a process that outlives its rollback consistent", "live-rollback"},
			{"stays in effect in a process that lives for some seconds", "long-session"},
			{"is deleted after later patches, so that storage is bounded", "many-patches"},
			{"is applied within the budget", "apply-budget"},
			{"is loaded within the start-up budget", "start-up-budget"},
		} {
			d.expectTrial(spec.text, "lifecycle/"+spec.name, "merged-dex", BeFixed())
		}
	}, Label("lifecycle"))
}
