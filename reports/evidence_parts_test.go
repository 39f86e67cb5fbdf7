package reports

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// buildAPK returns a zip archive with an entry of incompressible data for each of seeds. A seed is also its size.
func buildAPK(seeds ...int) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i, seed := range seeds {
		content := make([]byte, seed)
		testutil.Must(rand.NewChaCha8([32]byte{byte(seed)}).Read(content))
		testutil.Must(testutil.Must(archive.CreateHeader(&zip.FileHeader{Name: fmt.Sprint(i)})).Write(content))
	}
	testutil.Must(0, archive.Close())
	return data.Bytes()
}

func newTrialWithAPK(id string, data []byte) trial.Trial {
	t := newFakeTrial(id, "s", 19, trial.Pass)
	t.Files["base.apk"] = data
	return t
}

func TestSharedEntriesAreStoredOnceAndSurviveMerge(t *testing.T) {
	const sdkSize, dexSize = 1 << 20, 30_000
	var parts []string
	for shard := range 2 {
		var trials []trial.Trial
		for i := range 6 { // two cases on three levels, whose manifests differ
			trials = append(trials, newTrialWithAPK(fmt.Sprint("a/", shard, i), buildAPK(500+10*shard+i, dexSize+i/3, sdkSize)))
		}
		parts = append(parts, storeTrials(t, Run{}, trials...).Dir)
	}
	merged := t.TempDir()
	testutil.Check(t, Merge(merged, parts, MergeOptions{}))
	var size int64
	for _, file := range testutil.Must(os.ReadDir(filepath.Join(merged, evidenceDirectory))) {
		size += testutil.Must(file.Info()).Size()
	}
	if limit := int64(sdkSize + 2*dexSize + 12*6000); size > limit {
		t.Errorf("the evidence takes %d bytes, expected at most %d", size, limit)
	}
	last := readTrials(t, loadResults(t, merged))[11]
	extracted, err := ReadEvidenceFile(filepath.Join(merged, last.Evidence[1]))
	if expected := buildAPK(515, dexSize+1, sdkSize); !bytes.Equal(last.Files["base.apk"], expected) ||
		!bytes.Equal(extracted, expected) {
		t.Errorf("%s is not the APK that was stored: %v", last.Evidence[1], err)
	}
}

func TestAnyAPKsRoundTrip(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		r, index := &Results{Dir: t.TempDir()}, entryIndex{}
		testutil.Check(t, os.Mkdir(filepath.Join(r.Dir, evidenceDirectory), 0o755))
		sizes := rapid.SampledFrom([]int{0, 1, minSharedSize - 1, minSharedSize, minSharedSize + 1, 5000})
		for _, seeds := range rapid.SliceOfN(rapid.SliceOfN(sizes, 0, 5), 1, 4).Draw(rt, "APKs") {
			expected := buildAPK(seeds...)
			name, actual, err := r.readEvidenceFile(testutil.Must(index.writeAPK(r.Dir, "base.apk", expected)))
			if err != nil || name != "base.apk" || !bytes.Equal(actual, expected) {
				rt.Fatalf("%v: read %d bytes of %q, expected %d: %v", seeds, len(actual), name, len(expected), err)
			}
		}
	})
}

func TestSharedFileOutlivesItsTrialAndIsChecked(t *testing.T) {
	r := storeTrials(t, newTestRun("1"), newTrialWithAPK("a/x", buildAPK(1, 5000)),
		newTrialWithAPK("a/y", buildAPK(2, 5000)))
	first := readTrials(t, r)[0]
	testutil.Check(t, os.Remove(filepath.Join(r.Dir, first.Evidence[0])))
	store, err := ResumeStore(r.Dir, newTestRun("1")) // drops the first trial, which has no log
	testutil.Check(t, addTrials(t, store, err).Close())
	r = loadResults(t, r.Dir)
	referenced, unreferenced, err := r.ListEvidence()
	if len(readTrials(t, r)) != 1 || !slices.Contains(referenced, first.Evidence[1]) || unreferenced != nil || err != nil {
		t.Errorf("%s, with the files %q and %q: %v", r.FormatTotals(), referenced, unreferenced, err)
	}
	writeFile(t, r.Dir, first.Evidence[1], string(buildAPK(1, 5001)))
	assertErrorContains(t, r.ForEachTrial(func(_ *Entry, one *trial.Trial) error { return r.ReadEvidence(one) }),
		first.Evidence[1]+" has been altered")
}

func FuzzJoinParts(f *testing.F) {
	for _, numbers := range [][3]int{{2, 3, 1}, {-1, 3, 1}, {9, 3, 1}, {2, -3, 1}, {2, 30, 1}, {2, 3, -1}, {2, 0, 99}} {
		f.Add(fmt.Appendf(nil, `[{"offset":%d,"size":%d,"file":"f","file_offset":%d}]`+"\nrest", numbers[0], numbers[1],
			numbers[2]))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		const shared = "shared"
		data, err := joinParts(content, func(string) ([]byte, error) { return []byte(shared), nil })
		if err == nil && len(data) > len(content)*len(shared) {
			t.Errorf("%d bytes became %d", len(content), len(data))
		}
	})
}
