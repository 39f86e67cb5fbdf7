package engine

import (
	"os"
	"runtime/debug"
)

// TuneGC configures the process's garbage collector for the model, which allocates much and retains
// little. It does nothing if GOGC or GOMEMLIMIT is set. Only a program's entry point may call it.
func TuneGC() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(350 << 20)
	}
}
