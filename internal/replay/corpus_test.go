package replay

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/testutil"
)

const (
	corpusDir = "../../testdata/corpus"
	goodRun   = `{"api":19,"state":{"filter":"dexopt"},"steps":["prepend=patch.jar","call=app.Probes.p1"]}`
)

func TestDriverIsUpToDate(t *testing.T) {
	if err := javac.CheckUpToDate("driver.dex"); err != nil {
		t.Fatal(err)
	}
}

// copyProgram copies the APK and the jars of one of the corpus's programs, and gives it other runs.
func copyProgram(t *testing.T, name, runs string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	files := append(testutil.Must(filepath.Glob(filepath.Join(corpusDir, name, "*.jar"))),
		filepath.Join(corpusDir, name, BaseFile))
	for _, file := range files {
		writeFile(t, filepath.Join(dir, filepath.Base(file)), string(testutil.Must(os.ReadFile(file))))
	}
	writeFile(t, filepath.Join(dir, RunsFile), runs)
	return dir
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestBadRunsNameTheirLine(t *testing.T) {
	for _, c := range []struct{ old, new, expected string }{
		{`]}`, `]`, "not a run in JSON"},
		{`19`, `"19"`, `"api" cannot be a JSON string`},
		{`"api":19,`, ``, `"api" must be a level`},
		{`"api":19`, `"api":25`, `"filter" of API 25, not "dexopt"`},
		{`dexopt`, `speed; reboot`, `"filter" of API 19`},
		{`"steps"`, `"stops"`, `"steps" must have`},
		{`prepend=`, `insert=`, `"insert=patch.jar" is not a step`},
		{`patch.jar`, `../a15-loader-setups/patch.jar`, "is not a step"},
		{`app.Probes.p1`, `p1`, "is not a step"},
		{`patch.jar`, `other.jar`, "other.jar: file does not exist"},
		{`]}`, `],"wrong":[1]}`, "names line 1, but the steps print 1 lines"},
		{`]}`, `],"died":3}`, `"died" is 3`},
	} {
		dir := copyProgram(t, "a14-app-image", goodRun+"\n\n"+strings.Replace(goodRun, c.old, c.new, 1))
		_, err := Load(dir)
		if err == nil || !strings.Contains(err.Error(), filepath.Join(dir, RunsFile)+":3: ") ||
			!strings.Contains(err.Error(), c.expected) {
			t.Errorf("with %s: actual %v, expected line 3 and %s", c.new, err, c.expected)
		}
	}
}

func TestErrorsNameInvalidDirectories(t *testing.T) {
	noRuns := copyProgram(t, "a14-app-image", "\n")
	badAPK := copyProgram(t, "a14-app-image", goodRun)
	writeFile(t, filepath.Join(badAPK, BaseFile), "text")
	halfCopied := copyProgram(t, "a14-app-image", goodRun)
	if err := os.Remove(filepath.Join(halfCopied, RunsFile)); err != nil {
		t.Fatal(err)
	}
	for dir, expected := range map[string]string{
		t.TempDir():              "in the directory or its subdirectories",
		noRuns:                   "there are no runs",
		badAPK:                   filepath.Join(badAPK, BaseFile),
		filepath.Dir(halfCopied): filepath.Join(halfCopied, RunsFile),
	} {
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %s", err, expected)
		}
	}
}

func TestWindowsTextReadsTheSame(t *testing.T) {
	clean := testutil.Must(Load(copyProgram(t, "a14-app-image", goodRun+"\n"+goodRun)))[0]
	saved := testutil.Must(Load(copyProgram(t, "a14-app-image", "\ufeff"+goodRun+"\r\n\r\n"+goodRun+"\r\n")))[0]
	if len(saved.Runs) != 2 || saved.Runs[1].Index != 1 || !reflect.DeepEqual(saved.Runs[0].Script, clean.Runs[0].Script) {
		t.Errorf("actual %v", saved.Runs)
	}
}

func FuzzParseRun(f *testing.F) {
	f.Add([]byte(goodRun))
	f.Fuzz(func(t *testing.T, line []byte) {
		run, err := parseRun(line)
		if err != nil {
			return
		}
		for _, step := range run.Steps {
			for _, name := range step.ListFiles() {
				if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\:`) {
					t.Errorf("%q leaves the program's directory", name)
				}
			}
		}
	})
}
