package emulator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/moby/moby/client"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestStart(t *testing.T) {
	r := newDockerFixture(t)
	image := r.buildDeviceImage()
	device, err := Start(t.Context(), image)
	testutil.Check(t, err)
	defer device.Close()
	if device.API != 19 || device.Kind != devices.Builtin {
		t.Errorf("a model in a container is still a model, but actual %+v", device.Info)
	}
	if ports := r.waitForContainer().Ports; len(ports) != 1 || !ports[0].IP.IsLoopback() {
		t.Errorf("published on %v", ports)
	}
	testutil.Check(t, device.Close())
	if len(listWatchdogs(t)) > 0 {
		t.Error("the watchdog is still there")
	}
}

func TestAHubPrefixPullsNothing(t *testing.T) {
	r := newDockerFixture(t)
	p := r.newTrialCommand(r.buildDeviceImage())
	p.Env = append(os.Environ(), "TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX=127.0.0.1:1/mirror")
	r.expectPass(p)
}

func TestSlowBoot(t *testing.T) {
	r := newDockerFixture(t)
	r.expectPass(r.newTrialCommand(r.buildDeviceImage("-reject-for", "3s")))
}

func TestStartTimesOutWithoutHandshake(t *testing.T) {
	image := newDockerFixture(t).buildDeviceImage("-reject-for", "1h")
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	if _, err := Start(ctx, image); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("actual %v", err)
	}
}

func TestContainerExitDuringBoot(t *testing.T) {
	r := newDockerFixture(t)
	for name, c := range map[string]struct{ image, status, line string }{
		"at once":     {r.buildImage(r.base, "sh", "-c", "echo no kernel; exit 3"), "status 3", "no kernel"},
		"before adbd": {r.buildImage(r.base, "sh", "-c", "sleep 1; echo no space >&2; exit 4"), "status 4", "no space"},
		"before pm":   {r.buildDeviceImage("-die-on", "pm list"), "status 1", "kernel panic"},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			_, err := Start(ctx, c.image)
			expectError(t, err, c.status, c.line)
			testutil.Check(t, ctx.Err())
		})
	}
}

func TestContainerExitDuringTrial(t *testing.T) {
	r := newDockerFixture(t)
	dying, healthy := r.buildDeviceImage("-reject-for", "2s", "-die-on", "startservice"), r.buildDeviceImage()
	p := r.newTrialCommand(dying)
	testutil.Check(t, p.Start())
	r.waitForContainer()
	// While the first container boots, its image's name moves, so that its replacement lives.
	_, err := r.engine.ImageTag(t.Context(), client.ImageTagOptions{Source: healthy, Target: dying})
	testutil.Check(t, err)
	if results := r.expectPass(p); !strings.Contains(results, `"error"`) {
		t.Errorf("the first attempt is not in the evidence:\n%s", results)
	}
}

// listWatchdogs returns the watchdogs that this process, or the given one, started.
func listWatchdogs(t *testing.T, parent ...int) (pids []int) {
	parent = append(parent, os.Getpid())
	stats, err := filepath.Glob("/proc/[0-9]*/stat")
	testutil.Check(t, err)
	for _, name := range stats {
		var pid, ppid int
		var command, state string
		stat, _ := os.ReadFile(name)
		_, _ = fmt.Sscan(string(stat), &pid, &command, &state, &ppid)
		args, _ := os.ReadFile(filepath.Join(filepath.Dir(name), "cmdline"))
		if ppid == parent[0] && strings.HasPrefix(string(args), "patchproof-watchdog") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestNoContainerOutlivesItsRun(t *testing.T) {
	r := newDockerFixture(t)
	// Neither image ever gets ready, so the run is certain to be under way.
	withShell, bare := r.buildDeviceImage("-reject-for", "1h"), r.buildImage("scratch", serveAPI19...)
	start := func(image string) (pid int, p *cliProcess) {
		p = r.newTrialCommand(image)
		p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		testutil.Check(t, p.Start())
		r.waitForContainer()
		return p.Process.Pid, p
	}
	gone := func() bool { return len(r.listContainers()) == 0 }

	pid, p := start(bare)
	testutil.Check(t, syscall.Kill(-pid, syscall.SIGINT))
	r.expectExit(p, 2)
	if !gone() {
		t.Fatal("the container outlived Ctrl-C")
	}

	pid, p = start(bare)
	testutil.Check(t, syscall.Kill(-pid, syscall.SIGKILL))
	r.expectExit(p, -1)
	r.waitUntil("the watchdog to remove the container", gone)

	pid, p = start(withShell)
	r.waitUntil("the disconnect shell", func() bool {
		top, err := r.engine.ContainerTop(t.Context(), r.waitForContainer().ID, client.ContainerTopOptions{})
		return err == nil && strings.Contains(fmt.Sprint(top.Processes), "read end")
	})
	testutil.Check(t, syscall.Kill(listWatchdogs(t, pid)[0], syscall.SIGKILL))
	testutil.Check(t, p.Process.Kill())
	r.expectExit(p, -1)
	r.waitUntil("the disconnect shell to end the container", gone)
}

func TestStartErrorsGiveAdvice(t *testing.T) {
	r := newDockerFixture(t)
	absent := filepath.Join(t.TempDir(), "absent")
	for _, c := range []struct{ image, setting, expected string }{
		{"19", "DOCKER_HOST=unix://" + absent, "Install Docker"},
		{"19", "PATCHPROOF_KVM=" + absent, "modprobe"},
		// The scheme alone makes it remote; the address is the test's own namespace.
		{"19", "DOCKER_HOST=ssh://127.0.0.1", "root shell"},
		{"19", "A=", "patchproof image build 19"},
		{"absent:1", "A=", "docker pull absent:1"},
	} {
		p := r.newTrialCommand(c.image)
		p.Env = append(os.Environ(), c.setting)
		r.expectExit(p, 2, c.expected)
	}
}
