package manifest

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"sync"
)

// baseCache caches the results of a base hook across runs. No key can cover all that a program reads, such as a library
// that it imports. So each run repeats one call whose result is cached, and a different result invalidates every entry.
type baseCache struct {
	mu sync.Mutex
	// generation is a part of each key. It is empty before the first call.
	generation string
	// isConfirmed is whether the entries of generation are known to be what the hook returns now.
	isConfirmed bool
}

// getOrCall returns the result of callHook for the request with the digest request. hookDigest identifies the hook.
func (c *baseCache) getOrCall(
	ctx context.Context, hookDigest, request string, callHook func() (baseHookOutput, error),
) (baseHookOutput, error) {
	generation, result, err := c.confirmGeneration(ctx, hookDigest, request, callHook)
	if err != nil {
		return baseHookOutput{}, err
	}
	if result != nil {
		callHook = func() (baseHookOutput, error) { return *result, nil }
	}
	return getOrBuild(ctx, formatBaseKey(generation, request), callHook)
}

func formatBaseKey(generation, request string) string { return "base " + generation + " " + request }

// confirmGeneration returns the generation to use, and the result of callHook if confirming it took a call.
func (c *baseCache) confirmGeneration(
	ctx context.Context, hookDigest, request string, callHook func() (baseHookOutput, error),
) (generation string, result *baseHookOutput, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	generationKey := "generation " + hookDigest
	if c.generation == "" {
		if err := c.loadGeneration(ctx, generationKey); err != nil {
			return "", nil, err
		}
	}
	var cached baseHookOutput
	entry, err := locateEntry(formatBaseKey(c.generation, request))
	if err != nil || c.isConfirmed || !readEntry(entry, &cached) {
		return c.generation, nil, err
	}
	actual, err := callHook()
	if err != nil {
		return "", nil, err
	}
	if actual.computeDigest() == cached.computeDigest() {
		c.isConfirmed = true
		return c.generation, &actual, nil
	}
	if entry, err = locateEntry(generationKey); err == nil {
		err = os.Remove(entry)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = c.loadGeneration(ctx, generationKey)
	}
	return c.generation, &actual, err
}

// loadGeneration reads the generation that is cached for key, or creates one, which has no entries to confirm.
func (c *baseCache) loadGeneration(ctx context.Context, key string) (err error) {
	c.generation, err = getOrBuild(ctx, key, func() (string, error) {
		c.isConfirmed = true
		return rand.Text(), nil
	})
	return err
}
