package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/patchproof/patchproof/runner/match"
)

func describeInlining(d Device) {
	d.Describe("a caller that dex2oat compiled", "21-", func() {
		DescribeTableSubtree("and that inlined", func(id string) {
			d.expectTrial("runs the old code, with no error", id, "prepend", BeStale())
			d.expectTrial("runs the fix if the whole dex is replaced", id, "merged-dex", BeFixed())
		},
			Entry("a method that returns a constant", "inlining/constant"),
			Entry("a getter", "inlining/getter"),
			Entry("a chain of calls", "inlining/call-chain"),
		)

		d.Describe("and that inlined the constructor of a class loader", "30-", func() {
			d.expectTrial("may call the protected constructor of its superclass", "inlining/call-chain", "parent-loader",
				BeFixed())
		})

		d.Describe("while ART loads a writable dex", "21-33", func() {
			d.expectTrial("runs the old code despite the hack class", "inlining/constant", "hack-class", BeStale())
		})
		d.expectTrial("runs the fix if the callee is too large to inline", "inlining/too-big", "prepend", BeFixed())

		Describe("and that calls a method which returns a string", func() {
			const id = "inlining/string"
			d.Describe("under the Quick compiler", "21-22", func() {
				d.expectTrial("runs the fix, because const-string is not inlined", id, "prepend", BeFixed())
			})
			d.Describe("under the first Optimizing compiler", "23", func() {
				d.expectTrial("returns the old string", id, "prepend", BeStale())
			})
			d.Describe("when inlined code resolves strings in the callee's dex", "24-25", func() {
				d.expectTrial("returns the patch's string at the old index", id, "prepend",
					BeCorrupt(), HaveField("Reason", MatchRegexp(`returned "region \d\d"`)))
			})
			d.Describe("when the runtime checks the inlined method's dex", "28-32", func() {
				d.expectTrial("aborts", id, "prepend",
					CrashWith("SIGABRT"), HaveLogged("Inlined method resolution crossed dex file boundary"))
			})
			d.Describe("when the runtime no longer checks it", "34-35", func() {
				d.expectTrial("returns the patch's string at the old index", id, "prepend", BeCorrupt())
			})
			d.expectTrial("runs the fix if the whole dex is replaced", id, "merged-dex", BeFixed())
		})

		Describe("and that calls a method which always threw", func() {
			const id = "inlining/always-throws"
			d.Describe("before the compiler prunes such calls", "21-27", func() {
				d.expectTrial("runs the fix", id, "prepend", BeFixed())
			})
			d.Describe("when the compiler has removed the code after the call", "28-35", func() {
				d.expectTrial("crashes when the fix returns", "inlining/always-throws-compiled", "prepend",
					CrashWith("SIG"))
			})
			d.expectTrial("runs the fix if the whole dex is replaced", id, "merged-dex", BeFixed())
		})

		Describe("and that calls a method with a throwing branch inside try", func() {
			d.Describe("before such a call is inlined", "21-31", func() {
				d.expectTrial("runs the fix", "inlining/try-block", "prepend", BeFixed())
			})
			d.Describe("when such a call is inlined", "34-35", func() {
				d.expectTrial("runs the old code", "inlining/try-block", "prepend", BeStale())
			})
			d.expectTrial("runs the fix if the whole dex is replaced", "inlining/try-block", "merged-dex", BeFixed())
		})
	}, Label("inlining"))
}
