// Package docker runs a container, through testcontainers, that publishes one port on loopback
// and cannot outlive this process.
package docker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/log"
)

// responseTimeout bounds the engine's response to a ping.
const responseTimeout = 5 * time.Second

// configureTestcontainers changes two of testcontainers' defaults, which it keeps for the whole process.
var configureTestcontainers = sync.OnceFunc(func() {
	log.SetDefault(log.NewNoopLogger())
	// Ryuk would have to be pulled, and would listen on every address.
	const variable = "TESTCONTAINERS_RYUK_DISABLED"
	if _, set := os.LookupEnv(variable); !set {
		os.Setenv(variable, "true")
		defer os.Unsetenv(variable)
	}
	testcontainers.ReadConfig()
})

// Connect returns a client of the engine that testcontainers uses, which must be local. Errors include advice.
func Connect(ctx context.Context) (*client.Client, error) {
	configureTestcontainers()
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	// testcontainers would pass over a DOCKER_HOST that does not answer, for some other engine.
	if host := os.Getenv(client.EnvOverrideHost); host != "" {
		if err := checkLocal(host); err != nil {
			return nil, err
		}
		if err := pingEngine(ctx); err != nil {
			return nil, newUnreachableError(err)
		}
	}
	engine, err := testcontainers.NewDockerClientWithOpts(ctx)
	if err != nil {
		return nil, newUnreachableError(err)
	}
	if err := checkLocal(engine.DaemonHost()); err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	return engine.Client, nil
}

func pingEngine(ctx context.Context) error {
	engine, err := client.New(client.FromEnv)
	if err != nil {
		return err
	}
	defer engine.Close()
	_, err = engine.Ping(ctx, client.PingOptions{})
	return err
}

func newUnreachableError(err error) error {
	return fmt.Errorf("no Docker engine answers: %w\nInstall Docker Engine, start it (sudo systemctl start docker) "+
		"and join the group docker, or point DOCKER_HOST at its socket", err)
}

func checkLocal(host string) error {
	u, err := url.Parse(host)
	if err != nil {
		return fmt.Errorf("DOCKER_HOST: %w", err)
	}
	loopback := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	if u.Scheme == "unix" || u.Scheme == "npipe" || u.Scheme == "tcp" && loopback {
		return nil
	}
	return fmt.Errorf("the Docker engine at %s is remote. An emulator's adb is a root shell with no password, so it is "+
		"published only on the engine's loopback, which this machine cannot reach\n"+
		"Run patchproof on that machine, or start the emulator there, forward its port with ssh -L and use "+
		"adb:127.0.0.1:PORT", u.Redacted())
}
