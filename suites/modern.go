package suites

import (
	. "github.com/onsi/ginkgo/v2"

	. "github.com/patchproof/patchproof/runner/match"
)

func describeModern(d Device) {
	d.Describe("code that a compiler generated", "all", func() {
		DescribeTableSubtree("with a fix in", func(id string) {
			d.expectTrial("is fixed and rolled back by a cold scheme", id, "merged-dex", BeFixed())
			d.expectTrial("is fixed and rolled back by a hot scheme", id, "dispatch-table", BeFixed())
		},
			Entry("an anonymous class", "modern/anonymous-class"),
			Entry("a lambda", "modern/lambda"),
			Entry("a default method", "modern/default-method"),
			Entry("a Kotlin suspend function", "modern/kotlin-suspend"),
			Entry("a class of merged lambdas", "modern/r8-merged-lambdas"),
		)

		DescribeTableSubtree("when the fix renumbers", func(id string) {
			d.expectTrial("runs the fix if the whole dex is replaced", id, "merged-dex", BeFixed())
			d.expectTrial("is fixed or refused by a hot scheme", id, "dispatch-table", SatisfyClaims())
		},
			Entry("the synthetic accessors", "modern/accessor-added"),
			Entry("the lambdas", "modern/lambda-added"),
			Entry("the branches of a Kotlin when", "modern/kotlin-when-branch-added"),
		)
	}, Label("modern"))
}
