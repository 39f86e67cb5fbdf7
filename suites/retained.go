package suites

import (
	. "github.com/onsi/ginkgo/v2"

	. "github.com/patchproof/patchproof/runner/match"
)

// soundSchemes are the cold and the hot reference scheme that pass every required case.
var soundSchemes = []string{"merged-dex", "dispatch-table"}

func describeRetained(d Device) {
	expectRetained := func(text, caseID string) {
		for _, scheme := range soundSchemes {
			d.expectSupportedTrial(text+" with "+scheme, caseID, scheme, Pass())
		}
	}
	d.Describe("after a patch that changes only code, and after its rollback", "all", func() {
		expectRetained("Java resources are readable", "retained/java-resource")
		expectRetained("ServiceLoader finds the fixed provider", "retained/service-loader")
		expectRetained("assets are readable", "retained/asset")
		expectRetained("the class loader finds a native library", "retained/library-path")
		expectRetained("a native library loads", "retained/native-library")
		expectRetained("a <uses-library> is on the class path", "retained/uses-library")
		expectRetained("the classes of a third and a fourth dex load", "retained/third-dex")
		expectRetained("the user's files, cache and preferences are intact", "retained/user-data")

		d.Describe("in an app with a split APK", "21-", func() {
			expectRetained("the split's classes and files load", "retained/split")
			expectRetained("the split's code calls the fix", "retained/split-caller")
		})
	}, Label("retained"))

	d.Describe("a dex that is prepended to the app's own class loader", "all", func() {
		d.expectTrial("leaves Java resources readable", "retained/java-resource", "prepend", BeFixed())
		d.expectTrial("leaves the library path unchanged", "retained/library-path", "prepend", BeFixed())
	}, Label("retained"))

	d.Describe("app code that runs in a new parent loader", "all", func() {
		expectMissing := func(text, caseID, value string) {
			d.expectTrial(text, caseID, "parent-loader", BeCorrupt(), HaveObserved(value))
		}
		expectMissing("finds no Java resource", "retained/java-resource", "missing")
		expectMissing("finds no service provider", "retained/service-loader", "no providers")
		expectMissing("finds no native library", "retained/library-path", "missing")
		expectMissing("finds no class of a <uses-library>", "retained/uses-library", "missing")
		d.expectTrial("still reads assets, which no class loader provides", "retained/asset", "parent-loader", BeFixed())

		d.Describe("in an app with a split APK", "21-", func() {
			expectMissing("finds no class of the split", "retained/split", "missing")
		})
	}, Label("retained"))
}
