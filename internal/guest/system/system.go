// Package system is the state that all parts of a guest share: the engine, the log, properties,
// processes and the owners of files.
package system

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/guest/logd"
	"github.com/patchproof/patchproof/internal/guest/shell"
)

// System is one running device.
type System struct {
	engine.Release
	Files engine.FS
	Log   *logd.Buffer
	Shell *shell.Shell

	engine     engine.Engine
	mu         sync.Mutex
	properties map[string]string
	owners     map[string]Owner
	processes  map[int]*Process
	lastPID    int
}

// New lays out /data on the engine's files. The shell starts without tools.
func New(e engine.Engine) (*System, error) {
	s := &System{
		Release: e.Release(), Files: e.Files(), engine: e,
		owners:    map[string]Owner{"/data": {ServerUID, ServerUID}, shellTempDirectory: {shell.ShellUID, shell.ShellUID}},
		processes: map[int]*Process{}, lastPID: firstPID,
	}
	s.Log = logd.NewBuffer(s.API)
	s.Shell = &shell.Shell{Files: s.Files, Tools: map[string]shell.Tool{}, NewPID: s.NewPID}
	s.properties = buildDefaultProperties(s.Release, s.ListABIs())
	for _, dir := range []string{"/data/app", "/data/data", shellTempDirectory, s.GetDalvikCacheDir()} {
		if _, err := s.Files.Stat(dir); err == nil {
			continue
		}
		if err := s.Files.MkdirAll(dir, 0o771); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// GetSpace returns the size of /data and how much of it is free, in bytes.
func (s *System) GetSpace() (size, free int64, err error) {
	if storage, ok := s.Files.(engine.Storage); ok {
		return storage.Space()
	}
	return 0, 0, errors.ErrUnsupported
}

const shellTempDirectory = "/data/local/tmp"

// GetDalvikCacheDir is the directory of optimized code that does not sit beside its APK.
func (s *System) GetDalvikCacheDir() string {
	if s.API < apilevel.ART {
		return "/data/dalvik-cache"
	}
	return "/data/dalvik-cache/" + s.ISA
}

// ListABIs returns the ABIs that the device supports, in order of preference.
func (s *System) ListABIs() []string {
	if s.ABI == "armeabi-v7a" {
		return []string{s.ABI, "armeabi"}
	}
	return []string{s.ABI}
}

func buildDefaultProperties(r engine.Release, abis []string) map[string]string {
	p := map[string]string{
		"ro.patchproof.kind": r.Kind, "ro.build.version.sdk": strconv.Itoa(r.API), "ro.build.version.release": r.Version,
		"ro.build.version.codename": "REL", "ro.build.fingerprint": r.Fingerprint, "ro.build.type": "userdebug",
		"ro.build.tags": "test-keys", "ro.product.cpu.abi": r.ABI, "ro.product.brand": "patchproof",
		"ro.product.manufacturer": "patchproof", "ro.product.model": "guest", "ro.product.name": "guest",
		"ro.product.device": "guest", "ro.debuggable": "1", "sys.boot_completed": "1", "dev.bootcomplete": "1",
		// Neither engine runs a JIT.
		"dalvik.vm.execution-mode": "int:fast", "dalvik.vm.usejit": "false",
	}
	if r.API < apilevel.ART {
		p["dalvik.vm.dexopt-flags"], p["persist.sys.dalvik.vm.lib"] = "m=y", "libdvm.so"
		return p
	}
	p["ro.product.cpu.abilist"], p["persist.sys.dalvik.vm.lib.2"] = strings.Join(abis, ","), "libart.so"
	if r.API < apilevel.Nougat {
		return p
	}
	// The defaults of AOSP's core_minimal.mk and runtime_libart.mk.
	quick := apilevel.CompilerFilterName(r.API, "quicken")
	p["pm.dexopt.install"], p["pm.dexopt.first-boot"], p["pm.dexopt.bg-dexopt"] = quick, quick, "speed-profile"
	if r.API >= apilevel.Pie {
		p["pm.dexopt.install"] = "speed-profile"
	}
	p["dalvik.vm.appimageformat"] = "lz4"
	return p
}

// The properties that change the guest's behavior.
const (
	// RootAccessProperty makes adbd refuse root if it is "0", as on LineageOS.
	RootAccessProperty = "persist.sys.root_access"
	// ServiceRestartProperty is the delay before a crashed service is restarted, such as "1s".
	ServiceRestartProperty = "debug.guest.service_restart"
	// BroadcastDelayProperty is the delay between an upgrade and its PACKAGE_REMOVED broadcast.
	BroadcastDelayProperty = "debug.guest.broadcast_delay"
)

// GetDuration returns the system property name as a duration, or fallback if it is not one.
func (s *System) GetDuration(name string, fallback time.Duration) time.Duration {
	if duration, err := time.ParseDuration(s.GetProperty(name)); err == nil {
		return duration
	}
	return fallback
}

// GetProperty returns a system property, or "".
func (s *System) GetProperty(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.properties[name]
}

func (s *System) CopyProperties() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.properties)
}

// SetProperty follows init's rules: a value has at most 91 bytes, and an ro. name is set once.
func (s *System) SetProperty(name, value string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, set := s.properties[name]
	if set && strings.HasPrefix(name, "ro.") || len(value) > 91 || name == "" || strings.ContainsAny(name+value, "\r\n") {
		return fmt.Errorf("could not set property %q", name)
	}
	s.properties[name] = value
	return nil
}

// Owner is a file's user and group. The guest reports owners, and enforces none.
type Owner struct{ UID, GID int }

// GetOwner returns the owner of a file, which is that of its directory until Chown names the file.
func (s *System) GetOwner(name string) Owner {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; len(name) > 1; name = path.Dir(name) {
		if owner, ok := s.owners[name]; ok {
			return owner
		}
	}
	return Owner{}
}

func (s *System) Chown(name string, owner Owner) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.owners[name] = owner
}

// RemoveAll removes a file or directory, and the ownership records below it.
func (s *System) RemoveAll(name string) error {
	prefix := name + "/"
	s.mu.Lock()
	maps.DeleteFunc(s.owners, func(file string, _ Owner) bool { return file == name || strings.HasPrefix(file, prefix) })
	s.mu.Unlock()
	return s.Files.RemoveAll(name)
}

// Android's fixed UIDs.
const (
	ServerUID   = 1000
	FirstAppUID = 10000
)

var users = map[int]string{shell.RootUID: "root", ServerUID: "system", shell.ShellUID: "shell"}

// FormatUser is the name that ls and ps show for a user or group.
func FormatUser(id int) string {
	switch {
	case users[id] != "":
		return users[id]
	case id >= FirstAppUID && id < 2*FirstAppUID:
		return "u0_a" + strconv.Itoa(id-FirstAppUID)
	}
	return strconv.Itoa(id)
}

// ParseUser is the inverse of FormatUser.
func ParseUser(name string) (int, error) {
	for id, known := range users {
		if name == known {
			return id, nil
		}
	}
	number, app := strings.CutPrefix(name, "u0_a")
	id, err := strconv.Atoi(number)
	if err != nil {
		return 0, fmt.Errorf("no such user %q", name)
	}
	if app {
		id += FirstAppUID
	}
	return id, nil
}
