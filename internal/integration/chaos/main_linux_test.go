package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

var (
	seed   = flag.Uint64("seed", 1, "seeds the choice of trials and faults")
	trials = flag.Int("trials", 200, "how many trials to run on built-in devices under faults")
	rounds = flag.Int("rounds", 1, "how often to repeat each test of real processes, with other faults")
)

const (
	insideVariable = "PATCHPROOF_CHAOS_INSIDE"
	// notAllowed is the status of a run that could not set up its namespaces.
	notAllowed = 125
)

// namespaceErr is the reason why the tests have no namespaces of their own, or nil.
var namespaceErr error

// TestMain runs the tests again in new user, mount and pid namespaces. There they can mount small
// disks, own every process, and treat any remaining process or mount as a leak.
func TestMain(m *testing.M) {
	if os.Getenv(insideVariable) != "" && os.Getpid() == 1 {
		if unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") != nil ||
			unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "") != nil {
			os.Exit(notAllowed)
		}
		m.Run()
		return
	}
	inside := &exec.Cmd{
		Path: "/proc/self/exe", Args: os.Args, Env: append(os.Environ(), insideVariable+"=1"),
		Stdout: os.Stdout, Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		},
	}
	err := inside.Run()
	if inside.ProcessState != nil && inside.ProcessState.ExitCode() != notAllowed {
		os.Exit(inside.ProcessState.ExitCode())
	}
	namespaceErr = fmt.Errorf("needs user, mount and pid namespaces of its own: %w", err)
	m.Run()
}

func requireNamespaces(t *testing.T) {
	if namespaceErr != nil {
		t.Skip(namespaceErr)
	}
}

// newRandom returns one of the seed's streams of numbers.
func newRandom(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

// runRounds runs a test as often as -rounds says.
func runRounds(t *testing.T, name string, test func(*testing.T, *rand.Rand)) {
	for round := range *rounds {
		t.Run(name, func(t *testing.T) { test(t, newRandom(round)) })
	}
}
