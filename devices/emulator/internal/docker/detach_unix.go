//go:build unix

package docker

import "syscall"

// newDetachedAttributes keeps a process clear of the signals sent to our terminal or process group.
func newDetachedAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
