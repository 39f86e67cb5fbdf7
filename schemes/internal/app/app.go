// Package app makes a scheme of a technique, and opens a build's classes for it to edit and compare.
package app

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
)

// harnessPrefix starts the descriptors of the probe's and the loaders' classes.
const harnessPrefix = "Lpatchproof/"

// App is a build with its own copy of its classes.
type App struct {
	Build schemes.Build
	// Dex contains the classes of each dex.
	Dex []dex.Classes
	// Application contains the app's Application and its supertypes, as far as they are the app's own.
	Application dex.Classes
}

func isAppClass(descriptor string) bool { return !strings.HasPrefix(descriptor, harnessPrefix) }

// loadApp reads the classes of build whose descriptor satisfies match.
func loadApp(build schemes.Build, match func(descriptor string) bool) (*App, error) {
	a := &App{Build: build}
	for _, data := range build.Dex {
		file, err := dex.Parse(data)
		if err != nil {
			return nil, err
		}
		classes, err := file.LoadClassesFunc(match)
		if err != nil {
			return nil, err
		}
		a.Dex = append(a.Dex, classes)
	}
	a.Application = ListSupertypes(a.ListAppClasses(), dex.ToDescriptor(build.Application))
	return a, nil
}

// ListSupertypes returns the class name and its supertypes, omitting any that are not in classes.
func ListSupertypes(classes dex.Classes, name string) dex.Classes {
	var found dex.Classes
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		if class := classes.FindClass(queue[0]); class != nil && !slices.Contains(found, class) {
			found = append(found, class)
			queue = append(append(queue, class.Super), class.Interfaces...)
		}
	}
	return found
}

// ListAppClasses returns the app's classes, without the probe's and the loader's.
func (a *App) ListAppClasses() dex.Classes {
	return slices.Concat(a.Dex...).Select(func(class *dex.Class) bool { return isAppClass(class.Name) })
}

// IsPatchable reports whether a class is one of the app's own that need not be loaded before a patch is.
func (a *App) IsPatchable(class *dex.Class) bool {
	return isAppClass(class.Name) && a.Application.FindClass(class.Name) == nil
}

// ListPatchableClasses returns the classes that a class loader can take from a patch.
func (a *App) ListPatchableClasses() dex.Classes {
	return slices.Concat(a.Dex...).Select(a.IsPatchable)
}
