package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const namespaceHint = "headless devices need unprivileged user namespaces: set the sysctls user.max_user_namespaces " +
	"above 0, kernel.unprivileged_userns_clone=1 (Debian) and kernel.apparmor_restrict_unprivileged_userns=0 (Ubuntu); " +
	"in Docker pass --security-opt seccomp=unconfined --security-opt apparmor=unconfined " +
	"--security-opt systempaths=unconfined"

// setupTimeout bounds the start of a launcher, which takes milliseconds.
const setupTimeout = time.Minute

var (
	errClosed = errors.New("the sandbox is closed")
	errKilled = errors.New("the process received a SIGKILL that patchproof did not send: the host may be out of memory")
)

// Sandbox is a running launcher. Its methods are safe for concurrent use.
type Sandbox struct {
	launcher *exec.Cmd
	socket   *net.UnixConn
	rootFD   int // a descriptor of the launcher's root directory
	done     chan struct{}

	mu      sync.RWMutex // held for reading while a program is being started
	closed  bool
	running sync.WaitGroup
}

// Open starts a launcher. The context bounds only the start.
func Open(ctx context.Context, spec Spec) (*Sandbox, error) {
	emulator, err := FindEmulator(spec.Machine)
	if err != nil {
		return nil, err
	}
	var input, failure bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(launcherConfig{spec, emulator}); err != nil {
		return nil, err
	}
	local, remote, err := newSocketPair(unix.SOCK_SEQPACKET)
	if err != nil {
		return nil, err
	}
	defer local.Close()
	defer remote.Close()
	conn, err := net.FileConn(local)
	if err != nil {
		return nil, err
	}
	s := &Sandbox{socket: conn.(*net.UnixConn), launcher: &exec.Cmd{
		Path:       "/proc/self/exe",
		Args:       []string{launcherName},
		Stdin:      &input,
		Stderr:     &failure,
		ExtraFiles: []*os.File{remote},
		SysProcAttr: &syscall.SysProcAttr{
			Setsid:      true,
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		},
	}}
	if err := s.launcher.Start(); err != nil {
		conn.Close()
		return nil, fmt.Errorf("create namespaces: %w; %s", err, namespaceHint)
	}
	remote.Close()

	ctx, cancel := context.WithTimeout(ctx, setupTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	fds, err := receiveDescriptors(s.socket)
	if stop() && err == nil {
		s.rootFD, s.done = fds[0], make(chan struct{})
		s.running.Go(func() {
			_, _ = s.socket.Read(make([]byte, 1)) // the launcher sends nothing more
			close(s.done)
		})
		return s, nil
	}
	closeDescriptors(fds)
	s.stopLauncher()
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case failure.Len() > 0:
		err = errors.New(string(bytes.TrimSpace(failure.Bytes())))
	}
	return nil, fmt.Errorf("set up the sandbox: %w", err)
}

// Done is closed once the sandbox can start no more programs: after Close, or its launcher's death.
func (s *Sandbox) Done() <-chan struct{} { return s.done }

// Dir is a host path to a directory that holds the sandbox's system and data directories. It is valid
// in this process only, until Close.
func (s *Sandbox) Dir() string { return s.getHostPath(filesDir) }

func (s *Sandbox) getHostPath(name string) string {
	return fmt.Sprintf("/proc/self/fd/%d%s", s.rootFD, name)
}

// Close kills every program and frees the sandbox's files.
func (s *Sandbox) Close() error {
	_ = s.launcher.Process.Kill() // ends any Start that holds the lock
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	s.stopLauncher()
	s.running.Wait()
	return unix.Close(s.rootFD)
}

// stopLauncher returns once the PID namespace is empty: the kernel reports the exit of PID 1 last.
func (s *Sandbox) stopLauncher() {
	s.socket.Close()
	_ = s.launcher.Process.Kill()
	_ = s.launcher.Wait()
}

// newSocketPair returns two connected sockets in blocking mode.
func newSocketPair(kind int) (a, b *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	return os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket"), nil
}

func sendDescriptors(conn *net.UnixConn, fds ...int) error {
	_, _, err := conn.WriteMsgUnix([]byte{0}, unix.UnixRights(fds...), nil)
	return err
}

// receiveDescriptors returns the descriptors of one message, which close on exec.
func receiveDescriptors(conn *net.UnixConn) ([]int, error) {
	const maxDescriptors = 253 // SCM_MAX_FD
	control := make([]byte, unix.CmsgSpace(4*maxDescriptors))
	_, n, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	return unix.ParseUnixRights(&messages[0])
}

func closeDescriptors(fds []int) {
	for _, fd := range fds {
		unix.Close(fd)
	}
}

// CheckSupported returns an error if this operating system cannot run a sandbox.
func CheckSupported() error { return nil }
