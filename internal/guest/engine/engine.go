// Package engine is the interface between the guest and its runtime: a system tree's VM, or the model.
package engine

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"
)

// Engine runs the runtime's own programs: dalvikvm, dexopt, dex2oat and profman.
// Its methods are safe for concurrent use.
type Engine interface {
	// Release describes the Android release that the engine runs.
	Release() Release
	// Files is the device's file system, as the engine's programs see it.
	Files() FS
	// Start launches a program. The process is killed when ctx ends.
	Start(ctx context.Context, cmd *Command) (Process, error)
	// Close kills every process and removes the device's files.
	Close() error
}

// Release identifies what an engine runs.
type Release struct {
	Kind        string // "headless" or "builtin"; published as ro.patchproof.kind
	API         int
	Version     string // ro.build.version.release
	Fingerprint string
	ABI         string // such as "x86" or "armeabi-v7a"
	ISA         string // such as "x86" or "arm": the directory name under oat/ and dalvik-cache/
}

// Command is one run of a program.
type Command struct {
	// Args starts with the program's bare name: "dalvikvm" on every level, "dexopt", "dex2oat"
	// or "profman". The arguments are those of a real device. The engine adds what belongs to
	// its machine: the boot class path and image, instruction-set flags and relocation.
	Args []string
	// Env holds NAME=value pairs to add to the engine's own environment.
	Env []string
	// PID is the guest's number for the process.
	PID int
	// App is the package whose process this is; empty for installd and the shell.
	App string
	// Files are opened for the program as descriptors 3, 4 and so on, as installd does.
	Files []Descriptor
	// Stdout and Stderr receive the program's output. The guest acts on a control message
	// before Write returns.
	Stdout, Stderr io.Writer
	// Log receives what the runtime and its children write to the Android log. The priority
	// is one of V, D, I, W, E and F.
	Log func(priority byte, tag, message string)
	// Exec runs a script or a shell command to completion, for an engine whose processes cannot fork.
	// It returns ErrStopped immediately if the script stops itself.
	Exec func(ctx context.Context, args, env []string, output io.Writer) (status int, err error)
}

// ErrStopped reports a child that stopped itself with SIGSTOP, and so will never finish.
var ErrStopped = errors.New("the process stopped itself")

// Descriptor is a file that a program inherits.
type Descriptor struct {
	Path  string
	Write bool // create it empty, and open it for reading and writing
}

// Process is a running program.
type Process interface {
	// Write feeds the program's standard input, without waiting for the program to read it.
	io.Writer
	// Wait returns once the program has ended and all its output and log have been delivered.
	// The status is the exit code, or 128 plus the signal.
	Wait() (status int, err error)
	// Kill ends the program and its children as SIGKILL would.
	Kill()
}

// FS is a device's file system. Names are absolute, slash-separated device paths, and none
// reaches outside the device. Errors wrap the io/fs sentinels.
type FS interface {
	OpenFile(name string, flag int, perm fs.FileMode) (File, error)
	Stat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	// ReadFile returns the file's content, which the caller must not change.
	ReadFile(name string) ([]byte, error)
	// WriteFile creates or replaces a file. The caller must not change data afterwards.
	WriteFile(name string, data []byte, perm fs.FileMode) error
	MkdirAll(name string, perm fs.FileMode) error
	Remove(name string) error
	RemoveAll(name string) error
	Rename(from, to string) error
	Chmod(name string, mode fs.FileMode) error
	Chtimes(name string, accessed, modified time.Time) error
}

// Storage is an FS that is a whole disk, as opposed to one program's view of it.
type Storage interface {
	// Space returns the size of /data and how much of it is free, in bytes.
	Space() (size, free int64, err error)
}

// File is an open file of an FS.
type File interface {
	io.ReadWriteSeeker
	io.Closer
	Stat() (fs.FileInfo, error)
	Truncate(size int64) error
}
