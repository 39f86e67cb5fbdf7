// Package emulator runs Android in a container, through testcontainers, and builds the images
// for that from Google's archives.
//
// A container never outlives the process that started it. For that the package starts the
// running binary a second time, as a watchdog, and takes it over before main. Its first use
// also silences testcontainers' default logger and, unless TESTCONTAINERS_RYUK_DISABLED is set,
// turns Ryuk off for the process.
package emulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/emulator/internal/docker"
)

const (
	// adbdTimeout bounds the start of adbd, which is early in the boot.
	adbdTimeout = 10 * time.Minute
	// engineTimeout bounds the calls to the engine that only look something up.
	engineTimeout    = 30 * time.Second
	dialPollInterval = 100 * time.Millisecond
)

var adbPort = network.MustParsePort("5555/tcp")

// startPlan describes the container that Start runs.
type startPlan struct {
	docker.Spec
	api    int // 0 for an image from elsewhere
	engine *client.Client
}

// Start boots an emulator and returns when its package manager responds. name is one of [Versions], or a local
// image that serves adb. Closing the device removes the container.
func Start(ctx context.Context, name string) (*devices.Device, error) {
	spec := formatSpec(name)
	p, err := newStartPlan(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	container, err := docker.Run(ctx, p.engine, p.Spec)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(container.Context(), func() { cancel(context.Cause(container.Context())) })()

	waiting, stop := context.WithTimeoutCause(ctx, adbdTimeout,
		fmt.Errorf("no adb on the container's port %s after %s", p.Port, adbdTimeout))
	defer stop()
	connection, err := adb.Connect(waiting, func(ctx context.Context) (net.Conn, error) {
		return dialContainer(ctx, container)
	})
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx) // adb's own error would hide the cause
		}
		return nil, errors.Join(fmt.Errorf("%s: %w", spec, err), container.Remove())
	}
	return devices.Open(ctx, connection, devices.Options{Spec: spec, Kind: devices.Emulator, API: p.api,
		Release: container.Remove})
}

func formatSpec(name string) string { return string(devices.Emulator) + ":" + name }

// dialContainer waits for the adb port, which is closed while the container starts and while it exits.
func dialContainer(ctx context.Context, container *docker.Container) (net.Conn, error) {
	for container.Context().Err() == nil {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", container.Address); err == nil {
			return conn, nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(dialPollInterval):
		}
	}
	return nil, context.Cause(container.Context())
}

// newStartPlan connects to the engine and finds the image for name. The caller must close the plan's engine.
func newStartPlan(ctx context.Context, name string) (p startPlan, err error) {
	p = startPlan{Image: name, Port: adbPort}
	advice := "Get it with: docker pull " + name
	var kvmErr error
	p.KVM, kvmErr = CheckKVM()
	if ParseLevel(name) != 0 {
		l, err := findImageSpec(name)
		if err != nil {
			return p, err
		}
		p.api, p.Image, advice = l.api, l.formatImageName(), "Build it with: "+formatBuildCommand(name)
	} else {
		kvmErr = nil // a third-party image may not need KVM
	}
	if p.engine, err = docker.Connect(ctx); err != nil {
		return p, errors.Join(err, kvmErr)
	}
	if p.api != 0 && kvmErr == nil {
		kvmErr = checkEngineKVM(ctx, p.engine)
	}
	if err = cmp.Or(kvmErr, p.inspectImage(ctx, advice)); err != nil {
		p.engine.Close()
	}
	return p, err
}

// inspectImage sets p.Image and p.Port from the local image. advice ends the error for a missing image.
func (p *startPlan) inspectImage(ctx context.Context, advice string) error {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	image, err := p.engine.ImageInspect(ctx, p.Image)
	if errdefs.IsNotFound(err) {
		return fmt.Errorf("there is no image %s\n%s", p.Image, advice)
	} else if err != nil {
		return err
	}
	// testcontainers puts its hub.image.name.prefix before a name from docker.io, and pulls that.
	// It leaves alone the hub's other name, which the engine takes for the same.
	for _, name := range slices.Concat(image.RepoDigests, image.RepoTags) {
		if full, err := reference.ParseNormalizedNamed(name); err == nil && reference.Domain(full) == "docker.io" {
			p.Image = "index." + full.String()
		}
	}
	if image.Config != nil && len(image.Config.ExposedPorts) == 1 {
		for port := range image.Config.ExposedPorts {
			p.Port, err = network.ParsePort(port)
		}
	}
	return err
}

func formatBuildCommand(version string) string {
	return "patchproof image build " + version + " --accept-license"
}
