package pm

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"syscall"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/guest/system"
)

type installOptions struct {
	replace, downgrade bool
	profile            []byte // from the base APK's dex metadata, or nil
}

// installPackage adds or updates the package whose base and splits are files.
// A failed update leaves the old version in place.
func (m *Manager) installPackage(ctx context.Context, files [][]byte, options installOptions) error {
	apks, err := m.stageAPKs(files)
	if err != nil {
		return err
	}
	content := apks[0].parsedAPK
	libraries, err := m.resolveSharedLibraries(ctx, content.manifest)
	if err != nil {
		return err
	}
	return m.withPackageLock(ctx, content.manifest.Package, func(old *Package) error {
		if err := m.checkUpdate(content, old, options); err != nil {
			return err
		}
		currentTime := time.Now()
		p := &Package{Manifest: content.manifest, Certificate: content.certificate, FirstInstall: currentTime,
			LastUpdate: currentTime, SharedLibraries: libraries, slot: 1}
		p.Stopped.Store(true)
		if old != nil {
			p.UID, p.FirstInstall, p.slot = old.UID, old.FirstInstall, 3-old.slot
			p.Whitelisted.Store(old.Whitelisted.Load())
		} else {
			p.UID = m.allocateUID()
		}
		m.assignPaths(p, apks)
		if err := m.unpackAPKs(ctx, p, apks, options.profile); err != nil {
			if old == nil {
				return errors.Join(err, m.removePackageFiles(p, false))
			}
			return errors.Join(err, m.removeCode(p))
		}
		m.mu.Lock()
		m.packages[p.Package] = p
		m.mu.Unlock()
		if old == nil {
			return nil
		}
		m.Stop(old, "update pkg")
		if m.system.API >= apilevel.Marshmallow {
			defer m.SendRemovedBroadcast(p)
		}
		return errors.Join(m.removeCode(old), m.system.Files.RemoveAll(p.DataDir+"/code_cache"))
	})
}

// checkUpdate applies the rules for installing over an existing package.
func (m *Manager) checkUpdate(content *parsedAPK, old *Package, options installOptions) error {
	api, name := m.system.API, content.manifest.Package
	switch {
	case old == nil:
	case !options.replace:
		return &packageError{"INSTALL_FAILED_ALREADY_EXISTS", "Attempt to re-install " + name +
			" without first uninstalling."}
	case content.manifest.VersionCode < old.VersionCode && !options.downgrade:
		return &packageError{"INSTALL_FAILED_VERSION_DOWNGRADE", ""}
	case bytes.Equal(content.certificate, old.Certificate):
	case api < apilevel.ART:
		return &packageError{"INSTALL_PARSE_FAILED_INCONSISTENT_CERTIFICATES", ""}
	default:
		return &packageError{"INSTALL_FAILED_UPDATE_INCOMPATIBLE", "Package " + name +
			" signatures do not match the previously installed version; ignoring!"}
	}
	return nil
}

func (m *Manager) unpackAPKs(ctx context.Context, p *Package, apks []stagedAPK, profile []byte) error {
	files := m.system.Files
	if err := files.MkdirAll(path.Dir(p.APK), 0o755); err != nil {
		return err
	}
	for _, staged := range apks {
		file := p.getAPKPath(staged.manifest.Split)
		if staged.manifest.HasCode && !staged.hasDex {
			if m.system.API < apilevel.Nougat {
				return &packageError{"INSTALL_FAILED_DEXOPT", "no classes.dex"}
			}
			return newInvalidAPKError("Package %s code is missing", file)
		}
		if err := files.WriteFile(file, staged.data, 0o644); err != nil {
			return err
		}
	}
	if err := m.extractLibraries(p, apks); err != nil {
		return err
	}
	// The profiles describe the old code.
	if err := m.resetProfiles(p); err != nil {
		return err
	}
	if profile != nil {
		if err := files.WriteFile(p.getReferenceProfileDir()+"/"+profileName, profile, 0o640); err != nil {
			return err
		}
	}
	// From Android 7 an app is installed even if dex2oat fails, and then runs from its APK.
	err := m.compilePackage(ctx, p, compilation{m.getInstallFilter(), "install"})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil && (m.system.API < apilevel.Nougat || !errors.As(err, new(*packageError))) {
		return err
	}
	return m.createDataDirectory(p)
}

// extractLibraries copies out the native libraries of the best ABI that any of apks has.
func (m *Manager) extractLibraries(p *Package, apks []stagedAPK) error {
	apks = slices.DeleteFunc(slices.Clone(apks), func(staged stagedAPK) bool { return len(staged.libraries) == 0 })
	for _, abi := range m.system.ListABIs() {
		total := 0
		for _, staged := range apks {
			count, err := m.extractABI(p, staged, abi)
			if err != nil {
				return err
			}
			total += count
		}
		if total > 0 {
			return nil
		}
	}
	if len(apks) == 0 || m.system.API < apilevel.ART {
		return nil
	}
	return &packageError{"INSTALL_FAILED_NO_MATCHING_ABIS", "Failed to extract native libraries, res=-113"}
}

// extractABI copies the libraries that staged has for abi to p.LibDir, and returns their number.
func (m *Manager) extractABI(p *Package, staged stagedAPK, abi string) (count int, err error) {
	archive, err := apk.Open(staged.data)
	if err != nil {
		return 0, err
	}
	for _, name := range staged.libraries {
		if path.Dir(name) != "lib/"+abi {
			continue
		}
		code, err := archive.ReadEntry(name)
		if err != nil {
			return 0, newInvalidAPKError("%v", err)
		}
		if err := m.system.Files.MkdirAll(p.LibDir, 0o755); err != nil {
			return 0, err
		}
		if err := m.system.Files.WriteFile(p.LibDir+"/"+path.Base(name), code, 0o755); err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

func (m *Manager) createDataDirectory(p *Package) error {
	m.system.Chown(p.DataDir, system.Owner{UID: p.UID, GID: p.UID})
	return m.system.Files.MkdirAll(p.DataDir+"/cache", 0o771)
}

// resetProfiles leaves the package's profile directories empty, with installd's owners.
func (m *Manager) resetProfiles(p *Package) error {
	s := m.system
	if s.API < apilevel.Profiles {
		return nil
	}
	shared := system.Owner{UID: p.GetSharedGID(), GID: p.GetSharedGID()}
	if s.API >= apilevel.Pie {
		shared.UID = system.ServerUID
	}
	for dir, owner := range map[string]system.Owner{p.getReferenceProfileDir(): shared,
		p.getCurrentProfileDir(): {UID: p.UID, GID: p.UID}} {
		if err := errors.Join(s.RemoveAll(dir), s.Files.MkdirAll(dir, 0o770)); err != nil {
			return err
		}
		s.Chown(dir, owner)
	}
	return nil
}

func (m *Manager) removeCode(p *Package) error {
	files := m.system.Files
	err := errors.Join(files.RemoveAll(p.LibDir), m.system.RemoveAll(p.codePath))
	for _, file := range p.codeFiles {
		err = errors.Join(err, files.RemoveAll(file.oat))
	}
	return err
}

// removePackageFiles deletes the code and profiles of p, and its data unless keepData is true.
func (m *Manager) removePackageFiles(p *Package, keepData bool) error {
	s := m.system
	err := m.removeCode(p)
	if s.API >= apilevel.Profiles {
		err = errors.Join(err, s.RemoveAll(p.getReferenceProfileDir()), s.RemoveAll(p.getCurrentProfileDir()))
	}
	if !keepData {
		err = errors.Join(err, s.RemoveAll(p.DataDir))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.uids, p.UID)
	return err
}

var errUnknownPackage = &packageError{code: "DELETE_FAILED_INTERNAL_ERROR"}

// withInstalledPackage is withPackageLock, but returns errUnknownPackage if name is not installed.
func (m *Manager) withInstalledPackage(ctx context.Context, name string, do func(*Package) error) error {
	return m.withPackageLock(ctx, name, func(p *Package) error {
		if p == nil {
			return errUnknownPackage
		}
		return do(p)
	})
}

func (m *Manager) uninstallPackage(ctx context.Context, name string, keepData bool) error {
	return m.withInstalledPackage(ctx, name, func(p *Package) error {
		m.mu.Lock()
		delete(m.packages, name)
		m.mu.Unlock()
		m.Stop(p, "uninstall pkg")
		return m.removePackageFiles(p, keepData)
	})
}

func (m *Manager) clearData(ctx context.Context, name string) error {
	return m.withInstalledPackage(ctx, name, func(p *Package) error {
		m.Stop(p, "clear data")
		return errors.Join(m.system.RemoveAll(p.DataDir), m.createDataDirectory(p), m.resetProfiles(p))
	})
}

// toPackageError returns err with the code that pm prints for it.
func toPackageError(err error) *packageError {
	if f, ok := errors.AsType[*packageError](err); ok {
		return f
	}
	if errors.Is(err, syscall.ENOSPC) {
		return &packageError{"INSTALL_FAILED_INSUFFICIENT_STORAGE", err.Error()}
	}
	return &packageError{"INSTALL_FAILED_INTERNAL_ERROR", err.Error()}
}
