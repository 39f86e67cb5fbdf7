package devices

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/artprofile"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// profileName is the name of the base APK's profile, in a dex metadata file and on the device.
const profileName = "primary.prof"

// encodeProfile returns the profile of c for the base APK in data, in the version that api reads.
func encodeProfile(data []byte, c Compilation, api int) ([]byte, error) {
	archive, err := apk.Open(data)
	if err != nil {
		return nil, err
	}
	profile, err := buildProfile(archive, c)
	if err != nil {
		return nil, err
	}
	return profile.EncodeBinary(archive, api)
}

// buildDexMetadata returns the .dm file that carries the profile of c for the base APK in data.
func buildDexMetadata(data []byte, c Compilation, api int) ([]byte, error) {
	profile, err := encodeProfile(data, c, api)
	if err != nil {
		return nil, fmt.Errorf("build the app's profile: %w", err)
	}
	return apk.PackJar([]apk.Entry{{Name: profileName, Data: profile}}, nil)
}

// CheckRoot returns an ErrUnsupported if adbd refused root, which Open requests from API 24.
func (d *Device) CheckRoot() error {
	if d.rootErr != nil {
		return fmt.Errorf("%w: writing an app's profile without root (%w)", ErrUnsupported, d.rootErr)
	}
	return nil
}

// writeProfile replaces the app's reference profile, which installd reads as the app's shared group. It needs root.
func (a *App) writeProfile(ctx context.Context, c Compilation) error {
	d := a.device
	if err := d.CheckRoot(); err != nil {
		return err
	}
	a.installedProfile = nil
	dir := "/data/misc/profiles/ref/" + a.Package
	reference := dir + "/" + profileName
	content, create, err := a.prepareProfileSource(c, reference)
	if err != nil {
		return err
	}
	if err := a.Push(ctx, "profile", content); err != nil {
		return err
	}
	_, err = d.Shell(ctx, fmt.Sprintf("mkdir -p %[1]s && rm -f %[2]s && %[3]s && "+
		"chown $(stat -c %%u:%%g %[1]s) %[2]s && chmod 640 %[2]s && restorecon %[1]s %[2]s",
		dir, reference, create))
	return err
}

var hotFlag = regexp.MustCompile(`(?m)^H`)

// prepareProfileSource returns the content to push as "profile", and the command that makes reference from it.
// From API 26 the device's own profman encodes the profile, and so chooses its version.
func (a *App) prepareProfileSource(c Compilation, reference string) (content []byte, command string, err error) {
	api := a.device.API
	if api < apilevel.Oreo {
		content, err = encodeProfile(a.apk, c, api)
		return content, adb.Quote("cp", a.Path("profile"), reference), err
	}
	archive, err := apk.Open(a.apk)
	if err != nil {
		return nil, "", err
	}
	profile, err := buildProfile(archive, c)
	content = profile.EncodeText()
	if api == apilevel.Oreo {
		// Its profman has no flags for a method: every one that is listed is hot.
		content = hotFlag.ReplaceAll(content, nil)
	}
	return content, adb.Quote("profman", "--create-profile-from="+a.Path("profile"), "--apk="+a.Path(baseAPKName),
		"--dex-location="+baseAPKName, "--reference-profile-file="+reference), err
}

// buildProfile reads only the tables of the app's dex files, and none of their code.
func buildProfile(archive *apk.Archive, c Compilation) (profile artprofile.Profile, err error) {
	entries, err := archive.ReadDexFiles()
	if err != nil {
		return profile, err
	}
	files := make([]*dex.File, len(entries))
	for i, entry := range entries {
		if files[i], err = dex.Parse(entry.Data); err == nil && c.Hot {
			profile.Methods, err = appendMethods(profile.Methods, files[i])
		}
		if err != nil {
			return profile, fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	profile.Classes, err = listImageClasses(files, c)
	return profile, err
}

// appendMethods appends every method that has code.
func appendMethods(methods []dex.MethodRef, file *dex.File) ([]dex.MethodRef, error) {
	budget := file.NewBudget()
	for i := range file.NumClasses() {
		data, err := file.ReadClassData(file.ClassDef(i))
		if err == nil {
			err = budget.ConsumeItems(data.Len())
		}
		if err != nil {
			return nil, err
		}
		for _, method := range slices.Concat(data.DirectMethods, data.VirtualMethods) {
			if method.CodeOff != 0 {
				methods = append(methods, file.Method(method.Index))
			}
		}
	}
	return methods, nil
}

// listImageClasses returns those of c.Classes that are in files and, unless c.Exact, their supertypes in files.
func listImageClasses(files []*dex.File, c Compilation) (classes []string, err error) {
	var queue []string
	for _, name := range c.Classes {
		queue = append(queue, dex.ToDescriptor(name))
	}
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		for _, file := range files {
			index, found := file.FindClass(queue[0])
			if !found || seen[queue[0]] {
				continue
			}
			seen[queue[0]], classes = true, append(classes, queue[0])
			if c.Exact {
				break
			}
			def := file.ClassDef(index)
			interfaces, err := file.ReadInterfaces(def)
			if err != nil {
				return nil, err
			}
			queue = append(queue, file.Type(def.Super))
			for i := range interfaces.Len() {
				queue = append(queue, file.Type(interfaces.At(i)))
			}
		}
	}
	return classes, nil
}
