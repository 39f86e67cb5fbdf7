// Package chaos contains the tests that inject faults into whole runs: into the connection, the
// device, the disks and the harness's own process. docs/faults.md has the method.
package chaos
