package suites

import (
	. "github.com/onsi/ginkgo/v2"

	. "github.com/patchproof/patchproof/runner/match"
)

func describeLoading(d Device) {
	d.Describe("a class that is loaded before the patch", "all", func() {
		d.expectTrial("runs the old code", "loading/early", "prepend", BeStale())
		d.expectTrial("is mixed with patched classes", "loading/early-mixed", "prepend", BeCorrupt())
		d.expectTrial("runs the fix if the Application is a stub", "loading/early", "merged-dex", BeFixed())

		d.Describe("and loaded again by a new parent loader", "19", func() {
			d.expectTrial("throws ClassCastException", "loading/two-loaders", "parent-loader",
				CrashWith("app.Config cannot be cast to app.Config"))
		})
	}, Label("loading"))

	d.Describe("a patch that ART verifies in the background", "31-", func() {
		const id = "loading/background-verification"
		d.expectTrial("cannot move from a plain DexClassLoader to the app's loader", id, "prepend+plain-loader",
			CrashWith("InternalError"), HaveLogged("with multiple class loaders"))
		d.expectTrial("is not verified in a subclass of DexClassLoader", id, "prepend", BeFixed())
		d.expectTrial("runs the fix if the whole dex is replaced", id, "merged-dex", BeFixed())
	}, Label("loading"))

	d.Describe("start-up", "all", func() {
		d.expectTrial("of a provider sees a hot patch from the next start", "loading/provider", "redirect", BeFixed())
		d.expectTrial("runs the Application's posted messages first", "loading/posted-message", "prepend", BeFixed())
	}, Label("loading"))
}
