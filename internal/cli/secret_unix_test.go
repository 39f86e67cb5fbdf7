//go:build unix

package cli

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestResultsContainNoSecretOrHostPath(t *testing.T) {
	library := filepath.Join(t.TempDir(), "sdk.txt")
	scheme := writeScheme(t, "claims: {api: 19-, changes: method-body}\napp: {files: {assets/sdk.txt: "+library+"}}\n"+
		"hooks: {env: TOKEN, patch: [sh, fail.sh, '--password=argument-secret', '${out}']}\n")
	t.Setenv("TOKEN", "variable-secret")
	script := `echo "login $TOKEN ${1#*=} failed in $2"; exit 1`
	testutil.Check(t, os.WriteFile(filepath.Join(scheme, "fail.sh"), []byte(script), 0o644),
		os.WriteFile(library, []byte("sdk"), 0o644))
	out := t.TempDir()
	assertExitStatus(t, 2, splitArguments("run --device builtin:19 --case loading/by-name --scheme", scheme, "--out", out),
		"login ${TOKEN} [argument] failed in $HOOK_DIR/out")
	assertNoFileContains(t, out, "variable-secret", "argument-secret", filepath.Dir(scheme))
}

func TestEncodedSecretsAndToolPathsAreNotStored(t *testing.T) {
	const secret = "p@ss/word+123"
	tool := testutil.Must(filepath.Abs("secret_unix_test.go"))
	encodings := []string{
		url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte("user:" + secret)),
		hex.EncodeToString([]byte(secret)),
	}
	t.Setenv("TOKEN", secret)
	t.Setenv("HOME", t.TempDir())
	t.Chdir(t.TempDir())
	for script, expectedStatus := range map[string]int{
		"echo " + strings.Join(encodings, " ") + " " + tool + `; printf 'p@ss/\033[1mword+123'; exit 1`: 2,
		`echo "{\"unsupported\": \"$TOKEN ` + tool + `\"}" > "$1/answer.json"`:                          1,
	} {
		scheme, out := writeScriptScheme(t, "env: TOKEN, patch", script), t.TempDir()
		assertExitStatus(t, expectedStatus, splitArguments(runBaseline, scheme, "--out", out), "${TOKEN} ")
		assertNoFileContains(t, out, append(encodings, "word+123", filepath.Dir(tool))...)
	}
}

func TestSecretInPatchIsReported(t *testing.T) {
	t.Setenv("TOKEN", "variable-secret")
	scheme := writeScriptScheme(t, "env: TOKEN, patch", `echo "$TOKEN" > "$1/patch.jar"`)
	assertExitStatus(t, 1, splitArguments(runBaseline, scheme, "--out", t.TempDir()), "wrote the value of TOKEN")
}
