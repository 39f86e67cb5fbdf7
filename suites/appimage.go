package suites

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/patchproof/patchproof/runner/match"
	"github.com/patchproof/patchproof/runner/trial"
)

func describeAppImage(d Device) {
	d.Describe("an app image, whose classes are loaded before the Application", "24-", func() {
		d.expectTrial("does not affect a patch of other classes", "appimage/none", "prepend", BeFixed())
		d.It("mixes old and new code if it contains some patched classes", "appimage/some", "prepend", func(t trial.Trial) {
			Expect(t).To(And(BeCorrupt(), HaveObserved(fmt.Sprint("10+", t.MarkerValues["fix"]))))
		})
		d.expectTrial("runs the old code if it contains every patched class", "appimage/all", "prepend", BeStale())

		d.It("disables a working patch after a compile", "appimage/background-compile", "prepend", func(t trial.Trial) {
			Expect(t).To(BeStale())
			Expect(t.FirstFailedStep().Start).To(Equal(3), "the patch works in start 2, before the compile")
		})

		for _, id := range []string{"appimage/none", "appimage/some", "appimage/all", "appimage/background-compile"} {
			d.expectTrial("is not used by a new class loader in "+id, id, "merged-dex", BeFixed())
		}

		d.Describe("that the runtime wrote after an unpatched launch", "34-", func() {
			const id = "appimage/runtime-image"
			d.expectTrial("runs the old code, with no profile and no compile", id, "prepend", BeStale())
			d.expectTrial("is not used by a new class loader", id, "merged-dex", BeFixed())
		})
	}, Label("appimage"))
}
