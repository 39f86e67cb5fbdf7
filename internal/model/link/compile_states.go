package link

import "github.com/patchproof/patchproof/devices/apilevel"

// AppFlags contains the manifest attributes that affect how an app is compiled.
type AppFlags struct {
	Debuggable, SafeMode bool
}

// ListCompileStates returns the options with which a device can have compiled app, according to the pm.dexopt defaults.
// speed also represents speed-profile, under which any method may be hot.
func (r *Rules) ListCompileStates(app AppFlags) []Options {
	light := Options{
		Filter:     apilevel.CompilerFilterName(r.API, "quicken"),
		Debuggable: app.Debuggable && r.API >= apilevel.Marshmallow, // installd passes --debuggable
	}
	if r.Dalvik || r.neverCompiles(app) {
		return []Options{light}
	}
	return []Options{light, {Filter: "speed", Debuggable: light.Debuggable}}
}

// neverCompiles follows PackageDexOptimizer.getRealCompilerFilter.
func (r *Rules) neverCompiles(app AppFlags) bool {
	return app.SafeMode || app.Debuggable && r.API >= apilevel.Pie
}

// GetsAppImage reports whether dex2oat or the runtime (RuntimeImage::WriteImageToDisk) may write an app image
// for app.
func (r *Rules) GetsAppImage(app AppFlags) bool {
	return r.AppImages && (!r.neverCompiles(app) || r.RuntimeImages && !app.Debuggable)
}

// InlinesFromProfile reports whether speed-profile may inline a virtual call for any receiver class that the
// profile recorded (HInliner::TryInlineFromInlineCache).
func (r *Rules) InlinesFromProfile(app AppFlags) bool {
	return r.API >= apilevel.Oreo && !app.Debuggable && !r.neverCompiles(app)
}
