//go:build unix

package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestBaseHookRunsAgainWhenItsToolChanges(t *testing.T) {
	onPath, elsewhere := filepath.Join(t.TempDir(), "acme-tool"), filepath.Join(t.TempDir(), "acme-tool")
	t.Setenv("PATH", filepath.Dir(onPath)+string(os.PathListSeparator)+os.Getenv("PATH"))
	for command, tool := range map[string]string{"acme-tool": onPath, elsewhere: elsewhere} {
		dir, _ := newScriptScheme(t, command+" && "+noChange, anyPatch, "", nil)
		testutil.Check(t, os.WriteFile(tool, []byte("#!/bin/sh\n"), 0o755))
		mustBuild(t, loadScheme(t, dir), baselineCase)
		testutil.Check(t, os.WriteFile(tool, []byte("#!/bin/sh\nexit 7\n"), 0o755))
		_, err := buildCase(t, loadScheme(t, dir), baselineCase)
		expectError(t, err, "the base hook", "exit status 7")
	}
}

func TestBaseHookRunsAgainWhenUndeclaredInputChanges(t *testing.T) {
	dir, seen := newScriptScheme(t, `. "$SEEN/library" && echo "$value" > "$2/m" && `+noChange, `cp "$2/m" "$1/p.bin"`,
		"", nil)
	// The second run has only one of the cases, so the third finds an entry of each earlier run.
	for i, ids := range [][]string{{baselineCase, "preverify/cast"}, {baselineCase}, {baselineCase, "preverify/cast"}} {
		expected := []string{"old\n", "new\n", "new\n"}[i]
		testutil.Check(t, writeFiles(seen, map[string][]byte{"library": []byte("value=" + expected)}))
		s := loadScheme(t, dir)
		for _, id := range ids {
			if actual := string(mustBuild(t, s, id).patch.Data); actual != expected {
				t.Errorf("run %d, %s: the base hook's result is %q, expected %q", i+1, id, actual, expected)
			}
		}
	}
	testutil.Check(t, writeFiles(seen, map[string][]byte{"library": []byte("exit 7")}))
	_, err := buildCase(t, loadScheme(t, dir), baselineCase)
	expectError(t, err, "the base hook", "exit status 7")
}

func TestEvictionLeavesForeignFiles(t *testing.T) {
	dir, sum := t.TempDir(), strings.Repeat("a", sumSize)
	entry, foreign := strings.Repeat("b", sumSize), strings.Repeat("c", sumSize)
	testutil.Check(t, writeFiles(dir, map[string][]byte{
		entry: []byte(sum + "value"), foreign: []byte("named like an entry"), "notes.txt": []byte(sum),
	}))
	evictEntries(dir, 0)
	if left := testutil.Must(os.ReadDir(dir)); len(left) != 2 || left[0].Name() != foreign {
		t.Errorf("the files are %v, expected %s and notes.txt", left, foreign)
	}
}
