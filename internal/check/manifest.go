package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/textutil"
)

const manifestName = "AndroidManifest.xml"

// packagingAttributes describe a build or its packaging, and not the app's behavior.
var packagingAttributes = newSet([]string{
	"versionCode", "versionCodeMajor", "versionName", "revisionCode", "compileSdkVersion", "compileSdkVersionCodename",
	"platformBuildVersionCode", "platformBuildVersionName", "extractNativeLibs", "isSplitRequired", "requiredSplitTypes",
	"splitTypes", "splitName", "testOnly",
})

// checkManifest reports every difference between the manifests, because only a new install changes one.
func (k *buildComparer) checkManifest() error {
	installed, baseErr := k.baseArchive.ReadXML(manifestName)
	fixed, fixedErr := k.fixedArchive.ReadXML(manifestName)
	if err := cmp.Or(baseErr, fixedErr); err != nil {
		return err
	}
	k.compareElements(symbolName{member: manifestName}, installed, fixed)
	if k.shipsResources() {
		k.checkManifestReferences(installed)
	}
	return nil
}

// checkManifestReferences reports the ids in e, an installed element, that the shipped table gives to other resources.
func (k *buildComparer) checkManifestReferences(e *apk.Element) {
	for _, attr := range e.Attrs {
		id, _ := apk.ParseReference(attr.Value)
		if name, shipped := k.baseResources.GetName(id), k.fixedResources.GetName(id); name != shipped && name != "" {
			k.addFinding(ResourceID, symbolName{member: name}, noCaller,
				"the installed manifest references it by an id that in the shipped resources is %s", cmp.Or(shipped, "unused")).
				Advice = "Build the fix with the base's resource ids (aapt2 --stable-ids)."
		}
	}
	for _, child := range e.Children {
		k.checkManifestReferences(child)
	}
}

// getElementName returns the android:name of e, with a relative class name resolved.
func (k *buildComparer) getElementName(e *apk.Element) string {
	name := e.GetAttr("android:name")
	if strings.HasPrefix(name, ".") {
		return k.base.Manifest.Package + name
	}
	return name
}

// identifyElement returns what identifies e among its siblings. resources are those of its build.
func (k *buildComparer) identifyElement(e *apk.Element, resources *apk.Resources) string {
	switch name := k.getElementName(e); {
	case e.Name == "application", e.Name == "uses-sdk":
		return "<" + e.Name + ">"
	case name != "":
		return "<" + e.Name + "> " + name
	}
	return resources.FormatElement(e)
}

func isComponent(e *apk.Element) bool {
	return slices.Contains([]string{"activity", "activity-alias", "service", "receiver", "provider"}, e.Name)
}

// compareElements compares two elements with the same identity. owner is the nearest component or named element.
func (k *buildComparer) compareElements(owner symbolName, installed, fixed *apk.Element) {
	k.compareAttributes(owner, installed, fixed)
	remaining := map[string][]*apk.Element{}
	for _, child := range installed.Children {
		identity := k.identifyElement(child, k.baseResources)
		remaining[identity] = append(remaining[identity], child)
	}
	report := func(child *apk.Element, identity, verb string) {
		switch {
		case buildStamp.MatchString(k.getElementName(child)):
		case isComponent(child):
			k.addFinding(NewComponent, symbolName{class: k.getElementName(child)}, noCaller,
				"the fix %s this %s, and the app keeps the installed manifest", verb, child.Name)
		default:
			k.addFinding(NewComponent, owner, noCaller, "the fix %s %s", verb, textutil.TruncateText(identity))
		}
	}
	for _, child := range fixed.Children {
		identity, name := k.identifyElement(child, k.fixedResources), k.getElementName(child)
		candidates := remaining[identity]
		if len(candidates) == 0 {
			report(child, identity, "adds")
			continue
		}
		remaining[identity] = candidates[1:]
		switch {
		case buildStamp.MatchString(name):
		case isComponent(child):
			k.compareElements(symbolName{class: name}, candidates[0], child)
		case child.Name == "application" || name == "":
			k.compareElements(owner, candidates[0], child)
		default:
			k.compareElements(symbolName{owner.class, name}, candidates[0], child)
		}
	}
	for identity, children := range remaining {
		if len(children) > 0 {
			report(children[0], identity, "removes")
		}
	}
}

func (k *buildComparer) compareAttributes(owner symbolName, installed, fixed *apk.Element) {
	values := map[string][2]string{}
	for side, e := range []*apk.Element{installed, fixed} {
		for _, attr := range e.Attrs {
			pair := values[attr.Name]
			pair[side] = []*apk.Resources{k.baseResources, k.fixedResources}[side].NameReference(attr.Value)
			if attr.Name == "android:name" {
				pair[side] = k.getElementName(e)
			}
			values[attr.Name] = pair
		}
	}
	formatValue := func(name, value string) string {
		if value == "" {
			return "unset"
		}
		return fmt.Sprintf("%q", textutil.TruncateText(apk.NameEnumValue(name, value)))
	}
	// bundletool raises the minSdkVersion of splits to the first level that supports them.
	hasSplits := k.baseArchive.Layout == apk.SplitLayout || k.fixedArchive.Layout == apk.SplitLayout
	for name, pair := range values {
		localName := name[strings.LastIndexAny(name, ":}")+1:]
		if pair[0] != pair[1] && !packagingAttributes[localName] && (localName != "minSdkVersion" || !hasSplits) {
			k.addFinding(NewComponent, owner, noCaller, "the fix changes %s of <%s> from %s to %s", localName, fixed.Name,
				formatValue(name, pair[0]), formatValue(name, pair[1]))
		}
	}
}
