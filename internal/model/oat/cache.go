package oat

import (
	"hash/maphash"
	"runtime"
	"sync"
	"weak"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// generationBytes limits the total file size of one cache generation; the derived data is a few times larger.
// Only the running trials need entries, because no two trials share files, and each entry costs GC time.
var generationBytes = runtime.GOMAXPROCS(0) << 20

// cache keeps what was used in the last two generations. All releases share it, so that the
// memory of a run does not grow with the number of its devices.
var cache struct {
	sync.Mutex
	young, old map[any]cacheEntry
	cost       int
}

type cacheEntry struct {
	value any
	cost  int
}

// getOrBuild returns the cached value of type V for inputs, or else calls build. Errors are not cached.
func (c *Compiler) getOrBuild[V any](inputs cacheKey, build func() (value V, cost int, err error)) (V, error) {
	key := [3]any{c, (*V)(nil), inputs}
	cache.Lock()
	entry, young := cache.young[key]
	aged, old := cache.old[key]
	cache.Unlock()
	if young {
		return entry.value.(V), nil
	}
	entry = aged
	if !old {
		value, cost, err := build()
		if err != nil {
			return value, err
		}
		entry = cacheEntry{value, cost}
	}
	cache.Lock()
	defer cache.Unlock()
	if raced, ok := cache.young[key]; ok {
		return raced.value.(V), nil
	}
	if cache.young == nil || cache.cost > generationBytes {
		cache.young, cache.old, cache.cost = map[any]cacheEntry{}, cache.young, 0
	}
	cache.young[key] = entry
	cache.cost += entry.cost
	return entry.value.(V), nil
}

// inUse has a weak pointer to every reachable link.Dex.
var inUse = struct {
	sync.Mutex
	files map[dexKey]weak.Pointer[link.Dex]
}{files: map[dexKey]weak.Pointer[link.Dex]{}}

// internDex returns the canonical link.Dex for the content of file. A process compares dex files by address, so
// the result must not depend on cache eviction.
func internDex(file *dex.File, source Source) *link.Dex {
	source.Size = len(file.Bytes())
	key := dexKey{hashContent(file.Bytes()), source}
	inUse.Lock()
	defer inUse.Unlock()
	if d := inUse.files[key].Value(); d != nil {
		return d
	}
	d := link.NewDex(file, source.Checksum, source.Stored)
	inUse.files[key] = weak.Make(d)
	runtime.AddCleanup(d, removeCollectedDex, key)
	return d
}

func removeCollectedDex(key dexKey) {
	inUse.Lock()
	defer inUse.Unlock()
	if inUse.files[key].Value() == nil {
		delete(inUse.files, key)
	}
}

type cacheKey struct {
	main, vdex contentHash
	inputs     string // of a compilation
}

type dexKey struct {
	contentHash
	Source
}

type contentHash struct {
	sum  uint64
	size int
}

var seed = maphash.MakeSeed()

func hashContent(data []byte) contentHash { return contentHash{maphash.Bytes(seed, data), len(data)} }
