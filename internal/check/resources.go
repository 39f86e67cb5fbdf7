package check

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/textutil"
)

// buildComparer compares everything except the code of the base and of a fixed APK.
type buildComparer struct {
	*levelChecker
	baseArchive, fixedArchive     *apk.Archive
	baseResources, fixedResources *apk.Resources // both empty if no resource differs
}

// shipsResources reports whether the app gets the fix's resources and assets together with its code.
func (c *checker) shipsResources() bool {
	if c.patchFile.Build != nil {
		return c.Technique == MergedDex && !c.isFixing
	}
	return c.patchFile.Resources
}

// compareBuilds reports what a fixed APK changes that the patch does not deliver. It returns nil for another patch, or
// for a base without a manifest.
func (l *levelChecker) compareBuilds() *buildComparer {
	if l.patchFile.Build == nil || l.base.Manifest == nil {
		if l.patchFile.Resources {
			l.addNote("The resources change too. Only code and native libraries are checked.")
		}
		return nil
	}
	k := &buildComparer{l, l.base.Archive, l.patchFile.Build.Archive, new(apk.Resources), new(apk.Resources)}
	if err := k.checkResources(); err != nil {
		l.addPatchFinding(ChangedResource, "the resources differ, and cannot be compared: %v", err)
	}
	k.checkFiles()
	if err := k.checkManifest(); err != nil {
		l.addPatchFinding(NewComponent, "the manifests cannot be compared: %v", err)
	}
	return k
}

// isChanged reports whether the fixed APK adds or changes the entry name.
func (k *buildComparer) isChanged(name string) bool {
	return !k.baseArchive.HasEntry(name) || k.baseArchive.GetEntryCRC(name) != k.fixedArchive.GetEntryCRC(name)
}

// buildStamp matches the resources, files and manifest entries that tools rewrite in every build, or add to splits.
var buildStamp = regexp.MustCompile(`TINKER_ID|com\.(google\.firebase\.)?crashlytics\.|io\.sentry\.proguard-uuid|` +
	`sentry-debug-meta|com\.bugsnag\.android\.BUILD_UUID|com\.android\.(vending\.(splits|derived)|stamp|dynamic\.apk)|` +
	`^xml/splits\d+$`)

func (k *buildComparer) checkResources() error {
	if !slices.ContainsFunc(k.fixedArchive.ListTableNames(), k.isChanged) &&
		!slices.ContainsFunc(k.fixedArchive.ListNames(), func(name string) bool {
			return isResourceFile(name) && k.isChanged(name)
		}) {
		return nil
	}
	base, baseErr := k.baseArchive.ReadResources()
	fixed, fixedErr := k.fixedArchive.ReadResources()
	if err := cmp.Or(baseErr, fixedErr); err != nil {
		return err
	}
	k.baseResources, k.fixedResources = base, fixed
	if k.shipsResources() {
		k.addNote("The resources change too. %s ships them and the assets, so they are not compared.", k.Technique)
		return nil
	}
	changes, err := apk.CompareResources(base, fixed)
	if err != nil {
		return err
	}
	for _, name := range slices.DeleteFunc(changes.Changed, buildStamp.MatchString) {
		k.addFinding(ChangedResource, symbolName{member: name}, noCaller,
			"the fix changes the resource, and the app keeps the installed one")
	}
	if added := slices.DeleteFunc(changes.Added, buildStamp.MatchString); len(added) > 0 {
		k.addNote("The patch does not deliver %s, such as %s.", textutil.Pluralize(len(added), "new resource"), added[0])
	}
	if changes.IsPartial {
		k.addNote("Styles, arrays and plurals are not compared between a bundle and an APK.")
	}
	return nil
}

// isResourceFile reports whether a resource table names the entry. AndResGuard moves res/ to r/.
func isResourceFile(name string) bool {
	return strings.HasPrefix(name, "res/") || strings.HasPrefix(name, "r/")
}

// unreadFile matches the entries that no code of an app reads as an asset or as a Java resource.
var unreadFile = regexp.MustCompile(`^(AndroidManifest\.xml|classes\d*\.dex|stamp-cert-sha256|DebugProbesKt\.bin|` +
	`(play-services|firebase|transport)-[^/]*\.properties|` +
	`kotlin-tooling-metadata\.json)$|^(lib|BUNDLE-METADATA|assets/dexopt)/|(^|/)resources\.(arsc|pb)$|` +
	`^META-INF/(services/|com/android/|version-control-info|proguard/|maven/|.*\.(version|kotlin_module)$|` +
	`.*(?i:LICENSE|NOTICE))|\.kotlin_(builtins|metadata)$`)

// checkFiles reports the assets and Java resources that the fix adds or changes.
func (k *buildComparer) checkFiles() {
	for _, name := range k.fixedArchive.ListNames() {
		if !k.isChanged(name) || isResourceFile(name) || unreadFile.MatchString(name) || signatureEntry.MatchString(name) ||
			buildStamp.MatchString(name) {
			continue
		}
		detail := "the fix changes the file, and the app keeps the installed one"
		if !k.baseArchive.HasEntry(name) {
			detail = "the fix adds the file, which the installed app does not have"
		}
		switch {
		case !strings.HasPrefix(name, "assets/"):
			k.addFinding(ChangedJavaResource, symbolName{member: name}, noCaller, "%s", detail)
		case !k.shipsResources():
			k.addFinding(ChangedAsset, symbolName{member: name}, noCaller, "%s", detail)
		}
	}
}

// checkConstants reports changed constants. javac copies their values into other classes and leaves no reference.
func (l *levelChecker) checkConstants() {
	for _, name := range l.listEdits((*classEdit).isReplacement) {
		changed := l.edits[name].listChangedConstants()
		switch {
		case len(changed) == 0:
		case strings.HasPrefix(path.Base(name), "R$") && !l.shipsResources():
			l.addFinding(ResourceID, l.nameFieldRef(changed[0]), noCaller,
				"%d resource ids of this class differ from those of the installed resources", len(changed))
		case !l.patchFile.IsFullBuild():
			l.addNote("The constant %s changes. Classes outside the patch keep the value that javac copied into them.",
				l.nameFieldRef(changed[0]))
		}
	}
}

// listBaseNotes returns the notes about app that apply to any patch.
func listBaseNotes(app *patchfile.File) []string {
	notes := listABINotes(app)
	switch m := app.Manifest; {
	case m == nil:
	case m.Debuggable:
		notes = append(notes, "The app is debuggable, so ART does not optimize it as it does a release build. "+
			"A result for it does not hold for the release build.")
	case m.Split != "":
		notes = append(notes, "The APK is the split "+m.Split+". Pass a directory with the base APK and all its splits.")
	}
	return notes
}

// listABINotes describes the libraries that app has for one ABI and not for another. A device installs the libraries
// of one ABI only.
func listABINotes(app *patchfile.File) (notes []string) {
	libraries := filterSlice(app.ListNativeLibraries(), func(l patchfile.Library) bool { return abiMachines[l.ABI] != 0 })
	present, names := indexLibraries(libraries), mergeSorted(mapSlice(libraries, func(l patchfile.Library) string {
		return l.Name
	}))
	for _, abi := range listABIs(libraries) {
		missing := filterSlice(names, func(name string) bool { return !present[abi+"/"+name] })
		if len(missing) > 0 {
			notes = append(notes, "The app has no "+strings.Join(textutil.TruncateList(missing), ", ")+" in lib/"+abi+
				". A device that selects that ABI installs no other's libraries, and throws UnsatisfiedLinkError.")
		}
	}
	return notes
}
