package classlib

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/model/vm"
)

const descriptorType = "Ljava/io/FileDescriptor;"

// openFlags is indexed by the constants of patchproof.builtin.Files.
var openFlags = []int{
	os.O_RDONLY,
	os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
	os.O_WRONLY | os.O_CREATE | os.O_APPEND,
	os.O_RDWR | os.O_CREATE,
	os.O_RDWR | os.O_CREATE | os.O_EXCL,
}

// fileDescriptor is an open file, or one of the standard streams if file is nil.
type fileDescriptor struct {
	path   string
	file   engine.File
	output io.Writer // nil for standard input
}

var descriptorNatives = classTable{"patchproof.builtin.Files": {
	"open": openFile,
	"standard": func(t *vm.Thread, a []vm.Value) vm.Value {
		s := getState(t)
		return vm.Ref(newHandle(t, descriptorType, &fileDescriptor{output: []io.Writer{nil, s.Stdout, s.Stderr}[a[0].Int()]}))
	},
	"read": func(t *vm.Thread, a []vm.Value) vm.Value {
		return toInt(getDescriptor(t, a[0]).read(t, sliceBytes(t, a[1:])))
	},
	"readByte": func(t *vm.Thread, a []vm.Value) vm.Value {
		var one [1]byte
		if getDescriptor(t, a[0]).read(t, one[:]) < 0 {
			return toInt(-1)
		}
		return toInt(int(one[0]))
	},
	"write": func(t *vm.Thread, a []vm.Value) vm.Value {
		d, data := getDescriptor(t, a[0]), sliceBytes(t, a[1:])
		if d.output == nil {
			checkIO(t, "write", fs.ErrClosed)
		}
		t.ConsumeSteps(len(data))
		_, err := d.output.Write(data)
		return checkIO(t, "write", err)
	},
	"seek": func(t *vm.Thread, a []vm.Value) vm.Value {
		return vm.Long(seekFile(t, a[0], a[1].Long(), int(a[2].Int())))
	},
	"size": func(t *vm.Thread, a []vm.Value) vm.Value { return vm.Long(getFileSize(t, a[0])) },
	"available": func(t *vm.Thread, a []vm.Value) vm.Value {
		if getDescriptor(t, a[0]).file == nil {
			return toInt(getState(t).System.CountPendingInput())
		}
		return vm.Int(int32(min(max(getFileSize(t, a[0])-seekFile(t, a[0], 0, io.SeekCurrent), 0), math.MaxInt32)))
	},
	"truncate": func(t *vm.Thread, a []vm.Value) vm.Value {
		return checkIO(t, "ftruncate", getRegularFile(t, a[0]).Truncate(a[1].Long()))
	},
	"lock":   lockFile,
	"unlock": adaptVoid(func(t *vm.Thread, a []vm.Value) { unlockFile(t, a[0].Ref) }),
	"isOpen": func(_ *vm.Thread, a []vm.Value) vm.Value { return vm.Bool(a[0].Ref.Data != nil) },
	"close": func(t *vm.Thread, a []vm.Value) vm.Value {
		unlockFile(t, a[0].Ref)
		d, _ := a[0].Ref.Data.(*fileDescriptor)
		a[0].Ref.Data = nil
		if d == nil || d.file == nil {
			return vm.Void
		}
		return checkIO(t, "close", d.file.Close())
	},
}}

// formatErrno formats err as libcore's ErrnoException does.
func formatErrno(err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "ENOENT (No such file or directory)"
	case errors.Is(err, fs.ErrPermission):
		return "EACCES (Permission denied)"
	case errors.Is(err, fs.ErrExist):
		return "EEXIST (File exists)"
	case errors.Is(err, fs.ErrClosed):
		return "EBADF (Bad file number)"
	}
	return err.Error()
}

func checkIO(t *vm.Thread, call string, err error) vm.Value {
	if err != nil {
		throwException(t, "java.io.IOException", "%s failed: %s", call, formatErrno(err))
	}
	return vm.Void
}

func openFile(t *vm.Thread, a []vm.Value) vm.Value {
	d := &fileDescriptor{path: resolvePath(t, a[0])}
	info, err := getFileSystem(t).Stat(d.path)
	switch {
	case d.path == "":
		err = fs.ErrNotExist
	case err == nil && info.IsDir():
		err = errors.New("EISDIR (Is a directory)")
	default:
		d.file, err = getFileSystem(t).OpenFile(d.path, openFlags[a[1].Int()], 0o600)
	}
	if err != nil {
		throwException(t, "java.io.FileNotFoundException", "%s: open failed: %s", a[0].Ref.GetText(), formatErrno(err))
	}
	d.output = d.file
	return vm.Ref(newHandle(t, descriptorType, d))
}

func getDescriptor(t *vm.Thread, fd vm.Value) *fileDescriptor {
	if fd.Ref != nil && fd.Ref.Data == nil {
		checkIO(t, "use of a file", fs.ErrClosed)
	}
	return vm.GetData[*fileDescriptor](fd.Ref)
}

func getRegularFile(t *vm.Thread, fd vm.Value) engine.File {
	file := getDescriptor(t, fd).file
	if file == nil {
		throwException(t, "java.io.IOException", "ESPIPE (Illegal seek)")
	}
	return file
}

func seekFile(t *vm.Thread, fd vm.Value, offset int64, whence int) int64 {
	position, err := getRegularFile(t, fd).Seek(offset, whence)
	checkIO(t, "lseek", err)
	return position
}

func getFileSize(t *vm.Thread, fd vm.Value) int64 {
	info, err := getRegularFile(t, fd).Stat()
	checkIO(t, "fstat", err)
	return info.Size()
}

// read returns -1 at the end of a file. Standard input has no end.
func (d *fileDescriptor) read(t *vm.Thread, into []byte) int {
	if len(into) == 0 {
		return 0
	}
	if d.file == nil {
		system := getState(t).System
		if system.CountPendingInput() == 0 {
			t.Block(func() bool { return system.CountPendingInput() > 0 }, vm.Forever)
		}
		return system.ReadInput(into)
	}
	n, err := d.file.Read(into)
	t.ConsumeSteps(n / elementsPerStep)
	if n > 0 {
		return n
	}
	if !errors.Is(err, io.EOF) {
		checkIO(t, "read", err)
	}
	return -1
}

// lockFile throws for a second lock on the same channel, and from API 24, where libcore has one lock table
// for the process, for one on any channel of the file. The kernel grants a process every lock of its own.
func lockFile(t *vm.Thread, a []vm.Value) vm.Value {
	s, d, shared := getState(t), getDescriptor(t, a[0]), a[1].Bool()
	if s.locked[d] || t.Process.API >= apilevel.Nougat && isFileLocked(t, d.path) {
		t.ThrowObject(t.Construct("Ljava/nio/channels/OverlappingFileLockException;", "()V"))
	}
	tryLock := func() bool { return s.System.TryLockFile(d.path, shared) }
	if !tryLock() && (!a[2].Bool() || !t.Block(tryLock, vm.Forever)) {
		return vm.Bool(false)
	}
	s.locked[d] = true
	return vm.Bool(true)
}

// isFileLocked reports whether any channel of the process has a FileLock on the file at path.
func isFileLocked(t *vm.Thread, path string) bool {
	for d := range getState(t).locked {
		if d.path == path {
			return true
		}
	}
	return false
}

// unlockFile releases the process's lock on the file of fd. As in POSIX, fd need not be the one that acquired it.
func unlockFile(t *vm.Thread, fd *vm.Object) {
	s := getState(t)
	if d, ok := fd.Data.(*fileDescriptor); ok && isFileLocked(t, d.path) {
		delete(s.locked, d)
		s.System.UnlockFile(d.path)
	}
}
