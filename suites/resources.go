package suites

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/patchproof/patchproof/runner/match"
)

func describeResources(d Device) {
	describeFile := func(file, id string) {
		hazard, _, _ := strings.Cut(id, "/")
		d.Describe("a fix that replaces "+file, "all", func() {
			d.expectSupportedTrial("has no effect with a scheme that only prepends a dex", id, "prepend", BeStale())
			d.expectSupportedTrial("takes effect with a scheme that also replaces that file", id, "merged-dex", BeFixed())
		}, Label(hazard))
	}
	describeFile("an asset", "resources/asset")
	describeFile("the resource table", "resources/string")
	describeFile("a native library", "native/library")
}
