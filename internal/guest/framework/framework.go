// Package framework embeds a stub of Android's framework.jar. It has enough of ActivityThread, LoadedApk and Context
// to start an app's components as a device does, with the private members that patch loaders access by reflection.
package framework

import (
	_ "embed"

	"github.com/patchproof/patchproof/internal/android/apifilter"
)

//go:generate go run ../../android/javac/gen --uses hidden --uses ../../android/apifilter/java framework.dex src

// Dex has the classes and members of all API levels.
//
//go:embed framework.dex
var Dex []byte

// Main is the class that an app process starts in.
const Main = "android.app.ActivityThread"

// BuildDex returns the framework of api. It goes on the boot class path, after the core libraries.
func BuildDex(api int) ([]byte, error) { return apifilter.FilterDex(Dex, api) }
