package emulator

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	"github.com/moby/moby/client/pkg/jsonmessage"

	"github.com/patchproof/patchproof/devices/emulator/internal/docker"
	"github.com/patchproof/patchproof/internal/testutil"
)

var programDir string

func TestMain(m *testing.M) {
	defer func() { os.RemoveAll(programDir) }()
	m.Run()
}

// buildPrograms builds patchproof and the relay, to run inside and outside containers.
var buildPrograms = sync.OnceValue(func() (err error) {
	if programDir, err = os.MkdirTemp("", "patchproof-test"); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", programDir, "../../cmd/patchproof", "./testdata/relay")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
})

// dockerFixture is a test's connection to the engine that .ci/docker provides.
type dockerFixture struct {
	*testing.T
	engine *client.Client
	base   string
}

func newDockerFixture(t *testing.T) dockerFixture {
	base := os.Getenv("PATCHPROOF_TEST_BASE")
	if base == "" || os.Getenv("DOCKER_HOST") == "" {
		t.Skip("needs a Docker engine of its own: run it under .ci/docker")
	}
	t.Setenv("PATCHPROOF_KVM", os.DevNull)
	t.Setenv("PATCHPROOF_HOME", t.TempDir())
	testutil.Check(t, buildPrograms())
	engine, err := docker.Connect(t.Context())
	testutil.Check(t, err)
	r := dockerFixture{t, engine, base}
	t.Cleanup(func() {
		if left := r.listContainers(); len(left) > 0 {
			t.Errorf("left behind: %v", left[0].Names)
		}
		engine.Close()
	})
	return r
}

func (r dockerFixture) listContainers() []container.Summary {
	list, err := r.engine.ContainerList(context.Background(),
		client.ContainerListOptions{All: true, Filters: client.Filters{}.Add("label", docker.Label)})
	testutil.Check(r.T, err)
	return list.Items
}

func (r dockerFixture) waitUntil(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("still waiting for " + what)
		}
	}
}

func (r dockerFixture) waitForContainer() container.Summary {
	var list []container.Summary
	r.waitUntil("a container", func() bool {
		list = r.listContainers()
		return len(list) > 0 && list[0].State == container.StateRunning
	})
	return list[0]
}

// serveAPI19 is a command that serves adb on the container's loopback.
var serveAPI19 = []string{"/patchproof", "device", "serve", "builtin:19", "--listen", "127.0.0.1:5557"}

// buildDeviceImage builds an image that serves adb through the relay, with its flags.
func (r dockerFixture) buildDeviceImage(flags ...string) string {
	return r.buildImage(r.base, append(append([]string{"/relay"}, flags...), serveAPI19...)...)
}

var imageCount int

// buildImage builds an image of base and the two programs.
func (r dockerFixture) buildImage(base string, entrypoint ...string) string {
	command, _ := json.Marshal(entrypoint)
	text := fmt.Sprintf("FROM %s\nCOPY patchproof relay /\nEXPOSE 5555\nENTRYPOINT %s\n", base, command)
	testutil.Check(r.T, os.WriteFile(filepath.Join(programDir, "Dockerfile"), []byte(text), 0o644))
	var files bytes.Buffer
	w := tar.NewWriter(&files)
	testutil.Check(r.T, w.AddFS(os.DirFS(programDir)))
	testutil.Check(r.T, w.Close())

	imageCount++
	name := fmt.Sprint("patchproof-test:", imageCount)
	result, err := r.engine.ImageBuild(r.Context(), &files,
		client.ImageBuildOptions{Tags: []string{name}, ForceRemove: true})
	testutil.Check(r.T, err)
	defer result.Body.Close()
	testutil.Check(r.T, jsonmessage.DisplayStream(result.Body, io.Discard))
	return name
}

// A cliProcess is patchproof, started as a user would.
type cliProcess struct {
	*exec.Cmd
	output strings.Builder
	out    string
}

func (r dockerFixture) newCommand(args ...string) *cliProcess {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Minute)
	r.Cleanup(cancel)
	p := &cliProcess{Cmd: exec.CommandContext(ctx, filepath.Join(programDir, "patchproof"), args...)}
	p.Stdout, p.Stderr = &p.output, &p.output
	return p
}

// newTrialCommand runs one trial that passes on a working device.
func (r dockerFixture) newTrialCommand(image string) *cliProcess {
	out := r.TempDir()
	p := r.newCommand("run", "--device", formatSpec(image), "--scheme", "hack-class", "--case", "preverify/new-instance",
		"--out", out)
	p.out = out
	return p
}

// expectExit starts p if need be, and checks how it ends.
func (r dockerFixture) expectExit(p *cliProcess, status int, texts ...string) {
	r.Helper()
	if p.Process == nil {
		testutil.Check(r.T, p.Start())
	}
	_ = p.Wait()
	if actual := p.ProcessState.ExitCode(); actual != status {
		r.Fatalf("%v: status %d, expected %d\n%s", p.Args[1:], actual, status, &p.output)
	}
	for _, text := range texts {
		if !strings.Contains(p.output.String(), text) {
			r.Errorf("%v: %q is not in:\n%s", p.Args[1:], text, &p.output)
		}
	}
}

// expectPass checks the end of a trial, and returns its results file.
func (r dockerFixture) expectPass(p *cliProcess) string {
	r.Helper()
	r.expectExit(p, 0)
	text, err := os.ReadFile(filepath.Join(p.out, "results.json"))
	testutil.Check(r.T, err)
	var results struct {
		Trials []struct{ Outcome, Verdict string }
	}
	testutil.Check(r.T, json.Unmarshal(text, &results))
	if len(results.Trials) != 1 || results.Trials[0].Outcome != "fixed" || results.Trials[0].Verdict != "pass" {
		r.Errorf("actual %s", text)
	}
	return string(text)
}
