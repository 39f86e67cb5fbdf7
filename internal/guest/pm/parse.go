package pm

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
)

// packageError is a failure with the code that pm prints.
type packageError struct{ code, message string }

func (f *packageError) Error() string { return f.code + ": " + f.message }

// parsedAPK is the data that depends only on an APK's content.
type parsedAPK struct {
	manifest    *apk.Manifest
	certificate []byte
	hasDex      bool
	libraries   []string // entries under lib/
}

// stagedAPK is one APK of an install.
type stagedAPK struct {
	*parsedAPK
	data []byte
}

const (
	maxCachedAPKs = 4096
	notAPKCode    = "INSTALL_PARSE_FAILED_NOT_APK"
)

var (
	packageName = regexp.MustCompile(`^[A-Za-z]\w*(\.[A-Za-z]\w*)+$`)
	splitName   = regexp.MustCompile(`^([A-Za-z]\w*(\.[A-Za-z]\w*)*)?$`)
	library     = regexp.MustCompile(`^lib/[^/]+/lib[\w+,.=-]+\.so$`) // as NativeLibraryHelper accepts them
)

// stageAPKs parses the APKs of one install, and checks that they are one base and its splits, as
// PackageInstallerSession does. It returns the base first, and the splits sorted by name.
func (m *Manager) stageAPKs(files [][]byte) ([]stagedAPK, error) {
	var apks []stagedAPK
	for _, data := range files {
		content, err := m.parseCachedAPK(data)
		if err != nil {
			return nil, err
		}
		apks = append(apks, stagedAPK{content, data})
	}
	slices.SortFunc(apks, func(a, b stagedAPK) int { return strings.Compare(a.manifest.Split, b.manifest.Split) })
	if len(apks) == 0 || apks[0].manifest.Split != "" {
		return nil, newInvalidAPKError("Full install must include a base package")
	}
	base := apks[0]
	for i, split := range apks[1:] {
		switch name := split.manifest.Split; {
		case name == apks[i].manifest.Split:
			return nil, newInvalidAPKError("Split %q was defined multiple times", name)
		case split.manifest.Package != base.manifest.Package:
			return nil, newInvalidAPKError("%s package %s inconsistent with %s", name, split.manifest.Package,
				base.manifest.Package)
		case split.manifest.VersionCode != base.manifest.VersionCode:
			return nil, newInvalidAPKError("%s version code %d inconsistent with %d", name, split.manifest.VersionCode,
				base.manifest.VersionCode)
		case !bytes.Equal(split.certificate, base.certificate):
			return nil, newInvalidAPKError("%s signatures are inconsistent", name)
		}
	}
	return apks, nil
}

func newInvalidAPKError(format string, args ...any) error {
	return &packageError{"INSTALL_FAILED_INVALID_APK", fmt.Sprintf(format, args...)}
}

// parseCachedAPK reads and verifies an APK, once for each content.
func (m *Manager) parseCachedAPK(data []byte) (*parsedAPK, error) {
	key := sha256.Sum256(data)
	m.mu.Lock()
	p := m.parsed[key]
	m.mu.Unlock()
	if p != nil {
		return p, nil
	}
	p, err := parseAPK(data, m.system.API)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.parsed) >= maxCachedAPKs {
		clear(m.parsed)
	}
	m.parsed[key] = p
	return p, nil
}

func parseAPK(data []byte, api int) (*parsedAPK, error) {
	archive, err := apk.Open(data)
	var manifest *apk.Manifest
	if err == nil {
		manifest, err = archive.ReadManifest()
	}
	switch {
	case err != nil && api >= apilevel.Nougat:
		code := notAPKCode
		if api < apilevel.Pie {
			code = "INSTALL_PARSE_FAILED_UNEXPECTED_EXCEPTION"
		}
		return nil, &packageError{code, "Failed to parse base.apk: " + err.Error()}
	case err != nil:
		return nil, newInvalidAPKError("%v", err)
	case !packageName.MatchString(manifest.Package):
		return nil, &packageError{"INSTALL_PARSE_FAILED_BAD_PACKAGE_NAME", "Invalid manifest package"}
	case !splitName.MatchString(manifest.Split):
		return nil, &packageError{"INSTALL_PARSE_FAILED_BAD_PACKAGE_NAME", "Invalid manifest split"}
	case manifest.MinSDK > api:
		return nil, &packageError{"INSTALL_FAILED_OLDER_SDK", "Requires newer sdk version"}
	}
	certificate, err := archive.Verify(api)
	if err != nil {
		return nil, &packageError{"INSTALL_PARSE_FAILED_NO_CERTIFICATES", "Failed to collect certificates from base.apk: " +
			err.Error()}
	}
	p := &parsedAPK{manifest: manifest, certificate: certificate.Raw, hasDex: archive.HasEntry("classes.dex")}
	for _, name := range archive.ListNames() {
		if strings.HasPrefix(name, "lib/") && library.MatchString(name) {
			p.libraries = append(p.libraries, name)
		}
	}
	return p, nil
}
