//go:build unix

package fsutil

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRemoveHostDirectories(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"work", "opt/alice"} {
		if err := os.MkdirAll(filepath.Join(root, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(root + "/work")
	t.Setenv("HOME", root+"/home")
	t.Setenv("TMPDIR", root+"/temp")
	t.Setenv("PATCHPROOF_HOME", root+"/home/cache")
	for text, expected := range map[string]string{
		"open " + root + "/work/sdk.jar: denied":                                 "open ./sdk.jar: denied",
		root + "/home/cache/builds, " + root + "/home/a":                         "$PATCHPROOF_HOME/builds, ~/a",
		"-cp " + root + "/opt/alice/a.jar:" + root + "/opt/alice/missing/b.jar.": "-cp PATH/TO/a.jar:PATH/TO/b.jar.",
		"at file://" + root + "/opt/alice/tool.js:3":                             "at file://PATH/TO/tool.js:3",
		"push /data/no-such-directory/p.jar; no /dev/null; inlining/constant":    "",
		"$HOOK_DIR/usr/bin/x ${SDK}/usr/bin/x https://example.com/usr/bin/x":     "",
	} {
		if expected == "" {
			expected = text
		}
		if actual := RemoveHostDirectories(text); actual != expected {
			t.Errorf("%q became %q, expected %q", text, actual, expected)
		}
	}
	for path, expected := range map[string]string{
		root + "/work/a/b": "./a/b", root + "/opt/alice/sdk": "PATH/TO/sdk", "../sdk": "../sdk", "": "",
	} {
		if actual := RemoveHostDirectory(path); actual != expected {
			t.Errorf("%q became %q, expected %q", path, actual, expected)
		}
	}
}
