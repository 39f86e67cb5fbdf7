package sandbox

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// launcherName is the first argument that turns a binary into a launcher.
const launcherName = "patchproof-sandbox-launcher"

// pidWrapThreshold is the pid past which numbering starts again. 32-bit bionic keeps a mutex's owner
// in 16 bits, and a program with a larger thread id hangs.
const pidWrapThreshold = 20000

// request asks the launcher to run a program. It gets one response at the start and one at the exit.
type request struct{ Args, Env []string }

type response struct {
	Errno    syscall.Errno // why the program could not start
	Status   int
	Killed   bool // by SIGKILL, as opposed to an exit with the same status
	Lifetime time.Duration
}

// init does nothing unless Open started this process as a launcher. It runs on the main thread, which
// serveRequests relies on, because capabilities are dropped per thread.
func init() {
	if len(os.Args) != 1 || os.Args[0] != launcherName || os.Getpid() != 1 {
		return
	}
	fmt.Fprintln(os.Stderr, serveRequests())
	unix.Exit(1)
}

// launcher is the first process of the pid namespace.
type launcher struct {
	mu       sync.Mutex
	children map[int]chan<- unix.WaitStatus
}

// serveRequests starts programs until the parent goes away.
func serveRequests() error {
	var l launcherConfig
	if err := gob.NewDecoder(os.Stdin).Decode(&l); err != nil {
		return err
	}
	inherited := os.NewFile(3, "socket")
	conn, err := net.FileConn(inherited)
	if err != nil {
		return err
	}
	inherited.Close()
	// Descriptors that were leaked to the parent would give access to the host's files.
	leaked, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range leaked {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
	if err := l.buildFileSystem(); err != nil {
		return err
	}
	if err := confineChildren(); err != nil {
		return err
	}
	top, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	if err := sendDescriptors(conn.(*net.UnixConn), top); err != nil {
		return err
	}
	pid1 := launcher{children: map[int]chan<- unix.WaitStatus{}}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals) // all of them, so that no program can end the launcher
	go pid1.reapChildren(signals)
	for {
		fds, err := receiveDescriptors(conn.(*net.UnixConn))
		if err != nil {
			return err
		}
		pid1.startProgram(fds[0], fds[1:])
		closeDescriptors(fds[1:])
	}
}

// confineChildren leaves the calling thread's children without capabilities, so that they can
// neither change the mounts, leave their root nor trace the launcher.
func confineChildren() error {
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) {
			break
		} else if err != nil {
			return fmt.Errorf("drop capabilities: %w", err)
		}
	}
	// ART sizes the main thread's stack from this limit.
	var stack unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_STACK, &stack); err != nil {
		return err
	}
	stack.Cur = min(8<<20, stack.Max)
	return errors.Join(
		unix.Setrlimit(unix.RLIMIT_STACK, &stack),
		unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
}

// startProgram runs one request. Each program leads a session, which is how its children are found:
// the VMs move their compilers to process groups of their own.
func (l *launcher) startProgram(socket int, fds []int) {
	_ = unix.SetNonblock(socket, true)
	control := os.NewFile(uintptr(socket), "control")
	var r request
	if err := gob.NewDecoder(control).Decode(&r); err != nil {
		control.Close()
		return
	}
	attributes := syscall.ProcAttr{Dir: "/data", Env: r.Env, Sys: &syscall.SysProcAttr{Chroot: rootDir, Setsid: true}}
	for _, fd := range fds {
		attributes.Files = append(attributes.Files, uintptr(fd))
	}
	exited := make(chan unix.WaitStatus, 1)
	l.mu.Lock()
	startTime := time.Now()
	pid, err := syscall.ForkExec(r.Args[0], r.Args, &attributes)
	if err == nil {
		l.children[pid] = exited
	}
	l.mu.Unlock()
	responses := gob.NewEncoder(control)
	if err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		_ = responses.Encode(response{Errno: cmp.Or(errno, syscall.EINVAL)})
		control.Close()
		return
	}
	if pid > pidWrapThreshold {
		// The file belongs to this pid namespace; pid_max did not before Linux 6.14.
		_ = os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte("1"), 0)
	}
	_ = responses.Encode(response{})
	go func() {
		_, _ = io.Copy(io.Discard, control)
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.children[pid] == exited {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}()
	go func() {
		defer control.Close()
		status := <-exited
		end := response{Status: status.ExitStatus(), Lifetime: time.Since(startTime)}
		if status.Signaled() {
			end.Status, end.Killed = 128+int(status.Signal()), status.Signal() == unix.SIGKILL
		}
		killSession(pid)
		_ = responses.Encode(end)
	}()
}

// reapChildren collects every process that ends, orphans included.
func (l *launcher) reapChildren(signals <-chan os.Signal) {
	for range signals {
		l.mu.Lock()
		for {
			var status unix.WaitStatus
			pid, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil)
			if pid <= 0 {
				break
			}
			if exited, ok := l.children[pid]; ok {
				exited <- status
				delete(l.children, pid)
			}
		}
		l.mu.Unlock()
	}
}

// killSession returns when the session is empty, so that no orphaned compiler still holds a lock
// or writes a file. It gives up on a process that SIGKILL does not end.
func killSession(session int) {
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(200 * time.Microsecond) {
		entries, _ := os.ReadDir("/proc")
		empty := true
		for _, entry := range entries {
			if pid, err := strconv.Atoi(entry.Name()); err == nil {
				if sid, _ := unix.Getsid(pid); sid == session {
					empty = false
					_ = unix.Kill(pid, unix.SIGKILL)
				}
			}
		}
		if empty {
			return
		}
	}
}
