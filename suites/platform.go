package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/patchproof/patchproof/runner/match"
)

func describePlatform(d Device) {
	d.Describe("an obfuscated app whose methods differ only in their return types", "all", func() {
		d.expectTrial("runs the fix if the whole dex is replaced", "platform/obfuscated", "merged-dex", BeFixed())
	}, Label("platform"))

	d.Describe("a class loader that compiles nothing", "29-", func() {
		const id = "platform/no-dex2oat"
		d.expectTrial("runs the fix from the plain dex", id, "prepend", BeFixed())
		d.expectTrial("never loads the patch if the scheme waits for compiled code", id, "prepend+background",
			BeRefused(), HaveField("Reason", ContainSubstring("not compiled yet")))
		d.expectTrial("does not affect a scheme that validates compiled code only where there is some", id,
			"merged-dex", BeFixed())
	}, Label("platform"))

	d.Describe("a runtime that refuses a writable dex", "34-", func() {
		const id = "platform/read-only-dex"
		d.expectSupportedTrial("crashes an app whose patch is writable", id, "hack-class",
			And(CrashWith("SecurityException"), HaveLogged("Writable dex file")))
		d.expectSupportedTrial("runs the fix if the patch is read-only", id, "merged-dex", BeFixed())
	}, Label("platform"))
}
