//go:build unix

package manifest

import (
	"errors"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// runProcessTree runs a command, and ends whatever it has started when it ends or is canceled.
func runProcessTree(command func() *exec.Cmd) error {
	for attempt := 1; ; attempt++ {
		cmd := command()
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		cmd.Cancel = func() error {
			// Stopped first, so that it starts no more while those outside its group are found.
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGSTOP)
			killDescendants(&process.Process{Pid: int32(cmd.Process.Pid)})
			return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
		err := cmd.Start()
		// Another goroutine's fork contains the copy of the program open for writing until it execs.
		if errors.Is(err, syscall.ETXTBSY) && attempt < 20 {
			time.Sleep(time.Duration(attempt) * 10 * time.Millisecond)
			continue
		} else if err != nil {
			return err
		}
		stopWatchdog := startWatchdog(cmd.Process.Pid)
		err = cmd.Wait()
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group is usually empty
		stopWatchdog()
		return err
	}
}

// startWatchdog starts a shell that kills the process group groupID if this process dies of any signal, which closes
// the shell's standard input. A host that cannot start a shell runs its hooks without one.
func startWatchdog(groupID int) (stop func()) {
	watchdog := exec.Command("/bin/sh", "-c", `read -r line; kill -s KILL -- "-$0"`, strconv.Itoa(groupID))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // the terminal's signals must not reach it
	if _, err := watchdog.StdinPipe(); err != nil || watchdog.Start() != nil {
		return func() {}
	}
	return func() {
		_ = watchdog.Process.Kill() // it fails only if the shell has exited
		_ = watchdog.Wait()
	}
}

func killDescendants(parent *process.Process) {
	children, _ := parent.Children() // one that has ended has none
	for _, child := range children {
		_ = child.Suspend()
		killDescendants(child)
		_ = child.Kill()
	}
}
