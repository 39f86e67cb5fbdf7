package devices

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/patchproof/patchproof/internal/testutil"
)

// newSessionDevice returns a device whose install-write and install-commit print writeOutput and commitOutput.
func newSessionDevice(writeOutput, commitOutput string) *fakeDevice {
	f := newFakeDevice(28)
	delete(f.responses, "pm install")
	return f.setResponses("pm install-create", "Success: created install session [42]\n").
		setResponses("pm install-write", writeOutput).setResponses("pm install-commit", commitOutput)
}

const streamedOutput = "Success: streamed 1 bytes\n"

func TestSplitsAreInstalledInOneSession(t *testing.T) {
	f := newSessionDevice(streamedOutput, "Success\n")
	app := f.openApp(t)
	for _, flag := range []string{"-R", "-r"} {
		testutil.Check(t, app.Install(t.Context(), []byte("b"), []byte("s")))
		expected := []string{
			"pm install-create " + flag, "pm install-write 42 base.apk " + app.Path("base.apk"),
			"pm install-write 42 split1.apk " + app.Path("split1.apk"), "pm install-commit 42",
		}
		if diff := cmp.Diff(expected, f.drainCommands()[:len(expected)]); diff != "" {
			t.Error(diff)
		}
	}
}

func TestFailedWriteAbandonsTheSession(t *testing.T) {
	f := newSessionDevice("Error: failed to write; ENOSPC\n", "Success\n")
	err := f.openApp(t).Install(t.Context(), nil, nil)
	commands := f.drainCommands()
	if err == nil || !strings.Contains(err.Error(), "ENOSPC") || commands[len(commands)-1] != "pm install-abandon 42" {
		t.Errorf("error %v after %q", err, commands)
	}
}

func TestRejectedCommitIsAnInstallError(t *testing.T) {
	f := newSessionDevice(streamedOutput, "Failure [INSTALL_FAILED_INVALID_APK: signatures are inconsistent]\n")
	if err := f.openApp(t).Install(t.Context(), nil, nil); !errors.As(err, new(*InstallError)) {
		t.Errorf("expected an InstallError, got %v", err)
	}
}
