package runner

import (
	"bytes"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/mergeddex"
)

// opaqueScheme hides the optional interfaces of a scheme.
type opaqueScheme struct{ schemes.Scheme }

func TestRetargetedAPKsEqualThoseBuiltForTheTarget(t *testing.T) {
	suite, err := fixtures.Standard()
	testutil.Check(t, err)
	shared, separate := New(suite, 1), New(suite, 1)
	for _, id := range []string{"retained/split", "retained/native-library", "components/provider", "resources/string"} {
		var first *caseArtifacts
		for _, targetSDK := range []int{21, 19, 28, 35} {
			getAPKs := func(r *Runner, scheme schemes.Scheme) (*caseArtifacts, [][]byte) {
				artifacts, err := r.getArtifacts(t.Context(), suite.Find(id), scheme, targetSDK)
				testutil.Check(t, err)
				build, err := artifacts.getInstallableBuild(t.Context(), fixtures.Base, targetSDK)
				testutil.Check(t, err)
				return artifacts, append([][]byte{build.apk}, build.splits...)
			}
			artifacts, actual := getAPKs(shared, mergeddex.New())
			rebuilt, expected := getAPKs(separate, opaqueScheme{mergeddex.New()})
			if first == nil {
				first = artifacts
			}
			if artifacts != first || rebuilt.targetSDK != targetSDK {
				t.Errorf("%s for targetSdk %d: only a target-independent scheme must share its artifacts", id, targetSDK)
			}
			if !slices.EqualFunc(actual, expected, bytes.Equal) {
				t.Errorf("%s: the APKs retargeted to %d differ from those built for it", id, targetSDK)
			}
		}
	}
}

func TestEvictBeyondRetainsTheNewestValuesWithinTheLimit(t *testing.T) {
	for limit, expected := range map[int64][]int64{1: {30}, 50: {20, 30}, 60: {10, 20, 30}} {
		c := newCache[int64, int64]()
		for _, size := range []int64{10, 20, 30} {
			_, err := c.getOrBuild(t.Context(), size, func() (int64, error) { return size, nil })
			testutil.Check(t, err)
		}
		c.evictBeyond(limit, func(size int64) int64 { return size })
		if actual := c.entries.Keys(); !slices.Equal(actual, expected) {
			t.Errorf("limit %d: retained %v, expected %v", limit, actual, expected)
		}
	}
}
