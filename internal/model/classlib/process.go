package classlib

import (
	"io"
	"time"

	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/model/vm"
)

// LaunchOptions describes the program that Start runs, and its environment.
type LaunchOptions struct {
	Main             string // the Java name of the class whose main method runs
	Args             []string
	Properties       map[string]string // from -D
	Assertions       bool              // -ea
	HiddenAPIChecks  bool              // -Xhidden-api-checks
	IsApp            bool              // the process runs as an app's user, not as root or the shell
	WorkingDirectory string
	Epoch            time.Time // the date when the virtual clock was zero
	Stdout           io.Writer
	Stderr           io.Writer
	System           System
}

// System has the device operations that the library needs besides vm.Host and the process's files.
type System interface {
	// CountPendingInput is the number of bytes of standard input that have arrived and not been read.
	CountPendingInput() int
	// ReadInput takes pending input without waiting.
	ReadInput(into []byte) int
	// RunCommand runs a child to its end, or returns engine.ErrStopped.
	RunCommand(args, env []string, output io.Writer) (status int, err error)
	// Access reports whether the process may read (4), write (2) or execute (1) a file.
	Access(path string, permission int) bool
	// IsOwnedByOtherUser reports whether a path belongs to another user.
	IsOwnedByOtherUser(path string) bool
	// TryLockFile tries to lock a file against other processes.
	TryLockFile(path string, shared bool) bool
	UnlockFile(path string)
}

// processState is the library's part of a process.
type processState struct {
	LaunchOptions
	main    *vm.Thread
	status  int           // the exit status after the last thread ends
	ticks   time.Duration // see readClock
	boxes   map[boxKey]*vm.Object
	cookies [][]*vm.Dex // open dex files; a cookie is the index plus one
	proxies map[proxyKey]*vm.Class
	// approximate contains the exception messages whose wording may differ on a device.
	approximate map[*vm.Object]bool
	locked      map[*fileDescriptor]bool // the descriptors whose channel has a valid FileLock
}

func getState(t *vm.Thread) *processState { return t.Process.Data.(*processState) }

func getFileSystem(t *vm.Thread) engine.FS { return t.Process.Files }

// StartMainThread gives a new process its main thread, which runs inside p.Run.
func StartMainThread(p *vm.Process, launch LaunchOptions) {
	s := &processState{
		LaunchOptions: launch,
		boxes:         map[boxKey]*vm.Object{}, proxies: map[proxyKey]*vm.Class{}, locked: map[*fileDescriptor]bool{},
	}
	p.Data = s
	s.main = p.Spawn(func(t *vm.Thread) {
		t.Object = t.Construct(threadType, "("+stringType+")V", newString(t, "main"))
		t.Object.Data = t
		runThread(t, func() { runMain(t, s) })
	})
}

func runMain(t *vm.Thread, s *processState) {
	descriptor := vm.ToDescriptor(s.Main)
	class := t.FindBootClass(descriptor)
	if class == nil {
		loader := t.CallStatic(loaderType, "getSystemClassLoader()"+loaderType)
		class = t.FindClass(getLoader(t, loader.Ref), descriptor)
	}
	main := class.FindMethod("main([" + stringType + ")V")
	if main == nil || main.Flags&vm.Static == 0 {
		throwException(t, "NoSuchMethodError",
			"no static method with name='main' signature='([Ljava/lang/String;)V' in class %s", class.Name)
	}
	t.Call(main, newStringArray(t, s.Args))
}

// readClock returns the virtual time. Each call adds a microsecond, so that a busy-wait loop terminates.
func readClock(t *vm.Thread) time.Duration {
	s := getState(t)
	s.ticks += time.Microsecond
	return t.Process.Host.Now() + s.ticks
}
