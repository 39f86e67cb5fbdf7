package docker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"

	"github.com/patchproof/patchproof/internal/textutil"
)

const (
	// Label marks the containers that Run starts.
	Label = "patchproof"

	startTimeout  = 2 * time.Minute
	removeTimeout = time.Minute
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Spec describes a container.
type Spec struct {
	Image string // must be present; nothing is pulled
	Port  network.Port
	KVM   string // the host's device that becomes /dev/kvm, or "" for none
}

// A Container is a running container.
type Container struct {
	// Address is where its port is published, on loopback.
	Address string

	engine      *client.Client
	name        string
	watchdog    *exec.Cmd
	lifetimeCtx context.Context
	cancel      context.CancelCauseFunc
	tasks       sync.WaitGroup
}

// Run starts a container. It takes ownership of engine, also when it fails.
func Run(ctx context.Context, engine *client.Client, spec Spec) (*Container, error) {
	c := &Container{engine: engine, name: "patchproof-" + strings.ToLower(rand.Text()[:12])}
	c.lifetimeCtx, c.cancel = context.WithCancelCause(context.Background())
	if err := c.start(ctx, spec); err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	return c, nil
}

// Context is done once the container has exited. Its cause contains the status and the last lines of the log.
func (c *Container) Context() context.Context { return c.lifetimeCtx }

func (c *Container) start(ctx context.Context, spec Spec) (err error) {
	if c.watchdog, err = startWatchdog(c.engine.DaemonHost(), c.name); err != nil {
		return fmt.Errorf("start the watchdog: %w", err)
	}
	// The engine finishes a create that its client has given up on, perhaps after Remove has looked.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
	defer cancel()
	created, err := testcontainers.Run(ctx, spec.Image,
		testcontainers.WithNoStart(),
		testcontainers.WithName(c.name),
		testcontainers.WithLabels(map[string]string{Label: "emulator"}),
		testcontainers.WithExposedPorts(spec.Port.String()),
		testcontainers.WithHostConfigModifier(spec.configureHost),
	)
	if err != nil {
		return err
	}
	if err := c.captureOutputAndExit(); err != nil {
		return err
	}
	if err := created.Start(ctx); err != nil {
		return err
	}
	port, err := created.MappedPort(ctx, spec.Port.String())
	if err != nil {
		// Most likely it has exited already, and its log says why.
		select {
		case <-c.lifetimeCtx.Done():
			return context.Cause(c.lifetimeCtx)
		case <-time.After(responseTimeout):
			return err
		}
	}
	c.Address = net.JoinHostPort(loopback.String(), port.Port())
	c.startKillOnDisconnect(ctx)
	return nil
}

func (s Spec) configureHost(host *container.HostConfig) {
	host.AutoRemove = true
	host.Init = new(true) // startKillOnDisconnect could not kill a program that ran as process 1
	host.PortBindings = network.PortMap{s.Port: {{HostIP: loopback}}}
	if s.KVM != "" {
		host.Devices = []container.DeviceMapping{{PathOnHost: s.KVM, PathInContainer: "/dev/kvm", CgroupPermissions: "rw"}}
	}
}

// captureOutputAndExit collects the container's output and exit status. It must precede the start, because the engine
// discards both as soon as the container exits.
func (c *Container) captureOutputAndExit() error {
	output, err := c.engine.ContainerAttach(c.lifetimeCtx, c.name,
		client.ContainerAttachOptions{Stream: true, Stdout: true, Stderr: true})
	if err != nil {
		return err
	}
	context.AfterFunc(c.lifetimeCtx, output.Close)
	exit := c.engine.ContainerWait(c.lifetimeCtx, c.name,
		client.ContainerWaitOptions{Condition: container.WaitConditionNextExit})
	c.tasks.Go(func() {
		var log textutil.TailBuffer
		_, _ = stdcopy.StdCopy(&log, &log, output.Reader)
		select {
		case result := <-exit.Result:
			c.cancel(fmt.Errorf("the container exited with status %d%s", result.StatusCode, formatLogTail(log.String())))
		case err := <-exit.Error:
			c.cancel(fmt.Errorf("lost the Docker engine: %w%s", err, formatLogTail(log.String())))
		}
	})
	return nil
}

// formatLogTail formats the last lines of log as the end of an error message.
func formatLogTail(log string) string {
	const maxLines = 20
	lines := strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		return "; it printed nothing"
	}
	return "; its last lines:\n    " + strings.Join(lines[max(0, len(lines)-maxLines):], "\n    ")
}

// startKillOnDisconnect starts a shell in the container that kills every process there when its input, a connection
// from this process, closes. That works even if the watchdog is killed too. An image without a shell has only the
// watchdog, so failures are ignored.
func (c *Container) startKillOnDisconnect(ctx context.Context) {
	shell, err := c.engine.ExecCreate(ctx, c.name, client.ExecCreateOptions{
		User: "0", AttachStdin: true, AttachStdout: true, Cmd: []string{"sh", "-c", "read end; kill -9 -1"},
	})
	if err != nil {
		return
	}
	if input, err := c.engine.ExecAttach(ctx, shell.ID, client.ExecAttachOptions{}); err == nil {
		context.AfterFunc(c.lifetimeCtx, input.Close)
	}
}

// Remove kills the container and returns when it is gone.
func (c *Container) Remove() error {
	err := removeContainer(c.engine, c.name)
	c.cancel(errors.New("the container was removed"))
	c.tasks.Wait()
	if c.watchdog != nil && c.watchdog.Process != nil {
		_ = c.watchdog.Process.Kill()
		_ = c.watchdog.Wait()
	}
	return errors.Join(err, c.engine.Close())
}

func removeContainer(engine *client.Client, name string) error {
	ctx, cancel := context.WithTimeout(context.Background(), removeTimeout)
	defer cancel()
	for {
		_, err := engine.ContainerRemove(ctx, name, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		switch {
		case err == nil || errdefs.IsNotFound(err):
			return nil
		// The engine reports a conflict while it removes the container itself, and an internal error if its kill
		// races with the container's exit.
		case !errdefs.IsConflict(err) && !errdefs.IsInternal(err):
			return fmt.Errorf("remove the container %s: %w", name, err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}
