package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/patchproof/patchproof/runner/match"
)

func describeComponents(d Device) {
	expectSoundSchemesToPass := func(text, name string) {
		for _, scheme := range soundSchemes {
			d.expectTrial(text+", with "+scheme, "components/"+name, scheme, Pass())
		}
	}

	d.Describe("after a patch and after its rollback", "all", func() {
		expectSoundSchemesToPass("a started Service runs the current code", "service")
		expectSoundSchemesToPass("a bound Service runs the current code", "bound-service")
		expectSoundSchemesToPass("a receiver runs the current code", "receiver")
		expectSoundSchemesToPass("a provider runs the current code", "provider")
		expectSoundSchemesToPass("an inflated View runs the current code", "custom-view")
		expectSoundSchemesToPass("a Parcelable extra is unmarshalled to the app's class", "parcelable")
		expectSoundSchemesToPass("a Serializable extra is unmarshalled to the app's class", "serializable")
		expectSoundSchemesToPass("every component gets the app's own Application", "application")
		expectSoundSchemesToPass("the context class loader loads the app's classes", "context-loader")
		expectSoundSchemesToPass("the class loader's parent loads none of the app's classes", "loader-parent")
		expectSoundSchemesToPass("the class loader is a PathClassLoader", "loader-type")
		expectSoundSchemesToPass("reflection finds and calls a fixed method", "reflection")
		expectSoundSchemesToPass("a class is initialized at its first use", "initialization-order")

		d.Describe("an Activity", "19-28", func() {
			expectSoundSchemesToPass("runs the current code", "activity")
			expectSoundSchemesToPass("unmarshals extras to the app's classes", "activity-extras")
			expectSoundSchemesToPass("gets the app's own Application", "activity-application")
		})
	}, Label("components"))

	d.Describe("a technique's side effect on the app", "all", func() {
		d.expectTrial("a patch in a parent loader exposes the app's classes to a plug-in",
			"components/loader-parent", "parent-loader", BeCorrupt(),
			HaveField("Reason", ContainSubstring("an ancestor loads the app's classes")))
		d.expectTrial("setting a redirect field initializes the class before the app's setup",
			"components/initialization-order", "redirect", BeCorrupt(),
			HaveField("Reason", ContainSubstring("Screen PriceScreen setup")))

		d.Describe("on Dalvik", "19", func() {
			d.expectTrial("a prepended Parcelable fails the pre-verification check of the classes that use it",
				"components/parcelable", "prepend", CrashWith("Class ref in pre-verified class"))
		})
	}, Label("components"))
}
