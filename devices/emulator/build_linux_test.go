package emulator

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/moby/moby/client"

	"github.com/patchproof/patchproof/internal/testutil"
)

// installStubArchives replaces the archives of API 19 with stubs whose system image has the level api.
func (r dockerFixture) installStubArchives(api string) BuildOptions {
	script, err := os.ReadFile("testdata/emulator.sh")
	testutil.Check(r.T, err)
	program, err := os.ReadFile(filepath.Join(programDir, "patchproof"))
	testutil.Check(r.T, err)
	emulator := buildZip(r.T,
		zipEntry{"emulator/emulator", 0o755, script},
		zipEntry{"emulator/patchproof", 0o755, program},
		zipEntry{"emulator/lib64/libc++.so", os.ModeSymlink | 0o777, []byte("libc++.so.1")})
	system := buildZip(r.T,
		zipEntry{"x86/system.img", 0o644, nil},
		zipEntry{"x86/data/misc/", os.ModeDir | 0o755, nil},
		zipEntry{"x86/source.properties", 0o644,
			[]byte("AndroidVersion.ApiLevel=" + api + "\nSystemImage.Abi=x86\nSystemImage.TagId=google_apis\n")})

	original := slices.Clone(catalog)
	l := &catalog[0]
	l.emulator.archive, l.system = newArchive(l.emulator.path, emulator), newArchive(l.system.path, system)
	files := map[string][]byte{"/" + l.emulator.path: emulator, "/" + l.system.path: system}
	r.Cleanup(func() {
		catalog = original
		_, _ = r.engine.ImageRemove(context.Background(), l.formatImageName(), client.ImageRemoveOptions{})
	})
	url := startMirror(r.T, func(w http.ResponseWriter, request *http.Request) {
		serveBytes(w, request, files[request.URL.Path])
	})
	return BuildOptions{AcceptLicense: true, Mirror: url, Base: r.base}
}

func (r dockerFixture) expectState(expected string) {
	r.Helper()
	images, err := ListImages(r.Context())
	testutil.Check(r.T, err)
	if images[0].State != expected {
		r.Errorf("actual %+v, expected it %s", images[0], expected)
	}
}

func TestATrialPassesThroughTheRealEntrypoint(t *testing.T) {
	r := newDockerFixture(t)
	_, err := Build(t.Context(), "19", r.installStubArchives("19"))
	testutil.Check(t, err)
	r.expectState(Built)
	r.expectPass(r.newTrialCommand("19"))
	// The command has the genuine catalog, which this image does not match.
	r.expectExit(r.newCommand("image", "list"), 0, Outdated)

	r.expectExit(r.newCommand("image", "remove", "19"), 0)
	r.expectState(Missing)
	if left, _ := filepath.Glob(filepath.Join(os.Getenv("PATCHPROOF_HOME"), "downloads", "*.zip")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAnImageOfAnotherLevelIsNotReady(t *testing.T) {
	r := newDockerFixture(t)
	_, err := Build(t.Context(), "19", r.installStubArchives("22"))
	testutil.Check(t, err)
	_, err = Start(t.Context(), "19")
	expectError(t, err, `level "22", not 19`)
}

func TestInvalidFlagStopsContainer(t *testing.T) {
	r := newDockerFixture(t)
	options := r.installStubArchives("19")
	catalog[0].emulator.flags += " -no-metrics"
	_, err := Build(t.Context(), "19", options)
	testutil.Check(t, err)
	_, err = Start(t.Context(), "19")
	expectError(t, err, "status 1", "invalid command-line parameter: -no-metrics")
}

func TestARebuildReplacesAnOutdatedImage(t *testing.T) {
	r := newDockerFixture(t)
	options := r.installStubArchives("19")
	_, err := Build(t.Context(), "19", options)
	testutil.Check(t, err)
	catalog[0].memory++
	old, err := catalog[0].inspectImage(t.Context(), r.engine)
	testutil.Check(t, err)
	_, err = Build(t.Context(), "19", options)
	testutil.Check(t, err)
	r.expectState(Built)
	if _, err := r.engine.ImageInspect(t.Context(), old.id); old.State != Outdated || err == nil {
		t.Errorf("%+v is still there", old)
	}
}

func TestAWrongChecksumStopsTheBuild(t *testing.T) {
	r := newDockerFixture(t)
	options := r.installStubArchives("19")
	r.expectExit(r.newCommand("image", "build", "19", "--accept-license", "--mirror", options.Mirror, "--base", r.base),
		2, "wrong checksum", oldBuild.sha1)
	r.expectState(Missing)
}
