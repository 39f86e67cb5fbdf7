package runner

import (
	"context"
	"slices"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

// cacheSize bounds the entries of each cache.
const cacheSize = 1024

// cache builds the value of each key once. A failure is not cached, and a waiting caller can be canceled.
type cache[K comparable, V any] struct{ entries *lru.Cache[K, *cacheEntry[V]] }

type cacheEntry[V any] struct {
	lock    chan struct{}
	isBuilt atomic.Bool
	value   V
}

func newCache[K comparable, V any]() cache[K, V] {
	entries, _ := lru.New[K, *cacheEntry[V]](cacheSize) // the size is valid
	return cache[K, V]{entries}
}

func (c cache[K, V]) getOrBuild(ctx context.Context, key K, build func() (V, error)) (value V, err error) {
	entry := &cacheEntry[V]{lock: make(chan struct{}, 1)}
	if existing, found, _ := c.entries.PeekOrAdd(key, entry); found {
		entry = existing
	}
	select {
	case entry.lock <- struct{}{}:
		defer func() { <-entry.lock }()
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
	if !entry.isBuilt.Load() {
		entry.value, err = build()
		entry.isBuilt.Store(err == nil)
	}
	return entry.value, err
}

// evictBeyond removes the oldest built values until the total of getSize is at most limit, or only one is left.
func (c cache[K, V]) evictBeyond(limit int64, getSize func(V) int64) {
	var total int64
	for _, key := range slices.Backward(c.entries.Keys()) {
		entry, found := c.entries.Peek(key)
		if !found || !entry.isBuilt.Load() {
			continue
		}
		isNewest := total == 0
		total += getSize(entry.value)
		if total > limit && !isNewest {
			c.entries.Remove(key)
		}
	}
}
