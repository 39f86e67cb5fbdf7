package apk

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
)

const manifestName = "AndroidManifest.xml"

// MaxPackageNameLength is the limit on a package name in bytes. The name is used as a directory name.
const MaxPackageNameLength = 255

// Manifest contains the values that the package manager reads from a manifest, with Android's defaults applied and
// class and process names fully qualified. A flag or number that is a resource reference has its default.
type Manifest struct {
	Package, VersionName           string
	VersionCode, MinSDK, TargetSDK int
	Permissions                    []string

	Split     string // the name of a split APK, or empty for a base APK
	Libraries []Library

	Application string // the Application subclass, or empty
	Process     string
	MetaData    map[string]string
	Components  []Component

	Debuggable, VMSafeMode, HasCode, ExtractNativeLibs bool

	hasSymbolicTargetSDK bool // a code name or a resource reference, so TargetSDK has its default
}

// Library is a <uses-library> element.
type Library struct {
	Name     string
	Required bool
}

// Component is an activity, activity-alias, service, receiver, provider or instrumentation.
type Component struct {
	Kind                string // the element's name
	Name, Process       string
	Exported, Enabled   bool
	Authorities         []string
	Actions, Categories []string // of all its intent filters
	MetaData            map[string]string
}

// parseManifest parses a compiled AndroidManifest.xml.
func parseManifest(data []byte) (*Manifest, error) {
	root, err := decodeXML(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", manifestName, err)
	}
	m := &Manifest{
		Package: root.GetAttr("package"), Split: root.GetAttr("split"),
		VersionName: root.GetAttr("android:versionName"),
	}
	if root.Name != "manifest" || m.Package == "" {
		return nil, fmt.Errorf("%s: the root must be <manifest> with a package", manifestName)
	}
	if len(m.Package) > MaxPackageNameLength {
		return nil, fmt.Errorf("%s: the package name is longer than the limit of %d bytes",
			manifestName, MaxPackageNameLength)
	}
	sdk, app := root.findChild("uses-sdk"), root.findChild("application")
	m.VersionCode = readInt(root, "android:versionCode", 0)
	m.MinSDK = readInt(sdk, "android:minSdkVersion", 1)
	m.TargetSDK = readInt(sdk, "android:targetSdkVersion", m.MinSDK)
	_, _, isNumber := parseInt(cmp.Or(sdk.GetAttr("android:targetSdkVersion"), "0"))
	m.hasSymbolicTargetSDK = !isNumber
	m.Permissions = listNames(root.FindChildren("uses-permission"))
	m.Application = m.resolveClassName(app)
	m.Process = m.resolveProcessName(app, m.Package)
	m.MetaData = readMetaData(app)
	m.Debuggable = readBool(app, "android:debuggable", false)
	m.VMSafeMode = readBool(app, "android:vmSafeMode", false)
	m.HasCode = readBool(app, "android:hasCode", true)
	m.ExtractNativeLibs = readBool(app, "android:extractNativeLibs", true)
	if app != nil {
		for _, e := range app.Children {
			switch e.Name {
			case "activity", "activity-alias", "service", "receiver", "provider":
				m.addComponent(e)
			case "uses-library":
				m.Libraries = append(m.Libraries, Library{e.GetAttr("android:name"), readBool(e, "android:required", true)})
			}
		}
	}
	for _, e := range root.FindChildren("instrumentation") {
		m.addComponent(e)
	}
	return m, nil
}

func (m *Manifest) addComponent(e *Element) {
	c := Component{
		Kind: e.Name, Name: m.resolveClassName(e), Process: m.resolveProcessName(e, m.Process), MetaData: readMetaData(e),
		Enabled:     readBool(e, "android:enabled", true),
		Authorities: strings.FieldsFunc(e.GetAttr("android:authorities"), func(r rune) bool { return r == ';' }),
	}
	filters := e.FindChildren("intent-filter")
	for _, filter := range filters {
		c.Actions = append(c.Actions, listNames(filter.FindChildren("action"))...)
		c.Categories = append(c.Categories, listNames(filter.FindChildren("category"))...)
	}
	exported := len(filters) > 0
	if c.Kind == "provider" {
		exported = m.TargetSDK < apilevel.JellyBeanMR1 // PackageParser.parseProvider
	}
	c.Exported = readBool(e, "android:exported", exported)
	m.Components = append(m.Components, c)
}

func readInt(e *Element, name string, fallback int) int {
	if _, n, ok := parseInt(e.GetAttr(name)); ok {
		return int(int32(n))
	}
	return fallback
}

func readBool(e *Element, name string, fallback bool) bool {
	text := strings.ToLower(e.GetAttr(name))
	return text == "true" || text != "false" && fallback
}

// resolveClassName follows PackageParser.buildClassName.
func (m *Manifest) resolveClassName(e *Element) string {
	switch name := e.GetAttr("android:name"); {
	case strings.HasPrefix(name, "."):
		return m.Package + name
	case name != "" && !strings.Contains(name, "."):
		return m.Package + "." + name
	default:
		return name
	}
}

// resolveProcessName follows PackageParser.buildProcessName.
func (m *Manifest) resolveProcessName(e *Element, fallback string) string {
	name := e.GetAttr("android:process")
	if strings.HasPrefix(name, ":") {
		return m.Package + name
	}
	return cmp.Or(name, fallback)
}

func listNames(elements []*Element) (list []string) {
	for _, e := range elements {
		list = append(list, e.GetAttr("android:name"))
	}
	return list
}

func readMetaData(e *Element) map[string]string {
	data := map[string]string{}
	for _, item := range e.FindChildren("meta-data") {
		data[item.GetAttr("android:name")] = cmp.Or(item.GetAttr("android:resource"), item.GetAttr("android:value"))
	}
	return data
}
