package manifest

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/patchproof/patchproof/internal/fsutil"
)

// maxCacheSize is the size above which the entries that were used longest ago are dropped.
const maxCacheSize = 1 << 30

const (
	lockPollInterval = 25 * time.Millisecond
	// sumSize is the length of the checksum that begins an entry.
	sumSize = 64
)

// getOrBuild returns the value that is cached for key, by any run, or else calls build and caches the result. key must
// cover every input of build.
func getOrBuild[T any](ctx context.Context, key string, build func() (T, error)) (value T, err error) {
	entry, err := locateEntry(key)
	if err != nil {
		return value, err
	}
	dir, name := filepath.Dir(entry), filepath.Base(entry)
	if readEntry(entry, &value) {
		return value, nil
	}
	if err := os.MkdirAll(filepath.Join(dir, "locks"), 0o700); err != nil {
		return value, fmt.Errorf("make the cache, which PATCHPROOF_HOME can move: %w", err)
	}
	// Entries share 256 locks, because a lock's file cannot be deleted safely.
	lock := flock.New(filepath.Join(dir, "locks", name[:2]))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
		return value, fmt.Errorf("wait for another build: %w", err)
	}
	if readEntry(entry, &value) {
		return value, nil
	}
	if value, err = build(); err != nil {
		return value, err
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return value, err
	}
	evictEntries(dir, maxCacheSize-int64(data.Len()))
	return value, os.WriteFile(entry, append([]byte(hashBytes(data.Bytes())), data.Bytes()...), 0o600)
}

// locateEntry returns the path of the file that caches key.
func locateEntry(key string) (string, error) {
	root, err := fsutil.HomeDirectory()
	return filepath.Join(root, "builds", digestJSON(version, key)), err
}

// readEntry decodes the file entry into value. It returns false if the file is missing, corrupt or incomplete.
func readEntry(entry string, value any) bool {
	data, err := os.ReadFile(entry)
	if err != nil || len(data) < sumSize || string(data[:sumSize]) != hashBytes(data[sumSize:]) {
		return false
	}
	_ = os.Chtimes(entry, time.Time{}, time.Now()) // on failure the entry is only evicted early
	return gob.NewDecoder(bytes.NewReader(data[sumSize:])).Decode(value) == nil
}

// evictEntries deletes the oldest entries until the rest fit in remaining bytes. It ignores errors, because another
// run may be deleting the same entries.
func evictEntries(dir string, remaining int64) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && isCacheEntry(dir, info.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		remaining -= file.Size()
		if remaining < 0 {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

var sumPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// isCacheEntry reports whether getOrBuild wrote the file name in dir: it is named by a digest, and begins with one.
func isCacheEntry(dir, name string) bool {
	if !sumPattern.MatchString(name) {
		return false
	}
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return false
	}
	defer file.Close()
	sum := make([]byte, sumSize)
	_, err = io.ReadFull(file, sum)
	return err == nil && sumPattern.Match(sum)
}
