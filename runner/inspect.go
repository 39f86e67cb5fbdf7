package runner

import (
	"cmp"
	"fmt"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
)

// inspectAPK returns how the prepared APK in data would invalidate the trial, or "" if it would not.
func inspectAPK(data []byte, c *fixtures.Case, scheme schemes.Description, name string, targetSDK int) (string, error) {
	archive, err := apk.Open(data)
	if err != nil {
		return "", err
	}
	manifest, err := archive.ReadManifest()
	if err != nil {
		return "", err
	}
	switch {
	case manifest.Debuggable:
		return "the prepared APK is debuggable, which turns inlining off", nil
	case manifest.VMSafeMode:
		return "the prepared APK requests the VM's safe mode, which turns compilation off", nil
	case manifest.Package != name:
		return fmt.Sprintf("the prepared APK's package is %s, not %s", manifest.Package, name), nil
	case manifest.TargetSDK != targetSDK:
		return fmt.Sprintf("the prepared APK's targetSdk is %d, not the claimed %d", manifest.TargetSDK, targetSDK), nil
	case manifest.Application != cmp.Or(c.Application, fixtures.ProbeApplication):
		return fmt.Sprintf("the prepared APK starts with %s, ahead of the probe", manifest.Application), nil
	}
	return inspectProbe(archive, c, scheme)
}

func inspectProbe(archive *apk.Archive, c *fixtures.Case, scheme schemes.Description) (violation string, err error) {
	probe, err := loadProbe(c, scheme)
	if err != nil {
		return "", err
	}
	entries, err := archive.ReadDexFiles()
	if err != nil {
		return "", err
	}
	if len(entries) == 0 {
		return "the prepared APK has no classes.dex", nil
	}
	// The first dex is searched first, so what the others define does not matter.
	file, err := dex.Parse(entries[0].Data)
	if err != nil {
		return "", err
	}
	comparer, isFound := dex.NewComparer(probe.file, file), map[string]bool{}
	for i := range file.NumClasses() {
		name := file.Type(file.ClassDef(i).Type)
		expected, isProbe := probe.file.FindClass(name)
		switch {
		case !isProbe:
		case isFound[name]:
			return fmt.Sprintf("in the prepared APK's classes.dex, class %s is defined twice", dex.ToJavaName(name)), nil
		case !comparer.AreClassesEqual(expected, i) || comparer.Err != nil:
			return "the prepared APK has altered the probe's " + dex.ToJavaName(name), comparer.Err
		}
		isFound[name] = true
	}
	for _, class := range probe.classes {
		if !isFound[class.Name] {
			return "the prepared APK's classes.dex lacks the probe's " + dex.ToJavaName(class.Name), nil
		}
	}
	return "", nil
}
