package docker

import (
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/moby/moby/client"
)

// watchdogVariable turns this program, or any that links the package, into the watchdog of the
// container that it names.
const watchdogVariable = "PATCHPROOF_WATCHDOG"

func init() {
	if name := os.Getenv(watchdogVariable); name != "" {
		os.Exit(runWatchdog(name))
	}
}

// startWatchdog starts a second process that removes the container name when its standard input closes, which happens
// however this process ends.
func startWatchdog(host, name string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	process := exec.Command(self)
	process.Args = []string{"patchproof-watchdog", name}
	process.Env = append(os.Environ(), client.EnvOverrideHost+"="+host, watchdogVariable+"="+name)
	process.SysProcAttr = newDetachedAttributes()
	// process keeps our end open until it is waited for.
	if _, err := process.StdinPipe(); err != nil {
		return nil, err
	}
	return process, process.Start()
}

// runWatchdog is the watchdog's main.
func runWatchdog(name string) (status int) {
	_, _ = io.Copy(io.Discard, os.Stdin)
	engine, err := client.New(client.FromEnv)
	if err != nil {
		return 1
	}
	// The second attempt removes a container that was still being created during the first.
	_ = removeContainer(engine, name)
	time.Sleep(responseTimeout)
	if removeContainer(engine, name) != nil {
		return 1
	}
	return 0
}
