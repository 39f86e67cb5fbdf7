package link

import "github.com/patchproof/patchproof/devices/apilevel"

// Inlined code keeps the indexes of the dex file that it was compiled from. To resolve one, the runtime
// looks up the running method (GetResolvedMethod), finds the method that has the inlined method's name
// at run time, and uses that method's dex file. Replacing a method therefore makes the indexes in its
// inlined copies stale, even if its code is unchanged. The interpreter and the static check share these rules.

// LooksUpInlinedFrames reports whether the runtime resolves an index in the dex file of the method that it
// finds for an inlined frame. Otherwise it uses the dex file that the code was compiled from.
func (r *Rules) LooksUpInlinedFrames() bool { return r.Backend >= Optimizing }

// LooksUpFramesInCallerDex reports whether the method index of an inlined frame is itself resolved in the dex
// file found for the enclosing frame, so that a replaced method also affects the methods inlined into it.
func (r *Rules) LooksUpFramesInCallerDex() bool { return r.FrameLookup == LookUpInCallerDex }

// ReferencesBootTypesDirectly reports whether compiled code finds a class of the boot image without the runtime.
func (r *Rules) ReferencesBootTypesDirectly() bool { return r.BSS }

// ReferencesStringDirectly reports whether compiled code finds the literal s in the boot image, without the runtime.
// Which other strings a boot image contains differs between devices.
func (r *Rules) ReferencesStringDirectly(s string) bool { return r.LinksBootMethods && s == "" }

// AbortsOnCrossDexFrame reports whether an app with targetSDK aborts when an inlined frame resolves into
// another dex file. Otherwise the runtime at most logs a warning.
func (r *Rules) AbortsOnCrossDexFrame(targetSDK int) bool {
	return r.CrossDexIsFatal && targetSDK >= apilevel.Pie
}
