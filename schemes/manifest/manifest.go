// Package manifest makes a scheme from a scheme.yaml: a vendor's libraries, a shim in Java, and
// the commands that prepare a base and build a patch. docs/vendors.md is the reference.
package manifest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/internal/yamlfile"
	"github.com/patchproof/patchproof/schemes"
)

// FileName is the name of the manifest in a scheme's directory.
const FileName = "scheme.yaml"

const (
	defaultHookTimeout = 10 * time.Minute
	// buildMargin is for what surrounds a hook: waiting for a turn, compiling and copying its inputs.
	buildMargin = 30 * time.Minute
)

// Scheme is a loaded manifest.
type Scheme struct {
	file        manifestFile
	description schemes.Description
	directory   *schemeDirectory
	library     library
	hooks       hookRunner
	baseCache   baseCache
	export      exportIndex
	// exportedBases maps the digestEntries of each intact exported base APK to its export. It is computed once.
	exportedBases func() map[string]exportedFix

	// keepFiles contains what the base hook left for the patch hook, by the SHA-256 of the prepared APK.
	keepFiles sync.Map
}

// Load reads the manifest at path, a file or its directory, and the files that it names. It compiles jars and Java
// sources that are not in the cache.
func Load(ctx context.Context, path string) (*Scheme, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	s := &Scheme{directory: &schemeDirectory{dir: filepath.Dir(path), sums: map[string]string{}}}
	content, err := s.directory.readFile(filepath.Base(path))
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%w; name a %s or its directory, as `patchproof scheme init DIR` writes them", err, FileName)
	} else if err != nil {
		return nil, err
	}
	if err := yamlfile.Decode(path, content, &s.file); err != nil {
		return nil, err
	}
	if err := s.load(ctx, path); err != nil {
		return nil, yamlfile.AddPosition(path, content, err)
	}
	return s, nil
}

func (s *Scheme) load(ctx context.Context, path string) error {
	f := &s.file
	if err := f.validate(); err != nil {
		return err
	}
	claims, err := f.parseClaims()
	if err != nil {
		return err
	}
	if err := s.hooks.load(f, s.directory); err != nil {
		return err
	}
	if err := s.library.load(ctx, f, s.directory); err != nil {
		return err
	}
	if f.Exported != "" {
		if err := s.loadExport(); err != nil {
			return wrapAtKey("exported", err)
		}
	}
	s.description = schemes.Description{
		ID: f.ID, Summary: strings.TrimSpace(f.Summary), Claims: claims, Path: path, Versions: f.Versions,
		Files: removeHostDirectories(s.directory.sums), SuiteVersion: s.export.SuiteVersion,
		Shim: f.Shim.Class, Application: f.App.Application, Exits: f.Delivery.EndsProcess, PrebuiltPatches: f.Exported != "",
		StartTimeout: f.Deadlines.Start, BuildTimeout: s.hooks.timeout + buildMargin,
	}
	return nil
}

// Describe implements schemes.Scheme.
func (s *Scheme) Describe() schemes.Description { return s.description }

// Prepare implements schemes.Scheme.
func (s *Scheme) Prepare(ctx context.Context, base schemes.Build) ([]byte, error) {
	return s.prepareBase(base, func(packed []byte) (baseHookOutput, error) {
		request := digestBuild(base) + " " + hashBytes(packed)
		callHook := func() (baseHookOutput, error) { return s.callBaseHook(ctx, base, packed, nil) }
		if s.file.Exported != "" { // an export pins its base APKs, and a hook that runs again may not reproduce them
			return getOrBuild(ctx, fmt.Sprintf("base %s %s", request, s.hooks.digest), callHook)
		}
		return s.baseCache.getOrCall(ctx, s.hooks.digest, request, callHook)
	})
}

func (s *Scheme) callBaseHook(ctx context.Context, base schemes.Build, packed []byte, workspace *hookWorkspace) (
	result baseHookOutput, err error,
) {
	err = s.hooks.callHook(ctx, hookCall{
		name: BaseHook, args: s.file.Hooks.Base, workspace: workspace,
		readOutput:   func(out string) error { return result.read(ctx, out, base) },
		writeRequest: func(dir string) (*hookRequest, error) { return s.writeBaseRequest(ctx, dir, base, packed) },
	})
	published := result
	published.Keep = nil
	s.hooks.warnOfSecrets(ctx, BaseHook, published.listContents()...)
	return result, err
}

// prepareBase builds the APK of base. If there is a base hook, getHookOutput returns its output for the APK packed.
func (s *Scheme) prepareBase(base schemes.Build, getHookOutput func(packed []byte) (baseHookOutput, error)) (
	[]byte, error,
) {
	data, err := s.library.buildAPK(base)
	if err != nil {
		return nil, err
	}
	var result baseHookOutput
	if len(s.file.Hooks.Base) > 0 {
		if result, err = getHookOutput(data); err != nil {
			return nil, err
		}
		if data, err = result.buildAPK(base, &s.library); err != nil {
			text := s.hooks.newRedactor("", s.file.Hooks.Base).Replace(err.Error())
			return nil, redactedError{"the output of the base hook: " + text, err}
		}
	}
	if s.file.Exported != "" {
		data = s.preferExportedBase(data, base.Key)
	}
	if len(result.Keep) > 0 {
		s.keepFiles.Store(sha256.Sum256(data), result.Keep)
	}
	return data, nil
}

// Patch implements schemes.Scheme. Patches are not cached: each run's fixes differ, and a base hook must not be able
// to read one.
func (s *Scheme) Patch(ctx context.Context, fix schemes.Fix) (schemes.Patch, error) {
	switch {
	case s.file.Exported != "":
		return s.readPrebuiltPatch(fix)
	case len(s.file.Hooks.Patch) == 0:
		return s.packFixedApp(fix.Fixed)
	}
	return s.callPatchHook(ctx, fix, nil)
}

func (s *Scheme) callPatchHook(ctx context.Context, fix schemes.Fix, workspace *hookWorkspace) (
	patch schemes.Patch, err error,
) {
	err = s.hooks.callHook(ctx, hookCall{
		name: PatchHook, args: s.file.Hooks.Patch, workspace: workspace,
		writeRequest: func(dir string) (*hookRequest, error) { return s.writePatchRequest(ctx, dir, fix) },
		readOutput: func(out string) (err error) {
			patch, err = s.readPatch(out)
			reason := s.hooks.newRedactor(filepath.Dir(out), s.file.Hooks.Patch).Replace(patch.Unsupported)
			patch.Unsupported = fsutil.RemoveHostDirectories(reason)
			return err
		},
	})
	s.hooks.warnOfSecrets(ctx, PatchHook, patch.Data)
	return patch, err
}

// packFixedApp is the patch of a scheme that has no tool: the fixed APK, without the probe or the library.
func (s *Scheme) packFixedApp(fixed schemes.Build) (patch schemes.Patch, err error) {
	patch = schemes.Patch{Extension: cmp.Or(s.file.Delivery.Extension, ".apk"), Hot: s.file.Delivery.Effect == hot}
	if fixed.Dex, err = fixed.AppDex(); err == nil {
		patch.Data, err = fixed.APK()
	}
	return patch, err
}

// patchResponse is the response of a patch hook.
type patchResponse struct {
	Patch       string `json:"patch,omitempty"`
	Effect      string `json:"effect,omitempty"`
	Unsupported string `json:"unsupported,omitempty"`
}

var errNoPatch = errors.New("there is no patch")

// readPatch reads the patch from the output directory out. Without a response, it is the only file there with the
// extension delivery.extension.
func (s *Scheme) readPatch(out string) (patch schemes.Patch, err error) {
	var response patchResponse
	if err := readResponse(out, &response); err != nil && !errors.Is(err, os.ErrNotExist) {
		return patch, err
	}
	effect := cmp.Or(strings.ToLower(response.Effect), s.file.Delivery.Effect, cold)
	switch {
	case effect != hot && effect != cold:
		return patch, fmt.Errorf("%s: the effect %q is neither hot nor cold", responseName, response.Effect)
	case response.Unsupported != "" && response.Patch != "":
		return patch, fmt.Errorf("%s has both patch and unsupported", responseName)
	case response.Unsupported != "":
		return schemes.Patch{Unsupported: response.Unsupported}, nil
	case response.Patch == "":
		if response.Patch, err = findOnlyFile(out, s.file.Delivery.Extension); err != nil {
			return patch, err
		}
	}
	patch = schemes.Patch{Extension: cmp.Or(s.file.Delivery.Extension, filepath.Ext(response.Patch)), Hot: effect == hot}
	if patch.Data, err = readFile(resolvePath(out, response.Patch)); err == nil && len(patch.Data) == 0 {
		err = fmt.Errorf("the patch %s is empty", response.Patch)
	}
	return patch, err
}

func findOnlyFile(dir, extension string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && name != responseName && !isHidden(name) &&
			(extension == "" || strings.EqualFold(filepath.Ext(name), extension)) {
			names = append(names, name)
		}
	}
	switch len(names) {
	case 0:
		return "", fmt.Errorf("%w: the output directory has no *%s, and no %s that names one", errNoPatch, extension,
			responseName)
	case 1:
		return names[0], nil
	}
	return "", fmt.Errorf("the output directory has %s: name the patch in %s", strings.Join(names, " and "), responseName)
}
