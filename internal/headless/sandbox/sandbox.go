// Package sandbox runs Android programs without privileges, in user, mount, pid, network and IPC
// namespaces. One launcher process holds the namespaces and forks programs on request, so a
// program costs no more than its own fork and exec.
//
// The launcher is the running binary, started again under another name; this package's
// init function runs it. It exits when its socket to the parent closes, and the kernel then
// kills everything in its pid namespace. All that a sandbox writes is in a tmpfs of its own, so
// not even a killed run leaves a file behind.
package sandbox

import (
	"debug/elf"
	"fmt"
	"io"
	"os/exec"
	"runtime"
)

// Spec describes what the programs of a sandbox see besides /proc, a few devices and an empty
// /data. Everything but /data is read-only.
type Spec struct {
	Machine elf.Machine       // of the programs: EM_386, EM_X86_64, EM_ARM, or EM_NONE for the host's own
	Binds   map[string]string // path in the sandbox → file or directory of the host
	Files   map[string][]byte // path in the sandbox → content
	Dirs    []string
	Links   map[string]string // path in the sandbox → target
	// ReadOnlyDirs lists directories under /data that only the host may write to.
	ReadOnlyDirs []string
}

// Command is one run of a program.
type Command struct {
	Args []string // the first is the program's absolute path
	Env  []string
	// Files are the host's descriptors that the program gets as 3, 4 and so on.
	Files          []int
	Stdout, Stderr io.Writer
	// Log receives what the program and its children write to the FIFO that LogVariable names.
	// Log written before some output arrives before that output.
	Log io.Writer
	// IsStderrLog makes the FIFO the program's standard error too. Stderr then receives nothing.
	IsStderrLog bool
}

// LogVariable is the environment variable that holds the path of a program's log FIFO.
const LogVariable = "PATCHPROOF_LOG"

// FindEmulator returns the path of the qemu that runs the machine's programs, or "" if this host
// runs them itself.
func FindEmulator(machine elf.Machine) (string, error) {
	if machine == elf.EM_NONE || machine == elf.EM_386 && (runtime.GOARCH == "amd64" || runtime.GOARCH == "386") {
		return "", nil
	}
	if machine == elf.EM_X86_64 {
		if runtime.GOARCH != "amd64" {
			return "", fmt.Errorf("an x86-64 tree needs an x86-64 host, and this host is %s", runtime.GOARCH)
		}
		return "", nil
	}
	name := "qemu-arm"
	if machine == elf.EM_386 {
		name = "qemu-i386"
	}
	const hint = "install the package qemu-user-static"
	path, err := exec.LookPath(name + "-static")
	if err != nil {
		path, err = exec.LookPath(name)
	}
	if err != nil {
		return "", fmt.Errorf("%s-static is not on PATH: %s", name, hint)
	}
	program, err := elf.Open(path)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", path, err)
	}
	defer program.Close()
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP {
			return "", fmt.Errorf("%s needs the host's shared libraries, which a device does not see: %s", path, hint)
		}
	}
	return path, nil
}
