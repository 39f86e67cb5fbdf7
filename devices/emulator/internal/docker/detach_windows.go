package docker

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// newDetachedAttributes keeps a process clear of the events sent to our console.
func newDetachedAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
