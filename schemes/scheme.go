// Package schemes defines a way to patch an app. A scheme prepares the base, builds patches, and
// supplies the code that loads them. It knows no case.
package schemes

import (
	"context"
	"slices"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
)

// Scheme is a hot-fix technique or SDK. Its methods may be called from several goroutines.
type Scheme interface {
	// Describe returns the same value every time.
	Describe() Description
	// Prepare makes the APK that is installed first. It must contain the shim, and the probe's
	// classes unchanged.
	Prepare(ctx context.Context, base Build) (apk []byte, err error)
	// Patch makes the patch from a base to a fixed build.
	Patch(ctx context.Context, fix Fix) (Patch, error)
}

// Description is what the harness knows about a scheme.
type Description struct {
	ID      string `json:"id"`
	Summary string `json:"about"`
	Claims  Claims `json:"claims"`
	// Path is the manifest that the scheme came from, if it did.
	Path string `json:"-"`
	// Versions contains the versions of the scheme's parts, such as its tool and its runtime.
	Versions map[string]string `json:"versions,omitempty"`
	// Files contains the SHA-256 of each file that the scheme is made of, by its path from the manifest.
	Files map[string]string `json:"files,omitempty"`
	// Shim names the class in the app that implements patchproof.probe.Shim.
	Shim string `json:"-"`
	// Application names a class for the app's Application to extend, if the scheme needs that.
	Application string `json:"-"`
	// Exits is true if the scheme ends the app's process after accepting a patch.
	Exits bool `json:"-"`
	// StartTimeout bounds one start of the app, and BuildTimeout one call of Prepare or Patch. Zero selects
	// the runner's timeout.
	StartTimeout time.Duration `json:"-"`
	BuildTimeout time.Duration `json:"-"`
	// PrebuiltPatches is true if the patches were made before the run, from exported inputs. Their author
	// knew what the fixes return before the run built its bases.
	PrebuiltPatches bool `json:"by_hand,omitempty"`
	// SuiteVersion is the only suite that the prebuilt patches are valid for, or 0 for any.
	SuiteVersion int `json:"-"`
}

// PrebuiltPatchScheme is a Scheme whose patches were made before the run. The runner uses it only if
// Description.PrebuiltPatches is true.
type PrebuiltPatchScheme interface {
	// MarkerValues returns the random marker values of the fixes of base, by build name.
	// The runner generates any that are missing.
	MarkerValues(base Build) map[string]int32
}

// TargetIndependentScheme is a Scheme whose output may depend on Build.TargetSDK only through the manifest's
// targetSdkVersion. The runner then builds each case once for all API levels, and for another level changes that
// attribute and signs the APK again. So its patches must not depend on the base's manifest or signature either.
type TargetIndependentScheme interface {
	IsTargetIndependent() bool
}

// Claims are the API levels and the kinds of change for which a scheme promises to work.
type Claims struct {
	API     []apilevel.Range  `json:"api"`
	Changes []fixtures.Change `json:"changes"`
	// TargetSDK is that of the apps, or 0 for the device's level.
	TargetSDK int `json:"target_sdk,omitempty"`
	// Hot promises that every claimed change works in the process that applies it, whatever Patch.Hot is.
	Hot bool `json:"hot,omitempty"`
}

// ContainsAPI reports whether the API level is claimed.
func (c Claims) ContainsAPI(api int) bool {
	return slices.ContainsFunc(c.API, func(levels apilevel.Range) bool { return levels.Contains(api) })
}

// Covers reports whether the API level and every one of the changes are claimed.
func (c Claims) Covers(api int, changes []fixtures.Change) bool {
	unclaimed := func(change fixtures.Change) bool { return !slices.Contains(c.Changes, change) }
	return c.ContainsAPI(api) && !slices.ContainsFunc(changes, unclaimed)
}

// Fix is what a patch is made from.
type Fix struct {
	// Base is what Prepare was given, and BaseAPK what it returned.
	Base    Build
	BaseAPK []byte
	// Fixed is the same app with the bug fixed. A scheme that signs patches uses its key.
	Fixed   Build
	Changes []fixtures.Change
}

// Patch is one file to deliver to the app.
type Patch struct {
	// Extension ends the file's name, as in ".jar". Each delivery has a name of its own.
	Extension string
	Data      []byte
	// Hot promises that the patch works in the process that applies it.
	Hot bool
	// Unsupported, if set, is the scheme's reason for declining this change. There is no Data.
	Unsupported string
}
