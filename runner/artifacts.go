package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/schemes"
)

// caseArtifacts are the APKs and patches that a scheme builds for a case, each on first use.
type caseArtifacts struct {
	c            *fixtures.Case
	scheme       schemes.Scheme
	targetSDK    int // of the APKs as the scheme built them
	buildTimeout time.Duration
	packageName  string
	markers      map[string]int32 // by build name

	baseApps cache[baseAppKey, caseApp]   // shared by all schemes
	builds   cache[string, preparedBuild] // by build name
	patches  cache[int, schemes.Patch]    // by step index
	size     atomic.Int64                 // the bytes in builds and patches
}

// preparedBuild is a build with the APK that the scheme made from it.
type preparedBuild struct {
	build     schemes.Build
	apk       []byte
	splits    [][]byte
	violation string
}

type artifactsKey struct {
	c         *fixtures.Case
	schemeID  string
	targetSDK int
}

// baseAppKey contains every input of buildApp for a base build.
type baseAppKey struct {
	c           *fixtures.Case
	application string
}

// maxArtifactBytes bounds the artifacts that a runner retains. A case's take about 100 KB with a reference scheme.
const maxArtifactBytes = 48 << 20

// getArtifacts returns the artifacts of c for scheme, with the base build prepared.
func (r *Runner) getArtifacts(ctx context.Context, c *fixtures.Case, scheme schemes.Scheme, targetSDK int) (
	*caseArtifacts, error,
) {
	description := scheme.Describe()
	key := artifactsKey{c, description.ID, targetSDK}
	if independent, ok := scheme.(schemes.TargetIndependentScheme); ok && independent.IsTargetIndependent() {
		key.targetSDK = 0
	}
	defer r.artifacts.evictBeyond(maxArtifactBytes, func(a *caseArtifacts) int64 { return a.size.Load() })
	return r.artifacts.getOrBuild(ctx, key, func() (*caseArtifacts, error) {
		id := sha256.Sum256([]byte(c.ID + " " + description.ID))
		a := &caseArtifacts{
			c: c, scheme: scheme, targetSDK: targetSDK, buildTimeout: r.Timeouts.withSchemeOverrides(scheme).Build,
			packageName: fmt.Sprintf("%st%x", devices.PackagePrefix, id[:5]), markers: map[string]int32{},
			baseApps: r.baseApps, builds: newCache[string, preparedBuild](), patches: newCache[int, schemes.Patch](),
		}
		base, err := a.prepareAPK(ctx, fixtures.Base)
		if err != nil {
			return nil, err
		}
		// The marker values are generated after the base is built, so the base cannot contain them.
		for build := range c.Builds {
			if build != fixtures.Base {
				a.markers[build] = 100_000_000 + rand.Int32N(900_000_000)
			}
		}
		if prebuilt, ok := scheme.(schemes.PrebuiltPatchScheme); ok && description.PrebuiltPatches {
			maps.Copy(a.markers, prebuilt.MarkerValues(base.build))
		}
		return a, nil
	})
}

// BuildArtifacts makes scheme build every APK and patch of c, with no device. It returns the random
// marker value of each build.
func BuildArtifacts(ctx context.Context, c *fixtures.Case, scheme schemes.Scheme, targetSDK int) (
	map[string]int32, error,
) {
	a, err := New(nil, 1).getArtifacts(ctx, c, scheme, targetSDK)
	if err != nil {
		return nil, err
	}
	for i, step := range c.Steps {
		switch step.Verb {
		case fixtures.DoApply:
			_, err = a.buildPatch(ctx, i)
		case fixtures.DoUpgrade:
			_, err = a.prepareAPK(ctx, step.Object)
		}
		if err != nil {
			return nil, err
		}
	}
	return a.markers, nil
}

// getApp returns the case's build called name as an app with versionCode.
func (a *caseArtifacts) getApp(ctx context.Context, name string, versionCode int) (app caseApp, err error) {
	description := a.scheme.Describe()
	build := func() (caseApp, error) { return buildApp(a.c, name, a.markers[name], description) }
	if name == fixtures.Base {
		app, err = a.baseApps.getOrBuild(ctx, baseAppKey{a.c, description.Application}, build)
	} else {
		app, err = build()
	}
	app.Package, app.TargetSDK, app.VersionCode = a.packageName, a.targetSDK, versionCode
	if a.c.Manifest != "" {
		app.Manifest = []string{strings.ReplaceAll(a.c.Manifest, "${applicationId}", a.packageName)}
	}
	return app, err
}

// prepareAPK returns the scheme's APK for the build called name. Each upgrade has a higher version code.
func (a *caseArtifacts) prepareAPK(ctx context.Context, name string) (preparedBuild, error) {
	return a.builds.getOrBuild(ctx, name, func() (p preparedBuild, err error) {
		upgradeIndex := slices.IndexFunc(a.c.Steps, func(step fixtures.Step) bool {
			return step.Verb == fixtures.DoUpgrade && step.Object == name
		})
		app, err := a.getApp(ctx, name, max(upgradeIndex, 0)+1)
		if err != nil {
			return p, err
		}
		p.build = app.Build
		ctx, cancel := context.WithTimeout(ctx, a.buildTimeout)
		defer cancel()
		if p.apk, err = a.scheme.Prepare(ctx, p.build); err != nil {
			return p, fmt.Errorf("prepare %s: %w", name, err)
		}
		if p.violation, err = inspectAPK(p.apk, a.c, a.scheme.Describe(), a.packageName, a.targetSDK); err != nil {
			return p, fmt.Errorf("the APK prepared from %s: %w", name, err)
		}
		p.splits, err = app.packSplits(p.apk)
		a.addSize(slices.Concat([][]byte{p.apk}, p.splits, p.build.Dex)...)
		return p, err
	})
}

// getInstallableBuild is prepareAPK with APKs whose targetSdkVersion is targetSDK.
func (a *caseArtifacts) getInstallableBuild(ctx context.Context, name string, targetSDK int) (preparedBuild, error) {
	p, err := a.prepareAPK(ctx, name)
	if err != nil || p.violation != "" || targetSDK == a.targetSDK {
		return p, err
	}
	files := append([][]byte{p.apk}, p.splits...)
	for i, data := range files {
		archive, err := apk.Open(data)
		if err == nil {
			files[i], err = archive.Retarget(targetSDK, apk.LoadTestKey())
		}
		if err != nil {
			return p, fmt.Errorf("set the targetSdk of %s to %d: %w", name, targetSDK, err)
		}
	}
	p.apk, p.splits = files[0], files[1:]
	return p, nil
}

func (a *caseArtifacts) addSize(files ...[]byte) {
	for _, data := range files {
		a.size.Add(int64(len(data)))
	}
}

var extensionPattern = regexp.MustCompile(`^(\.[A-Za-z0-9]{1,16})?$`)

// buildPatch returns the patch that the case's step at stepIndex delivers.
func (a *caseArtifacts) buildPatch(ctx context.Context, stepIndex int) (schemes.Patch, error) {
	return a.patches.getOrBuild(ctx, stepIndex, func() (patch schemes.Patch, err error) {
		step := a.c.Steps[stepIndex]
		base, err := a.prepareAPK(ctx, a.c.PatchBase(stepIndex))
		if err != nil {
			return patch, err
		}
		fixed, err := a.getApp(ctx, step.Object, base.build.VersionCode)
		if err != nil {
			return patch, err
		}
		fix := schemes.Fix{Base: base.build, BaseAPK: base.apk, Fixed: fixed.Build, Changes: a.c.Changes}
		if step.Damage == fixtures.WrongSigner || step.Damage == fixtures.Unsigned {
			fix.Fixed.Key = convertKey(apk.LoadOtherKey())
		}
		ctx, cancel := context.WithTimeout(ctx, a.buildTimeout)
		defer cancel()
		patch, err = a.scheme.Patch(ctx, fix)
		switch {
		case err != nil:
			err = fmt.Errorf("build the patch to %s: %w", step.Object, err)
		case patch.Unsupported != "":
		case !extensionPattern.MatchString(patch.Extension):
			err = fmt.Errorf("build the patch to %s: %q is not a file extension", step.Object, patch.Extension)
		case step.Damage == fixtures.Truncated:
			patch.Data = patch.Data[:len(patch.Data)/2]
		case step.Damage == fixtures.Altered:
			patch.Data, err = corruptPatch(patch.Data)
		case step.Damage == fixtures.Unsigned:
			patch.Data, err = removeSignature(patch.Data)
		}
		a.addSize(patch.Data)
		return patch, err
	})
}
