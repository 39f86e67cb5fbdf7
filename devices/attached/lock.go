package attached

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// lockDevice excludes other runs on this host from the device called name, until unlock is called or the process ends.
// Two runs would install the same packages, and change each other's compiler settings.
func lockDevice(name string) (unlock func() error, err error) {
	sum := sha256.Sum256([]byte(normalizeName(name)))
	path := filepath.Join(os.TempDir(), fmt.Sprintf("patchproof-device-%x.lock", sum[:8]))
	options := []flock.Option{flock.SetPermissions(0o644)}
	if _, err := os.Stat(path); err == nil {
		options = append(options, flock.SetFlag(os.O_RDONLY)) // Linux refuses O_CREAT for another user's file in /tmp
	}
	lock := flock.New(path, options...)
	isLocked, err := lock.TryLock()
	if err == nil && !isLocked {
		err = errors.New("another run is using this device")
	}
	return lock.Close, err
}

// normalizeName gives a local device one name. The adbd of "emulator-N" listens on port N+1.
func normalizeName(name string) string {
	if suffix, found := strings.CutPrefix(name, "emulator-"); found {
		if port, err := strconv.Atoi(suffix); err == nil {
			return "127.0.0.1:" + strconv.Itoa(port+1)
		}
	}
	return strings.Replace(strings.ToLower(name), "localhost:", "127.0.0.1:", 1)
}
