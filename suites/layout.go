package suites

import (
	. "github.com/onsi/ginkgo/v2"

	. "github.com/patchproof/patchproof/runner/match"
)

func describeLayout(d Device) {
	d.Describe("a caller that contains the old field offsets and vtable indexes of a class", "all", func() {
		DescribeTableSubtree("when the fix adds", func(id string) {
			d.expectTrial("uses the adjacent member, with no error", id, "prepend", BeCorrupt(), HaveObserved("2"))
			d.expectTrial("runs the fix if the whole dex is replaced", id, "merged-dex", BeFixed())
		},
			Entry("a field", "layout/field-added"),
			Entry("a virtual method", "layout/virtual-added"),
		)

		const id = "layout/field-added"
		d.expectTrial("is not affected by a hot scheme, which refuses the fix", id, "redirect",
			BeRefused(), SatisfyClaims())

		d.Describe("on Dalvik", "19", func() {
			d.expectTrial("uses the wrong field even if the patched class is pre-resolved", id, "pre-resolve",
				BeCorrupt())
			d.expectTrial("runs the fix if the hack class prevents quickening", id, "hack-class", BeFixed())
		})

		d.Describe("and is its subclass", "22-26", func() {
			d.expectTrial("fails ART's structural check", "layout/superclass-field", "prepend",
				CrashWith("IncompatibleClassChangeError"), HaveLogged("Structural change of app.Price is hazardous"))
		})

		d.Describe("when an interface gains a default method", "24-", func() {
			const id = "layout/default-method-added"
			d.Describe("and a slot is a hash of the method's name", "26-30", func() {
				d.expectTrial("runs the fix", id, "prepend", BeFixed())
			})
			d.Describe("and a slot is the method's index", "31-35", func() {
				d.expectTrial("calls the adjacent method", id, "prepend", BeCorrupt())
			})
			d.expectTrial("runs the fix if the whole dex is replaced", id, "merged-dex", BeFixed())
		})
	}, Label("layout"))
}
