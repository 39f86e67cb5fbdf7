package loader

import (
	"slices"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/schemes"
)

func TestDexIsUpToDate(t *testing.T) {
	if err := javac.CheckUpToDate("loader.dex"); err != nil {
		t.Error(err)
	}
}

func TestAddClassesAddsOnlyReachableClasses(t *testing.T) {
	classes, err := AddClasses(nil, schemes.Build{Key: schemes.Key{Signer: apk.LoadTestKey().Signer}}, "MergedShim")
	testutil.Check(t, err)
	for name, expected := range map[string]bool{"PatchService": true, "DexItems": true, "Stamp": true, "ColdShim": false,
		"Memory": false} {
		if actual := slices.Contains(classes.ListNames(), FormatDescriptor(name)); actual != expected {
			t.Errorf("has %s: %v, expected %v", name, actual, expected)
		}
	}
	again, err := AddClasses(classes, schemes.Build{}, "MergedShim")
	if err != nil || len(again) != len(classes) {
		t.Errorf("a second Join made %d classes of %d: %v", len(again), len(classes), err)
	}
}

func TestBaseIDsAreDistinct(t *testing.T) {
	base := schemes.Build{Package: "a", VersionCode: 1, Dex: [][]byte{{1}}}
	upgraded, rebuilt := base, base
	upgraded.VersionCode, rebuilt.Dex = 2, [][]byte{{2}}
	seen := map[string]bool{}
	for _, build := range []schemes.Build{base, upgraded, rebuilt, base.WithFile("x", []byte{1}),
		base.WithFile("x", []byte{2})} {
		if id := ComputeBaseID(build); seen[id] {
			t.Errorf("%+v has another's id", build)
		} else {
			seen[id] = true
		}
	}
}
