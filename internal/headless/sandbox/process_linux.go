package sandbox

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// pipeSize is the capacity of a pipe, so one read of this size empties it.
const pipeSize = 64 << 10

var (
	logCounter atomic.Uint64
	buffers    = sync.Pool{New: func() any { return new([2][pipeSize]byte) }}
)

// Process is a running program.
type Process struct {
	// The control socket carries the request and the replies. Its end of file kills the program.
	control   *os.File
	responses *gob.Decoder
	stdin     *os.File
	outputs   []outputPipe // the log, then standard output and standard error
	logPath   string

	mu      sync.Mutex
	written chan struct{} // closed when the latest Write has reached the pipe

	killRequested atomic.Bool // whether Kill was called

	done   chan struct{}
	result response
	err    error
}

// outputPipe is the non-blocking read end of a pipe, and the writer that receives its data.
type outputPipe struct {
	fd     int
	writer io.Writer
}

// Start launches a program in /data. It is killed when ctx ends.
func (s *Sandbox) Start(ctx context.Context, cmd Command) (*Process, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return nil, errClosed
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p := &Process{done: make(chan struct{})}
	if err := p.launch(s, cmd); err != nil {
		p.closeFiles()
		return nil, fmt.Errorf("start %s: %w", cmd.Args[0], err)
	}
	stop := context.AfterFunc(ctx, p.Kill)
	s.running.Go(func() {
		p.forwardOutput()
		stop()
		p.closeFiles()
		close(p.done)
	})
	return p, nil
}

func (p *Process) launch(s *Sandbox, cmd Command) error {
	name := fmt.Sprintf("%s/%d", logDir, logCounter.Add(1))
	p.logPath = s.getHostPath(rawDir + name)
	if err := unix.Mkfifo(p.logPath, 0o600); err != nil {
		return os.NewSyscallError("mkfifo", err)
	}
	// O_RDWR prevents the FIFO from reporting EOF between two messages.
	log, err := unix.Open(p.logPath, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("open", err)
	}
	p.outputs = []outputPipe{{log, cmd.Log}}
	if err := p.sendProgramDescriptors(s, cmd); err != nil {
		return err
	}
	env := append(slices.Clip(cmd.Env), LogVariable+"="+name)
	if err := gob.NewEncoder(p.control).Encode(request{cmd.Args, env}); err != nil {
		return err
	}
	// The decoder must not read ahead, or poll would miss the last reply.
	p.responses = gob.NewDecoder(unbufferedReader{p.control, bufio.NewReader(nil)})
	var started response
	if err := p.responses.Decode(&started); err != nil {
		return errClosed
	}
	if started.Errno != 0 {
		return started.Errno
	}
	return nil
}

// unbufferedReader implements io.ByteReader, so that gob does not add a buffer. gob calls only Read.
type unbufferedReader struct {
	io.Reader
	io.ByteReader
}

// sendProgramDescriptors sends the launcher its end of the control socket and the program's descriptors.
func (p *Process) sendProgramDescriptors(s *Sandbox, cmd Command) error {
	control, remote, err := newSocketPair(unix.SOCK_STREAM)
	if err != nil {
		return err
	}
	defer remote.Close()
	p.control = control
	var stdio []int
	defer func() { closeDescriptors(stdio) }()
	for i, to := range []io.Writer{nil, cmd.Stdout, cmd.Stderr} {
		var ends [2]int
		if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
			return os.NewSyscallError("pipe", err)
		}
		local, remote := ends[0], ends[1]
		if i == 0 {
			local, remote = remote, local
		}
		stdio = append(stdio, remote)
		_ = unix.SetNonblock(local, true) // cannot fail on a new pipe
		if i == 0 {
			p.stdin = os.NewFile(uintptr(local), "stdin")
		} else {
			p.outputs = append(p.outputs, outputPipe{local, to})
		}
	}
	if cmd.IsStderrLog {
		log, err := unix.Open(p.logPath, unix.O_WRONLY|unix.O_CLOEXEC, 0)
		if err != nil {
			return os.NewSyscallError("open", err)
		}
		unix.Close(stdio[2])
		stdio[2] = log
	}
	return sendDescriptors(s.socket, slices.Concat([]int{int(remote.Fd())}, stdio, cmd.Files)...)
}

// forwardOutput delivers output until the launcher reports the program's end. It does not wait for the
// pipes to close, since a child that left the session may hold them open.
func (p *Process) forwardOutput() {
	buffer := buffers.Get().(*[2][pipeSize]byte)
	defer buffers.Put(buffer)
	var polled []unix.PollFd
	for _, o := range p.outputs {
		polled = append(polled, unix.PollFd{Fd: int32(o.fd), Events: unix.POLLIN})
	}
	polled = append(polled, unix.PollFd{Fd: int32(p.control.Fd()), Events: unix.POLLIN})
	log := p.outputs[0]
	for ended := false; !ended; {
		if _, err := unix.Poll(polled, -1); err != nil && !errors.Is(err, unix.EINTR) {
			p.err = os.NewSyscallError("poll", err)
			return
		}
		ended = polled[len(polled)-1].Revents != 0
		for i, o := range p.outputs {
			if polled[i].Revents == 0 && !ended {
				continue
			}
			n, _ := unix.Read(o.fd, buffer[0][:])
			if n == 0 {
				polled[i].Fd = -1
			}
			if n > 0 && i > 0 {
				logged, _ := unix.Read(log.fd, buffer[1][:])
				log.forwardData(buffer[1][:max(logged, 0)])
			}
			o.forwardData(buffer[0][:max(n, 0)])
		}
	}
	if err := p.responses.Decode(&p.result); err != nil {
		p.result.Status, p.err = 128+int(unix.SIGKILL), errClosed
	} else if p.result.Killed && !p.killRequested.Load() {
		p.err = errKilled
	}
}

// forwardData ignores write errors, so that a failed writer cannot block the program.
func (o outputPipe) forwardData(data []byte) {
	if o.writer != nil && len(data) > 0 {
		_, _ = o.writer.Write(data)
	}
}

func (p *Process) closeFiles() {
	p.control.Close()
	p.stdin.Close()
	for _, o := range p.outputs {
		unix.Close(o.fd)
	}
	os.Remove(p.logPath)
}

// Write queues data for the program's standard input.
func (p *Process) Write(data []byte) (int, error) {
	select {
	case <-p.done:
		return 0, io.ErrClosedPipe
	default:
	}
	data = slices.Clone(data)
	p.mu.Lock()
	defer p.mu.Unlock()
	previous, written := p.written, make(chan struct{})
	p.written = written
	go func() {
		defer close(written)
		if previous != nil {
			<-previous
		}
		_, _ = p.stdin.Write(data) // fails only once the program has stopped reading
	}()
	return len(data), nil
}

// Wait returns the exit code, or 128 plus the signal, once the program and its children have
// ended and their output is delivered. A SIGKILL that Kill did not send is also an error.
func (p *Process) Wait() (int, error) {
	<-p.done
	return p.result.Status, p.err
}

// Lifetime waits for the program and returns the time from its fork to its exit, as the launcher
// saw it.
func (p *Process) Lifetime() time.Duration {
	<-p.done
	return p.result.Lifetime
}

// Kill ends the program and its children.
func (p *Process) Kill() {
	p.killRequested.Store(true)
	if raw, err := p.control.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_WR) })
	}
}
