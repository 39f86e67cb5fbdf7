package cli

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

// isolatedUser has the built binary, an empty directory outside the checkout, and nothing on the PATH.
type isolatedUser struct {
	t           *testing.T
	binary, dir string
}

func (u isolatedUser) runCommand(status int, stdin []byte, args ...string) string {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), u.binary, args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = u.dir, bytes.NewReader(stdin), &stderr
	cmd.Env = append(os.Environ(), "PATH=", "ANDROID_JAR=", "ANDROID_HOME=",
		"PATCHPROOF_HOME="+filepath.Join(u.dir, "home"))
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		u.t.Fatalf("%q: %v, expected status %d:\n%s%s", args, err, status, out, &stderr)
	}
	return string(out)
}

func (u isolatedUser) editManifest(from, to string) {
	u.t.Helper()
	name := filepath.Join(u.dir, "my-scheme", "scheme.yaml")
	text, err := os.ReadFile(name)
	if err = errors.Join(err, os.WriteFile(name, bytes.Replace(text, []byte(from), []byte(to), 1), 0o644)); err != nil {
		u.t.Fatal(err)
	}
}

// guideCommand is a command of the guide with the status that it promises.
var guideCommand = regexp.MustCompile(`(?m)^    patchproof (.*?) +# exits (\d)`)

func TestVendorGuideCommandsWork(t *testing.T) {
	u := isolatedUser{t, testutil.BuildCommand(t), t.TempDir()}
	guide, err := os.ReadFile(testutil.RepositoryPath("docs/vendors.md"))
	if err != nil {
		t.Fatal(err)
	}
	var printed string
	for _, command := range guideCommand.FindAllStringSubmatch(string(guide), -1) {
		printed += u.runCommand(int(command[2][0]-'0'), nil, strings.Fields(command[1])...)
	}
	for _, text := range []string{"layout  ok", "stale", "scheme reported yes", "partial at best"} {
		if !strings.Contains(printed, text) {
			t.Fatalf("the guide's commands did not print %q:\n%s", text, printed)
		}
	}

	// The guide's edit of the hook, and its way for a tool that is run by hand.
	trial := splitArguments("run --scheme my-scheme --device builtin:19 --case preverify/new-instance")
	u.runCommand(0, nil, trial...)
	u.editManifest("scheme, pack]", "scheme, pack, --changed]")
	if out := u.runCommand(1, nil, trial...); !strings.Contains(out, "pre-verified") {
		t.Errorf("a patch of only the changed class:\n%s", out)
	}
	u.editManifest("hooks:\n  patch: [patchproof, scheme, pack, --changed]", "exported: by-hand")
	u.runCommand(2, nil, splitArguments("scheme export --scheme my-scheme")...)
	out := strings.TrimSpace(u.runCommand(0, nil,
		splitArguments("scheme export --scheme my-scheme --api 19 --case preverify/new-instance")...))
	u.runCommand(2, nil, trial...)
	request, err := os.ReadFile(filepath.Join(u.dir, out, "..", "request.json"))
	if err != nil {
		t.Fatal(err)
	}
	u.runCommand(0, request, "scheme", "pack")
	u.runCommand(0, nil, trial...)
}
