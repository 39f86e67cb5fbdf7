package emulator

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func expectError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("actual %v, expected an error with %q", err, text)
		}
	}
}

// disableEngine points DOCKER_HOST at a socket that does not exist.
func disableEngine(t *testing.T) {
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(t.TempDir(), "absent.sock"))
}

func TestCatalog(t *testing.T) {
	sha1 := regexp.MustCompile(`^[0-9a-f]{40}$`)
	_, err := findImageSpec("20") // only for watches
	expectError(t, err, "no emulator for API 20")
	pathParts := strings.NewReplacer(".0_", "_", "ps16k-37.2_", "37.2-16k_")
	for _, version := range Versions() {
		l := testutil.Must(findImageSpec(version))
		expected := "sys-img/" + strings.Replace(l.tag, "default", "android", 1) + "/" + l.abi + "-" + version + "_"
		if !strings.HasPrefix(pathParts.Replace(l.system.path), expected) {
			t.Errorf("%s should start with %s", l.system.path, expected)
		}
		if !sha1.MatchString(l.system.sha1) || !sha1.MatchString(l.emulator.sha1) || l.memory<<20 >= memoryPerEmulator ||
			ParseLevel(version) != l.api {
			t.Errorf("%s: %+v", version, l)
		}
	}
	for _, name := range []string{"my-image:37", "37-custom"} {
		if api := ParseLevel(name); api != 0 {
			t.Errorf("%s has the level %d, expected 0", name, api)
		}
	}
}

func TestCapacity(t *testing.T) {
	for _, c := range []struct{ cores, gib, expected int }{{1, 1, 1}, {4, 15, 2}, {64, 13, 3}} {
		if actual := computeCapacity(c.cores, uint64(c.gib)<<30); actual != c.expected {
			t.Errorf("%+v: actual %d", c, actual)
		}
	}
}

func TestNeitherDockerNorKVM(t *testing.T) {
	disableEngine(t)
	t.Setenv("PATCHPROOF_KVM", filepath.Join(t.TempDir(), "kvm"))
	_, err := Start(t.Context(), "19")
	expectError(t, err, "emulator:19", "no Docker engine answers", "Install Docker", "KVM", "adb:")
}

func TestBuildRequiresLicenseAcceptance(t *testing.T) {
	disableEngine(t)
	_, err := Build(t.Context(), "28", BuildOptions{})
	expectError(t, err, previewLicense, "--accept-license")
	if !errors.Is(err, ErrLicense) {
		t.Errorf("actual %v", err)
	}
}

// TestImportLeavesEnvironmentUnchanged runs this binary with a known environment, which it prints after init.
func TestImportLeavesEnvironmentUnchanged(t *testing.T) {
	const variable = "PRINT_ENVIRONMENT"
	if os.Getenv(variable) != "" {
		fmt.Println(initialEnvironment)
		return
	}
	child := exec.Command(testutil.Must(os.Executable()), "-test.run=^"+t.Name()+"$")
	child.Env = []string{variable + "=1"}
	expected := fmt.Sprintln(child.Environ())
	if actual := string(testutil.Must(child.Output())); !strings.HasPrefix(actual, expected) {
		t.Errorf("actual environment %q, expected %q", actual, expected)
	}
}

// initialEnvironment is read after every imported package has been initialized.
var initialEnvironment = os.Environ()

// The recipe covers every field of a level. If it changes, the images that users have built become outdated.
func TestRecipeInputsAreStable(t *testing.T) {
	const expected = "{28 default x86_64 2048 android-sdk-preview-license " +
		"{{emulator-linux_x64-13402964.zip 0f7336a0477654cfbe5593f1888d9c2b1bdf30e0} " + commonFlags + " -no-metrics} " +
		"{sys-img/android/x86_64-28_r04.zip d47a85c8f4e9fd57df97814ad8884eeb0f3a0ef0}}"
	if actual := fmt.Sprint(testutil.Must(findImageSpec("28")).imageInputs); actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}
