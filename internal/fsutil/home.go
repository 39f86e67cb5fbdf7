// Package fsutil locates PATCHPROOF_HOME, and has the atomic write and the bounded read of a file.
package fsutil

import (
	"fmt"
	"os"
	"path/filepath"
)

// HomeDirectory returns the absolute path of $PATCHPROOF_HOME, by default patchproof in the user's cache
// directory. The directory need not exist.
func HomeDirectory() (string, error) {
	if dir := os.Getenv("PATCHPROOF_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("set PATCHPROOF_HOME: %w", err)
	}
	return filepath.Join(cache, "patchproof"), nil
}
