package reports

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner/trial"
)

func TestStoreRoundTripsEvidenceAndAttempts(t *testing.T) {
	first, second := newFakeTrial("a/x", "s", 19, trial.Fail), newFakeTrial("b/x", "s", 19, trial.Pass)
	first.Attempts = []trial.Trial{newFakeTrial("a/x", "s", 19, trial.Error)}
	results := storeTrials(t, Run{}, second, first)
	actual := readTrials(t, results)
	actual[0].Evidence, actual[0].Attempts[0].Evidence, actual[1].Evidence = nil, nil, nil
	if !reflect.DeepEqual(actual, []trial.Trial{first, second}) {
		t.Errorf("actual %+v", actual)
	}

	var file struct {
		Version int
		Trials  []struct{ Evidence []string }
	}
	text, err := os.ReadFile(filepath.Join(results.Dir, ResultsFile))
	testutil.Check(t, err)
	testutil.Check(t, json.Unmarshal(text, &file))
	if file.Version != 1 || !strings.HasSuffix(file.Trials[0].Evidence[0], "-log.txt") {
		t.Errorf("actual %+v", file)
	}
	if bases, _ := filepath.Glob(filepath.Join(results.Dir, "evidence", "*base.apk")); len(bases) != 1 {
		t.Errorf("the base that all share is stored as %v", bases)
	}
}

func TestStoreWritesNoMoreThanLoadAccepts(t *testing.T) {
	store, err := CreateStore(t.TempDir(), Run{})
	addTrials(t, store, err, newFakeTrial("a/x", "s", 19, trial.Pass)).size = maxJournalSize - 100
	assertErrorContains(t, store.Add(newFakeTrial("a/y", "s", 19, trial.Pass)), "is full")
	simulateKill(t, store)
}

func TestStoreRejectsUsedOrLockedDirectory(t *testing.T) {
	_, err := CreateStore(storeTrials(t, Run{}, newFakeTrial("a/x", "s", 19, trial.Pass)).Dir, Run{})
	assertErrorContains(t, err, "already contains results")

	dir := t.TempDir()
	_, err = CreateStore(filepath.Dir(writeFile(t, t.TempDir(), PageFile, "my site")), Run{})
	assertErrorContains(t, err, "index.html")

	store, err := CreateStore(dir, newTestRun("1"))
	testutil.Check(t, err)
	_, err = ResumeStore(dir, newTestRun("1"))
	assertErrorContains(t, err, "another run is writing")

	testutil.Check(t, store.Close())
	store, err = CreateStore(dir, Run{}) // a run of no trial leaves the directory free
	simulateKill(t, addTrials(t, store, err, newFakeTrial("a/x", "s", 19, trial.Pass)))
	_, err = CreateStore(dir, Run{})
	assertErrorContains(t, err, "already contains results")
}

func TestAKillAtAnyByteLosesOnlyUnfinishedTrials(t *testing.T) {
	dir := t.TempDir()
	store, err := CreateStore(dir, newTestRun("1"))
	testutil.Check(t, err)
	start := int(store.size)
	simulateKill(t, addTrials(t, store, nil, newFakeTrial("a/x", "s", 19, trial.Pass),
		newFakeTrial("a/y", "s", 19, trial.Fail)))
	journal, err := os.ReadFile(filepath.Join(dir, JournalFile))
	testutil.Check(t, err)
	for end := start; end <= len(journal); end += 7 {
		writeFile(t, dir, JournalFile, string(journal[:end]))
		results := loadResults(t, dir)
		if expected := strings.Count(string(journal[:end]), "\n") - 1; len(readTrials(t, results)) != expected ||
			results.Run.IncompleteReasons == nil {
			t.Fatalf("cut at %d: %d trials, expected %d; gaps %q", end, len(results.Entries), expected,
				results.Run.IncompleteReasons)
		}
	}

	writeFile(t, dir, JournalFile, string(journal[:len(journal)-9]))
	store, err = ResumeStore(dir, newTestRun("1"))
	testutil.Check(t, addTrials(t, store, err, newFakeTrial("a/y", "s", 19, trial.Fail)).Close())
	results := loadResults(t, dir)
	if _, unreferenced, _ := results.ListEvidence(); len(readTrials(t, results)) != 2 ||
		results.Run.IncompleteReasons != nil || unreferenced != nil {
		t.Errorf("%s, gaps %q, stray files %q", results.FormatTotals(), results.Run.IncompleteReasons, unreferenced)
	}
}

func TestResumeRunsOnlyErrorsAgainAndKeepsThemAsAttempts(t *testing.T) {
	var trials []trial.Trial
	for _, verdict := range verdicts {
		trials = append(trials, newFakeTrial("a/"+string(verdict), "s", 19, verdict))
	}
	dir := storeTrials(t, newTestRun("1"), trials...).Dir
	for round, verdict := range []trial.Verdict{trial.Error, trial.Pass} {
		store, err := ResumeStore(dir, newTestRun("1"))
		testutil.Check(t, err)
		if done := store.CountCompleted(); len(done) != 4 || done[Key{"a/error", "s", "builtin:19"}] != 0 {
			t.Errorf("done: %v", done)
		}
		simulateKill(t, addTrials(t, store, nil, newFakeTrial("a/error", "s", 19, verdict)))
		actual := readTrials(t, loadResults(t, dir))
		if len(actual) != 5 || actual[0].Verdict != verdict || len(actual[0].Attempts) != round+1 ||
			actual[0].Attempts[0].Log[0] != trials[3].Log[0] {
			t.Errorf("%d trials, and the first is %+v", len(actual), actual[0])
		}
	}
}

func TestResumeRerunsPassButNotFailureWithCorruptEvidence(t *testing.T) {
	results := storeTrials(t, newTestRun("1"), newFakeTrial("a/fail", "s", 19, trial.Fail),
		newFakeTrial("a/pass", "s", 19, trial.Pass))
	for _, one := range readTrials(t, results) {
		writeFile(t, results.Dir, one.Evidence[0], "")
	}
	store, err := ResumeStore(results.Dir, newTestRun("1"))
	testutil.Check(t, err)
	defer store.Close()
	if done := store.CountCompleted(); len(done) != 1 || done[Key{"a/fail", "s", "builtin:19"}] != 1 {
		t.Errorf("done: %v", done)
	}
}

func TestResumeRefusesAnotherRun(t *testing.T) {
	dir := storeTrials(t, newTestRun("1"), newFakeTrial("a/x", "s", 19, trial.Pass)).Dir
	for text, change := range map[string]func(*Run){
		`scheme "s" has changed`: func(r *Run) { *r = newTestRun("2") },
		"suite has changed":      func(r *Run) { r.Suite = "other" },
		"schemes have changed":   func(r *Run) { r.Schemes[0].ID = "t" },
		"another shard":          func(r *Run) { r.Shard = Shard{Index: 1, Count: 2} },
		"same certificate":       func(r *Run) { r.Certifies = []int{19} },
	} {
		run := newTestRun("1")
		change(&run)
		_, err := ResumeStore(dir, run)
		assertErrorContains(t, err, text)
	}
	if results := loadResults(t, dir); len(readTrials(t, results)) != 1 || results.Run.IncompleteReasons != nil {
		t.Error("a refusal changed the results")
	}
}

func TestEveryFormatReportsIncompleteRun(t *testing.T) {
	dir := t.TempDir()
	store, err := CreateStore(dir, Run{})
	testutil.Check(t, err)
	store.Expect(3)
	testutil.Check(t, addTrials(t, store, nil, newFakeTrial("a/x", "s", 19, trial.Pass)).Close())
	r := loadResults(t, dir)
	for _, text := range []string{renderText(t, r.WriteText), renderText(t, r.WriteMarkdown), renderText(t, r.WriteJUnit),
		renderText(t, r.WriteHTML)} {
		assertContains(t, text, "2 planned trials did not run", "a model of Dalvik and ART")
	}
	if badge := r.Badge(); isPassing(badge.Verdict) || !strings.Contains(badge.Scope, "model") {
		t.Errorf("badge: %+v", badge)
	}
}

func TestLoadReportsInvalidContent(t *testing.T) {
	for content, text := range map[string]string{
		``:                          "EOF",
		`[]`:                        "JSON array",
		`{"trials":[]}`:             "version is 0",
		`{"version":2,"trials":{}}`: "version is 2",
		`{"version":1}{}`:           "after top-level value",
		`{"version":1,"trials":[{"verdict":"PASS"}]}`: `"/trials/0": "PASS" is not a verdict`,
		`{"version":1,"trials":[{"verdict":"pass"}`:   "results.json",
	} {
		_, err := Load(writeFile(t, t.TempDir(), ResultsFile, content))
		assertErrorContains(t, err, text)
	}
	_, err := Load(t.TempDir())
	assertErrorContains(t, err, "contains no results")
}

func TestLoadAcceptsReformattedJSON(t *testing.T) {
	content := "\uFEFF{\r\n \"trials\": [\r\n  {\"case\": \"b/x\", \"verdict\": \"pass\"} ,\r\n" +
		"  {\"case\": \"a/x\", \"verdict\": \"fail\"}\r\n ], \"version\": 1, \"more\": {}\r\n}\r\n"
	actual := readTrials(t, loadResults(t, writeFile(t, t.TempDir(), ResultsFile, content)))
	if len(actual) != 2 || actual[0].Case != "a/x" || actual[1].Verdict != trial.Pass {
		t.Errorf("actual %+v", actual)
	}
}

func TestEvidencePathCannotEscapeDirectory(t *testing.T) {
	results := storeTrials(t, Run{}, newFakeTrial("a/x", "s", 19, trial.Pass))
	assertErrorContains(t, results.ReadEvidence(&trial.Trial{Evidence: []string{"../secret"}}), "not the path")

	one := readTrials(t, results)[0]
	log, outside := filepath.Join(results.Dir, one.Evidence[0]), filepath.Join(t.TempDir(), "log")
	testutil.Check(t, os.Rename(log, outside))
	if os.Symlink(outside, log) == nil {
		assertErrorContains(t, results.ReadEvidence(&one), "escapes")
	}

	store, err := CreateStore(t.TempDir(), Run{})
	testutil.Check(t, err)
	defer store.Close()
	assertErrorContains(t, store.Add(trial.Trial{Files: map[string][]byte{"/../../x": nil}}),
		"not a valid evidence file name")
}

func TestResumeRemovesTheTemporaryFilesOfAKilledRun(t *testing.T) {
	dir := storeTrials(t, newTestRun("1"), newFakeTrial("a/x", "s", 19, trial.Pass)).Dir
	leftover, unrelated := writeFile(t, dir, PageFile+".ABC.part", ""), writeFile(t, dir, "video.part", "")
	testutil.Check(t, testutil.Must(ResumeStore(dir, newTestRun("1"))).Close())
	if actual, _ := filepath.Glob(filepath.Join(dir, "*.part")); !slices.Equal(actual, []string{unrelated}) {
		t.Errorf("actual %q, expected only %s to be removed", actual, leftover)
	}
}

func TestMerge(t *testing.T) {
	shard := func(index int, plan, version string, trials ...trial.Trial) string {
		run := newTestRun(version)
		run.Shard = Shard{index, 2, plan}
		return storeTrials(t, run, trials...).Dir
	}
	one := shard(1, "p", "1", newFakeTrial("a/x", "s", 19, trial.Fail))
	two := shard(2, "p", "1", newFakeTrial("a/x", "s", 19, trial.Pass), newFakeTrial("a/x", "s", 21, trial.Pass))
	merge := func(options MergeOptions, dirs ...string) (string, error) {
		out := t.TempDir()
		return out, Merge(out, dirs, options)
	}
	out, err := merge(MergeOptions{Devices: []string{"builtin:19", " BUILTIN:21"}}, two, one)
	testutil.Check(t, err)
	if r := loadResults(t, out); len(readTrials(t, r)) != 3 || len(r.Findings()) != 1 || r.Run.Shard != (Shard{}) {
		t.Errorf("%s, %+v", r.FormatTotals(), r.Run)
	}

	damaged := shard(2, "p", "1", newFakeTrial("a/y", "s", 19, trial.Pass))
	writeFile(t, damaged, readTrials(t, loadResults(t, damaged))[0].Evidence[1], "other")
	for text, dirs := range map[string][]string{
		"shard 2/2 is missing":       {one},
		"not all given the same":     {one, shard(2, "q", "1", newFakeTrial("a/y", "s", 19, trial.Pass))},
		`scheme "s" has changed`:     {one, shard(2, "p", "2", newFakeTrial("a/y", "s", 19, trial.Pass))},
		"the same trials":            {one, two, one},
		"contains no results":        {one, two, t.TempDir()},
		"base.apk has been altered":  {one, damaged},
		"no trial ran on builtin:22": {one, two},
	} {
		var options MergeOptions
		if strings.Contains(text, "builtin:22") {
			options.Devices = []string{"builtin:22"}
		}
		out, err := merge(options, dirs...)
		assertErrorContains(t, err, text)
		_, err = Load(out)
		assertErrorContains(t, err, "contains no results")
	}

	out, err = merge(MergeOptions{Partial: true}, one)
	testutil.Check(t, err)
	if !slices.Equal(loadResults(t, out).Run.IncompleteReasons, []string{"shard 2/2 is missing"}) {
		t.Errorf("gaps: %q", loadResults(t, out).Run.IncompleteReasons)
	}
}

func FuzzLoad(f *testing.F) {
	text, err := os.ReadFile(filepath.Join(storeTrials(f, newTestRun("1"), newFakeTrial("a/x", "s", 19, trial.Fail)).Dir,
		ResultsFile))
	testutil.Check(f, err)
	f.Add(string(text), false)
	f.Add(`{"version":1}`+"\n"+`{"verdict":"fail","steps":[{}],"attempts":[{}]}`+"\n", true)
	f.Fuzz(func(t *testing.T, content string, journal bool) {
		dir := t.TempDir()
		writeFile(t, dir, map[bool]string{false: ResultsFile, true: JournalFile}[journal], content)
		if r, err := Load(dir); err == nil {
			renderText(t, r.WriteText)
			renderText(t, r.WriteHTML)
			renderText(t, r.WriteTechniques)
			if suites := parseJUnit(t, r); suites.Tests != len(r.Entries)+min(len(r.Run.IncompleteReasons), 1) {
				t.Errorf("%d tests for %d trials", suites.Tests, len(r.Entries))
			}
		}
	})
}

// BenchmarkStore is the cost of a trial from Add to the end of Close, with one in four failing.
func BenchmarkStore(b *testing.B) {
	store, err := CreateStore(b.TempDir(), Run{})
	testutil.Check(b, err)
	for i := range b.N {
		verdict := []trial.Verdict{trial.Pass, trial.Pass, trial.Pass, trial.Fail}[i%4]
		testutil.Check(b, store.Add(newFakeTrial(fmt.Sprintf("a/%d", i), "scheme", 19, verdict)))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N), "add-ns/op")
	testutil.Check(b, store.Close())
}
