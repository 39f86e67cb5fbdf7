//go:build unix

package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sync/errgroup"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/schemes"
)

// newScriptScheme returns a directory whose hooks are shell scripts. They get the output directory as $1, and
// $SEEN, a directory in which the test finds what they leave.
func newScriptScheme(t *testing.T, base, patch, more string, files map[string][]byte) (dir, seen string) {
	t.Helper()
	seen = t.TempDir()
	t.Setenv("SEEN", seen)
	text := minimal + "hooks:\n  env: SEEN\n  patch: [sh, patch.sh, '${out}', '${keep}']\n"
	if base != "" {
		text += "  base: [sh, base.sh, '${out}', '${keep}']\n"
	}
	dir = newSchemeDirectory(t, text+more, files)
	testutil.Check(t, writeFiles(dir, map[string][]byte{"base.sh": []byte(base), "patch.sh": []byte(patch)}))
	return dir, seen
}

const (
	anyPatch = `echo patch > "$1/p.bin"`
	noChange = `echo {} > "$1/answer.json"`
)

func TestPatchHookGetsItsInputs(t *testing.T) {
	dir, seen := newScriptScheme(t, `echo map > "$2/methods"; `+noChange,
		`cat > "$SEEN/request"; cp -R .. "$SEEN/all"; cp "$2/methods" "$1/p.bin"`, "", nil)
	built := mustBuild(t, loadScheme(t, dir), "platform/obfuscated")
	if patch := built.patch; string(patch.Data) != "map\n" || patch.Extension != ".bin" || patch.Hot {
		t.Errorf("patch: %+v", patch)
	}
	var r hookRequest
	testutil.Check(t, json.Unmarshal(testutil.Must(os.ReadFile(filepath.Join(seen, "request"))), &r))
	root := filepath.Dir(r.Out)
	read := func(name string) []byte {
		return testutil.Must(os.ReadFile(filepath.Join(seen, "all", testutil.Must(filepath.Rel(root, name)))))
	}
	if !bytes.Equal(read(r.Base.APK), built.fix.BaseAPK) ||
		readClasses(read(r.Fixed.APK)).FindClass("Lcom/example/ExampleShim;") == nil {
		t.Error("the APKs are not the prepared base and the fixed app with the shim")
	}
	if own := testutil.Must(dex.Read(read(r.Fixed.Dex[0]))); len(own) == 0 || slices.ContainsFunc(own, isProbe) {
		t.Errorf("the fixed dex holds %v", own.ListNames())
	}
	if !bytes.Equal(read(r.Fixed.Sources+"/Price.java"), built.fix.Fixed.Sources["Price.java"]) ||
		!bytes.Contains(read(r.Base.Mapping), []byte("app.Price ->")) {
		t.Error("the sources or the mapping are wrong")
	}
	if m := r.Changed.Methods; len(m) != 2 || m[0].Change != "changed" ||
		!bytes.Contains(read(r.Base.Mapping), []byte("-> "+m[0].Class+":")) {
		t.Errorf("changed methods: %+v", m)
	}
	store := keystore.New()
	testutil.Check(t, store.Load(bytes.NewReader(read(r.Keystore.Path)), []byte(r.Keystore.Password)))
	if entry := testutil.Must(store.GetPrivateKeyEntry(r.Keystore.Alias,
		[]byte(r.Keystore.Password))); !bytes.Equal(entry.CertificateChain[0].Content, apk.LoadTestKey().Certificate.Raw) {
		t.Error("the keystore does not hold the app's key")
	}
	if _, err := os.Stat(root); err == nil {
		t.Errorf("%s was left behind", root)
	}
}

func TestPatchHookResponses(t *testing.T) {
	for script, expected := range map[string]any{
		`echo '{"unsupported": "new field"}' > "$1/answer.json"`: schemes.Patch{Unsupported: "new field"},
		anyPatch + `; echo '{"effect": "hot"}' > "$1/answer.json"`: schemes.Patch{Extension: ".bin",
			Data: []byte("patch\n"), Hot: true},
		anyPatch + `; echo a > "$1/log"`:                                      "name the patch in answer.json",
		anyPatch + `; echo '{"hot": true}' > "$1/answer.json"`:                `unknown field "hot"`,
		anyPatch + `; echo '{"effect": "warm"}' > "$1/answer.json"`:           "neither hot nor cold",
		`echo '{"patch": "p", "unsupported": "no"}' > "$1/answer.json"`:       "both patch and unsupported",
		`: > "$1/answer.json"`:                                                "answer.json is empty",
		`: > "$1/p.bin"`:                                                      "is empty",
		`echo all is well`:                                                    "its output:\nall is well",
		anyPatch + `; echo out; echo trouble >&2; exit 3`:                     "exit status 3; its output:\nout\ntrouble",
		`i=0; while [ $i -lt 9999 ]; do echo $i; i=$((i+1)); done; exit 1; #`: "\n9998",
	} {
		dir, _ := newScriptScheme(t, "", script, "", nil)
		built, err := buildCase(t, loadScheme(t, dir), baselineCase)
		if message, fails := expected.(string); fails {
			expectError(t, err, "the patch hook", message)
			if err != nil && len(err.Error()) > 16<<10 {
				t.Errorf("%s: an error of %d bytes", script, len(err.Error()))
			}
		} else if err != nil || fmt.Sprint(built.patch) != fmt.Sprint(expected) {
			t.Errorf("%s: actual %+v, %v", script, built.patch, err)
		}
	}
}

func waitForProcessExit(t *testing.T, pidFile string) {
	t.Helper()
	pid := testutil.Must(strconv.Atoi(strings.TrimSpace(string(testutil.Must(os.ReadFile(pidFile))))))
	p := process.Process{Pid: int32(pid)}
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if status, err := p.Status(); err != nil || slices.Contains(status, process.Zombie) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the process in %s is still there", pidFile)
		}
	}
}

func TestTimedOutHookIsKilledWithItsChildren(t *testing.T) {
	// With job control, or setsid where there is one, a child leaves the hook's process group.
	dir, seen := newScriptScheme(t, "", `sleep 60 & echo $! > "$SEEN/child"
		if command -v setsid; then setsid sleep 60 & else set -m; sleep 60 & fi; echo $! > "$SEEN/apart"
		echo stuck here; wait`, "deadlines: {hook: 3s}", nil)
	s := loadScheme(t, dir)
	s.hooks.timeoutCount.Store(maxTimeouts - 1)
	_, err := buildCase(t, s, baselineCase)
	expectError(t, err, "timed out after 3s", "stuck here")
	waitForProcessExit(t, filepath.Join(seen, "child"))
	waitForProcessExit(t, filepath.Join(seen, "apart"))
	_, err = buildCase(t, s, baselineCase)
	expectError(t, err, "was not run")
}

func TestAHookLeavesNoChildBehind(t *testing.T) {
	dir, seen := newScriptScheme(t, "", anyPatch+`; sleep 60 & echo $! > "$SEEN/child"`, "", nil)
	mustBuild(t, loadScheme(t, dir), baselineCase)
	waitForProcessExit(t, filepath.Join(seen, "child"))
}

func TestBaseHookFindsNoFix(t *testing.T) {
	dir, seen := newScriptScheme(t, `{ cat; env; find .. "$HOME" "$TMPDIR"; } >> "$SEEN/base"; `+noChange,
		anyPatch+`; touch leaked "$HOME/leaked" "$TMPDIR/leaked" "$2/leaked"`, "", nil)
	t.Setenv("PATCHPROOF_SECRET", "set")
	s := loadScheme(t, dir)
	mustBuild(t, s, baselineCase)
	mustBuild(t, s, "preverify/cast")
	view := string(testutil.Must(os.ReadFile(filepath.Join(seen, "base"))))
	if strings.Count(view, `"hook": "base"`) != 2 || !strings.Contains(view, "base/sources/Price.java") {
		t.Fatalf("the base hook saw too little:\n%s", view)
	}
	for _, secret := range []string{"fixed", "leaked", "PATCHPROOF", dir, os.Getenv("PATCHPROOF_HOME"),
		testutil.Must(os.Getwd())} {
		if strings.Contains(view, secret) {
			t.Errorf("the base hook saw %q in:\n%s", secret, view)
		}
	}
}

func TestLaterRunRepeatsOnlyOneCallOfBaseHook(t *testing.T) {
	dir, seen := newScriptScheme(t, `echo >> "$SEEN/calls"; echo map > "$2/m"; `+noChange, `cp "$2/m" "$1/p.bin"`, "", nil)
	expectCalls := func(expected int) {
		t.Helper()
		s := loadScheme(t, dir)
		var trials errgroup.Group
		for _, id := range []string{baselineCase, baselineCase, "preverify/cast", "layout/field-added"} {
			trials.Go(func() error { _, err := buildCase(t, s, id); return err })
		}
		if err := trials.Wait(); err != nil {
			t.Fatal(err)
		} else if actual := len(testutil.Must(os.ReadFile(filepath.Join(seen, "calls")))); actual != expected {
			t.Errorf("%d calls of the base hook, expected %d", actual, expected)
		}
	}
	expectCalls(3)
	expectCalls(3 + 1)
	before := loadScheme(t, dir)
	testutil.Check(t, writeFiles(dir, map[string][]byte{"base.sh": append(testutil.Must(os.ReadFile(filepath.Join(dir,
		"base.sh"))), "\n# edited"...)}))
	expectCalls(3 + 1 + 3)
	_, err := buildCase(t, before, baselineCase)
	expectError(t, err, "base.sh has changed since the run began")
}

func TestProbeIsRestored(t *testing.T) {
	unmodified := mustBuild(t, loadScheme(t, newSchemeDirectory(t, minimal+packHook, nil)), baselineCase).fix.BaseAPK
	classes := readClasses(unmodified).Remove(func(class *dex.Class) bool {
		return class.Name == "Lpatchproof/probe/Report;"
	})
	for _, class := range classes {
		class.AddField("redirect", "I", dex.AccStatic)
	}
	instrumented := testutil.Must(dex.Write(classes))
	unsigned := testutil.Must(testutil.Must(apk.Open(unmodified)).Repack(nil, apk.NewDexEntries(instrumented), nil))
	for _, script := range []string{`cp made.apk "$1"`,
		`cp made.dex "$1"; echo '{"dex": ["made.dex"]}' > "$1/answer.json"`} {
		dir, _ := newScriptScheme(t, script, anyPatch, "  uses: [made.apk, made.dex]",
			map[string][]byte{"made.apk": unsigned, "made.dex": instrumented})
		base := mustBuild(t, loadScheme(t, dir), baselineCase).fix.BaseAPK
		if altered := dex.FindChangedClasses(readClasses(base),
			testutil.Must(dex.Read(fixtures.ProbeDex()))); len(altered) > 0 {
			t.Errorf("%s: %v are not the probe's", script, altered.ListNames())
		}
		if _, err := testutil.Must(apk.Open(base)).Verify(19); err != nil ||
			readClasses(base).FindClass("Lapp/Cart;").FindField("redirect") == nil {
			t.Errorf("%s: the app lacks the hook's work, or its signature: %v", script, err)
		}
	}
}
