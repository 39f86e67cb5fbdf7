package check

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// minMemoryLimit is how far the process may grow before garbage is collected. Most checks end below it.
const minMemoryLimit = 160 << 20

// collector is the state of tuneCollector, which concurrent checks share.
var collector struct {
	sync.Mutex
	userCount  int
	oldPercent int
	oldLimit   int64
}

// tuneCollector makes the garbage collector run only at a memory limit, which follows the live heap once that is large.
// A fixed limit would make a larger check collect continuously. The last call of a result restores the settings.
func tuneCollector() (restore func()) {
	collector.Lock()
	defer collector.Unlock()
	if collector.userCount == 0 {
		collector.oldPercent, collector.oldLimit = debug.SetGCPercent(-1), debug.SetMemoryLimit(-1)
		updateMemoryLimit()
	}
	collector.userCount++
	return func() {
		collector.Lock()
		defer collector.Unlock()
		collector.userCount--
		if collector.userCount == 0 {
			debug.SetGCPercent(collector.oldPercent)
			debug.SetMemoryLimit(collector.oldLimit)
		}
	}
}

// updateMemoryLimit sets the limit now and after the next collection. collector must be locked.
func updateMemoryLimit() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(minMemoryLimit, int64(live[0].Value.Uint64())*8/5))
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		collector.Lock()
		defer collector.Unlock()
		if collector.userCount > 0 {
			updateMemoryLimit()
		}
	}, struct{}{})
}
