// Package pm is the guest's package manager and installd: the pm command and its newer forms.
package pm

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/guest/system"
)

// Package is one installed version of an app.
type Package struct {
	*apk.Manifest
	Certificate              []byte // DER
	UID                      int
	APK, DataDir, LibDir     string
	FirstInstall, LastUpdate time.Time
	// SplitAPKs are sorted by split name. SharedLibraries are the jars of the <uses-library> elements.
	SplitAPKs, SharedLibraries []string
	// Stopped is true from an install or a force-stop until a component starts.
	Stopped atomic.Bool
	// Whitelisted is whether the app may start services in the background.
	Whitelisted atomic.Bool

	slot      int        // 1 or 2: an update is installed beside the version that it replaces
	codePath  string     // the APK or, from Android 5, its directory
	oat       string     // of the base APK
	codeFiles []codeFile // the APKs that have code, in class path order
	compiled  atomic.Pointer[compilation]
}

// codeFile is an APK or jar, and the file that it is compiled to.
type codeFile struct{ path, oat string }

// Manager holds the installed packages. Work on one package never waits for work on another.
type Manager struct {
	// Stop kills a package's processes and waits for them.
	Stop func(p *Package, reason string)
	// SendRemovedBroadcast stops the processes of an upgraded package again, in the background.
	SendRemovedBroadcast func(p *Package)

	system   *system.System
	mu       sync.Mutex
	packages map[string]*Package
	busy     map[string]chan struct{}
	uids     map[int]bool
	parsed   map[[sha256.Size]byte]*parsedAPK

	sessions      map[string]*installSession
	lastSessionID int
}

// New returns a manager without packages.
func New(s *system.System) *Manager {
	return &Manager{
		system: s, packages: map[string]*Package{}, busy: map[string]chan struct{}{},
		uids: map[int]bool{}, parsed: map[[sha256.Size]byte]*parsedAPK{}, sessions: map[string]*installSession{},
	}
}

// FindPackage returns an installed package, or nil.
func (m *Manager) FindPackage(name string) *Package {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.packages[name]
}

// ListPackages lists the installed packages by name.
func (m *Manager) ListPackages() []*Package {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.packages),
		func(a, b *Package) int { return strings.Compare(a.Package, b.Package) })
}

// withPackageLock calls do with the package name, or nil if it is not installed, under that package's lock.
func (m *Manager) withPackageLock(ctx context.Context, name string, do func(*Package) error) error {
	m.mu.Lock()
	for other := m.busy[name]; other != nil; other = m.busy[name] {
		m.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
			return ctx.Err()
		}
		m.mu.Lock()
	}
	done, p := make(chan struct{}), m.packages[name]
	m.busy[name] = done
	m.mu.Unlock()
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.busy, name)
		close(done)
	}()
	return do(p)
}

func (m *Manager) allocateUID() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	uid := system.FirstAppUID
	for m.uids[uid] {
		uid++
	}
	m.uids[uid] = true
	return uid
}

// assignPaths sets the paths of p, whose base and splits are apks, for the device's API level.
func (m *Manager) assignPaths(p *Package, apks []stagedAPK) {
	s, name := m.system, p.Package+"-"+strconv.Itoa(p.slot)
	if s.API >= apilevel.Oreo {
		// A device generates a random suffix. This one is equally hard to guess, but deterministic.
		sum := sha256.Sum256([]byte(name))
		name = p.Package + "-" + base64.URLEncoding.EncodeToString(sum[:16])
	}
	p.DataDir, p.codePath = "/data/data/"+p.Package, "/data/app/"+name
	p.APK, p.LibDir = p.codePath+"/base.apk", p.codePath+"/lib/"+s.ISA
	if s.API < apilevel.ART {
		p.codePath += ".apk"
		p.APK, p.LibDir = p.codePath, "/data/app-lib/"+name
	}
	p.oat = m.getOatPath(p.APK)
	for _, staged := range apks {
		file := p.getAPKPath(staged.manifest.Split)
		if file != p.APK {
			p.SplitAPKs = append(p.SplitAPKs, file)
		}
		if staged.manifest.HasCode {
			p.codeFiles = append(p.codeFiles, codeFile{file, m.getOatPath(file)})
		}
	}
}

// getAPKPath returns the path of split, or of the base APK if split is empty.
func (p *Package) getAPKPath(split string) string {
	if split == "" {
		return p.APK
	}
	return p.codePath + "/split_" + split + ".apk"
}

// getOatPath returns the file that the installed APK at apkPath is compiled to.
func (m *Manager) getOatPath(apkPath string) string {
	if m.system.API < apilevel.Marshmallow {
		return m.getDalvikCachePath(apkPath)
	}
	return path.Join(path.Dir(apkPath), "oat", m.system.ISA, strings.TrimSuffix(path.Base(apkPath), "apk")+"odex")
}

func (m *Manager) getDalvikCachePath(archivePath string) string {
	return m.system.GetDalvikCacheDir() + "/" + strings.ReplaceAll(archivePath[1:], "/", "@") + "@classes.dex"
}

func (p *Package) getReferenceProfileDir() string { return "/data/misc/profiles/ref/" + p.Package }
func (p *Package) getCurrentProfileDir() string   { return "/data/misc/profiles/cur/0/" + p.Package }

// GetSharedGID is the group that all users' copies of the app share.
func (p *Package) GetSharedGID() int { return p.UID + 40000 }
