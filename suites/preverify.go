package suites

import (
	. "github.com/onsi/ginkgo/v2"

	. "github.com/patchproof/patchproof/runner/match"
)

func describePreverify(d Device) {
	crashAsPreverified := CrashWith(
		"java.lang.IllegalAccessError: Class ref in pre-verified class resolved to unexpected implementation")

	d.Describe("a class that dexopt marked CLASS_ISPREVERIFIED", "19", func() {
		DescribeTableSubtree("when it", func(id string) {
			d.expectTrial("throws IllegalAccessError if that class comes from the patch", id, "prepend",
				crashAsPreverified, HaveLogged("Class resolved by unexpected DEX"))
			d.expectTrial("uses the patch if its constructor references a class in another dex", id, "hack-class",
				BeFixed())
			d.expectTrial("uses the patch if the whole dex is replaced", id, "merged-dex", BeFixed())
		},
			Entry("instantiates another class", "preverify/new-instance"),
			Entry("calls a static method of another class", "preverify/static-call"),
			Entry("extends another class", "preverify/subclass"),
		)

		DescribeTableSubtree("that has no constructor to instrument:", func(id, class string) {
			d.expectTrial("throws IllegalAccessError despite the hack class", id, "hack-class",
				crashAsPreverified, HaveLogged(class+" had used a different"))
			d.expectTrial("uses the patch if the whole dex is replaced", id, "merged-dex", BeFixed())
		},
			Entry("an interface", "preverify/interface", "Lapp/Defaults;"),
			Entry("the synthetic class of a switch on an enum", "preverify/enum-switch", "Lapp/Cart$1;"),
		)
	}, Label("preverify"))
}
