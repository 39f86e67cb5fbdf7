package manifest

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/yamlfile"
	"github.com/patchproof/patchproof/schemes"
)

// version is that of scheme.yaml, of the hooks' JSON and of an export.
const version = 1

// manifestFile is scheme.yaml. scheme.schema.json describes the same keys.
type manifestFile struct {
	Version  string            `yaml:"version"`
	ID       string            `yaml:"id"`
	Summary  string            `yaml:"about"`
	Versions map[string]string `yaml:"versions"`
	Claims   struct {
		API       yamlfile.List `yaml:"api"`
		Changes   yamlfile.List `yaml:"changes"`
		TargetSDK string        `yaml:"target_sdk"`
	} `yaml:"claims"`
	App struct {
		Libraries   yamlfile.List     `yaml:"libraries"`
		Files       map[string]string `yaml:"files"`
		Manifest    string            `yaml:"manifest"`
		Application string            `yaml:"application"`
	} `yaml:"app"`
	Shim struct {
		Class     string        `yaml:"class"`
		Source    string        `yaml:"source"`
		Prebuilt  string        `yaml:"prebuilt"`
		ClassPath yamlfile.List `yaml:"class_path"`
	} `yaml:"shim"`
	Hooks struct {
		Base       yamlfile.List `yaml:"base"`
		Patch      yamlfile.List `yaml:"patch"`
		Uses       yamlfile.List `yaml:"uses"`
		Env        yamlfile.List `yaml:"env"`
		ClassFiles bool          `yaml:"class_files"`
	} `yaml:"hooks"`
	Exported string `yaml:"exported"`
	Delivery struct {
		Extension   string `yaml:"extension"`
		Effect      string `yaml:"effect"`
		EndsProcess bool   `yaml:"ends_process"`
	} `yaml:"delivery"`
	Deadlines struct {
		Start time.Duration `yaml:"start"`
		Hook  time.Duration `yaml:"hook"`
	} `yaml:"deadlines"`
}

// wrapAtKey attributes err, unless it is nil, to a path of keys such as "app.libraries.0".
func wrapAtKey(key string, err error) error {
	if err == nil {
		return nil
	}
	return yamlfile.WrapAtPath(key, fmt.Errorf("%s: %w", strings.TrimRight(key, ".0123456789"), err))
}

func newKeyError(key, format string, args ...any) error {
	return wrapAtKey(key, fmt.Errorf(format, args...))
}

func formatItemKey(key string, index int) string { return key + "." + strconv.Itoa(index) }

var (
	validID        = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)
	validClass     = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(\.[\pL_$][\pL\pN_$]*)*$`)
	validExtension = regexp.MustCompile(`^(\.[A-Za-z0-9]{1,16})?$`)
	validVariable  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	reservedEntry  = regexp.MustCompile(`^(classes\d*\.dex|AndroidManifest\.xml)$`)
	signatureEntry = regexp.MustCompile(`^META-INF/(MANIFEST\.MF|[^/]*\.(SF|RSA|DSA|EC))$`)
)

// The ways in which a patch takes effect.
const (
	hot  = "hot"
	cold = "cold"
)

const (
	maxLevel   = 99
	maxTimeout = 24 * time.Hour
)

// validate checks the values that need no other file, and normalizes those of the key delivery.
func (f *manifestFile) validate() error {
	f.Delivery.Effect = strings.ToLower(f.Delivery.Effect)
	if f.Delivery.Extension != "" {
		f.Delivery.Extension = "." + strings.TrimPrefix(f.Delivery.Extension, ".")
	}
	switch {
	case f.Version != "" && strings.TrimSuffix(f.Version, ".0") != strconv.Itoa(version):
		return newKeyError("version", "this patchproof reads version %d, not %q", version, f.Version)
	case f.ID == "":
		return newKeyError("id", "a scheme needs an id")
	case f.Shim.Class == "":
		return newKeyError("shim.class", "a scheme needs a class that implements patchproof.probe.Shim")
	case !validID.MatchString(f.ID):
		return newKeyError("id", "%q is not a name of up to 64 letters, digits, dots and hyphens", f.ID)
	case !validClass.MatchString(f.Shim.Class):
		return newKeyError("shim.class", "%q is not a class such as com.acme.AcmeShim", f.Shim.Class)
	case f.App.Application != "" && !validClass.MatchString(f.App.Application):
		return newKeyError("app.application", "%q is not a class such as com.acme.AcmeApplication", f.App.Application)
	case !validExtension.MatchString(f.Delivery.Extension):
		return newKeyError("delivery.extension", "%q is not a file extension such as .jar", f.Delivery.Extension)
	case !slices.Contains([]string{"", hot, cold}, f.Delivery.Effect):
		return newKeyError("delivery.effect", "%q is neither hot nor cold", f.Delivery.Effect)
	case f.Deadlines.Start < 0 || f.Deadlines.Start > maxTimeout:
		return newKeyError("deadlines.start", "%s is not between 0 and %s", f.Deadlines.Start, maxTimeout)
	case f.Deadlines.Hook < 0 || f.Deadlines.Hook > maxTimeout:
		return newKeyError("deadlines.hook", "%s is not between 0 and %s", f.Deadlines.Hook, maxTimeout)
	case f.Exported != "" && len(f.Hooks.Patch) > 0:
		return newKeyError("exported", "patches come from hooks.patch or from an export, not from both")
	}
	for i, name := range f.Hooks.Env {
		if !validVariable.MatchString(name) {
			return newKeyError(formatItemKey("hooks.env", i), "%q is not the name of an environment variable", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.App.Files)) {
		if err := checkEntry(name); err != nil {
			return wrapAtKey("app.files", err)
		}
	}
	return cmp.Or(checkArguments("hooks.base", f.Hooks.Base, hookRequest{Base: &buildFiles{}}),
		checkArguments("hooks.patch", f.Hooks.Patch, hookRequest{Base: &buildFiles{}, Fixed: &buildFiles{}}))
}

// checkEntry refuses a name that a scheme may not give to a file in the APK.
func checkEntry(name string) error {
	if !fs.ValidPath(name) || name == "." || strings.Contains(name, `\`) ||
		reservedEntry.MatchString(name) || signatureEntry.MatchString(name) {
		return fmt.Errorf("%q cannot be added to an APK; a name such as assets/sdk.bin can", name)
	}
	return nil
}

func (f *manifestFile) parseClaims() (claims schemes.Claims, err error) {
	claims.Hot = f.Delivery.Effect == hot
	err = forEachWord("claims.api", f.Claims.API, func(word string) error {
		var levels apilevel.Range
		if err := levels.UnmarshalText([]byte(word)); err != nil {
			return err
		} else if max(levels.Min, levels.Max) > maxLevel {
			return fmt.Errorf("%q is not an API level", word)
		}
		claims.API = append(claims.API, levels)
		return nil
	})
	err = cmp.Or(err, forEachWord("claims.changes", f.Claims.Changes, func(word string) error {
		change := fixtures.Change(strings.ToLower(word))
		if !slices.Contains(fixtures.Changes(), change) {
			return fmt.Errorf("unknown change %q: the kinds are %v", word, fixtures.Changes())
		} else if !slices.Contains(claims.Changes, change) {
			claims.Changes = append(claims.Changes, change)
		}
		return nil
	}))
	if err != nil || f.Claims.TargetSDK == "" {
		return claims, err
	}
	claims.TargetSDK, err = strconv.Atoi(f.Claims.TargetSDK)
	if err != nil || claims.TargetSDK < 1 || claims.TargetSDK > maxLevel {
		return claims, newKeyError("claims.target_sdk", "%q is not an API level", f.Claims.TargetSDK)
	}
	return claims, nil
}

// forEachWord visits a list that must not be empty, and whose items may be joined by commas.
func forEachWord(key string, list []string, visit func(string) error) error {
	if len(list) == 0 {
		return newKeyError(key, "a scheme must claim at least one")
	}
	for i, words := range list {
		for word := range strings.SplitSeq(words, ",") {
			if err := visit(strings.TrimSpace(word)); err != nil {
				return wrapAtKey(formatItemKey(key, i), err)
			}
		}
	}
	return nil
}
