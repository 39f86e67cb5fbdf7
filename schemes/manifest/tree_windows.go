package manifest

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

// runProcessTree runs a command, and ends whatever it has started when it ends or is canceled.
func runProcessTree(command func() *exec.Cmd) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer func() {
		_ = windows.TerminateJobObject(job, 1)
		_ = windows.CloseHandle(job)
	}()
	cmd := command()
	if err := cmd.Start(); err != nil {
		return err
	}
	// It fails for a process that has already ended.
	_ = cmd.Process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return cmd.Wait()
}
