package emulator

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// An archive is a zip in the Android SDK repository, with the SHA-1 that its manifests give.
type archive struct{ path, sha1 string }

// An emulatorBuild is one release of the emulator.
type emulatorBuild struct {
	archive
	flags string
}

// commonFlags start a cold, headless emulator that fails rather than run without KVM. -skip-adb-auth has no
// effect on the pinned builds, which ask for a key only with a Google Play image.
const commonFlags = "-no-window -gpu swiftshader_indirect -no-snapshot -noaudio -no-boot-anim -skip-adb-auth -accel " +
	"on -cores 2"

var (
	// 31.3.10 is close to the release that Chromium pins for the same API 19 and 22 images.
	oldBuild = emulatorBuild{archive{"emulator-linux_x64-8807927.zip", "43df6ed553b89e1553d588251526aae8f79da214"},
		commonFlags}
	// 35.5.10.
	newBuild = emulatorBuild{archive{"emulator-linux_x64-13402964.zip", "0f7336a0477654cfbe5593f1888d9c2b1bdf30e0"},
		commonFlags + " -no-metrics"}
	// 37.3.9. The system image of API 37 needs at least 37.2.11.
	latestBuild = emulatorBuild{archive{"emulator-linux_x64-16863232.zip", "5c3eeebb678f7f94a45a0b963409d8e875d1962d"},
		newBuild.flags}
)

const (
	sdkLicense     = "android-sdk-license"
	previewLicense = "android-sdk-preview-license"
)

// imageInputs lists the inputs of an image. hashBuildInputs hashes its fields in order.
type imageInputs struct {
	api      int
	tag, abi string
	memory   int // of the guest, in MiB
	license  string
	emulator emulatorBuild
	system   archive
}

// imageSpec is an image that Build can make.
type imageSpec struct {
	// version is the API level, followed by the suffix of a variant if it is one.
	version string
	imageInputs
}

// variants are the images of minor versions, and with 16 KiB pages. The paths are as in apilevel.Level.
var variants = []struct {
	api                int
	suffix, path, sha1 string
}{
	{apilevel.Baklava, ".1", "google_apis/x86_64-36.1_r04.zip", "15261872d5f0ae4b5728faefd0380d51b61a5b23"},
	{apilevel.CinnamonBun, ".2", "android/x86_64-37.2_r08.zip", "68d95745ade605eebc270bf36df8cfc8a1219349"},
	{apilevel.CinnamonBun, ".2-16k", "google_apis/x86_64-ps16k-37.2_r08.zip", "1eabe6f94b96c0cf85dbad439b8eecf0ed780ec0"},
}

// catalog has one entry for each row of the API level table, and then one for each variant.
var catalog = func() (specs []imageSpec) {
	for _, api := range Levels() {
		row, _ := apilevel.Find(api)
		specs = append(specs, newImageSpec(row, ""))
	}
	for _, variant := range variants {
		specs = append(specs, newImageSpec(
			apilevel.Level{API: variant.api, ImagePath: variant.path, ImageSHA1: variant.sha1}, variant.suffix))
	}
	return specs
}()

func newImageSpec(row apilevel.Level, suffix string) imageSpec {
	// ImagePath is TAG/ABI-API_rREVISION.zip, where the directory of the tag "default" is "android".
	tag := strings.Replace(path.Dir(row.ImagePath), "android", "default", 1)
	abi, _, _ := strings.Cut(path.Base(row.ImagePath), "-")
	l := imageSpec{version: strconv.Itoa(row.API) + suffix, api: row.API, tag: tag, abi: abi, memory: 3072,
		license: sdkLicense, emulator: newBuild, system: archive{"sys-img/" + row.ImagePath, row.ImageSHA1}}
	switch {
	case row.API < apilevel.Oreo:
		l.memory, l.emulator = 1536, oldBuild
	case row.API < apilevel.S:
		l.memory = 2048
	case row.API >= apilevel.CinnamonBun:
		l.emulator = latestBuild
	}
	if row.HasPreviewLicense {
		l.license = previewLicense
	}
	return l
}

// Levels returns the API levels that [Build] can make an image for, in ascending order.
func Levels() []int { return apilevel.All() }

// Versions returns the names of the images that [Build] can make: each of Levels, and then the minor versions and
// the images with 16 KiB pages, such as "36.1" and "37.2-16k".
func Versions() (versions []string) {
	for _, spec := range catalog {
		versions = append(versions, spec.version)
	}
	return versions
}

// versionPattern matches what is meant as one of Versions, as opposed to the name of another image.
var versionPattern = regexp.MustCompile(`^(\d+)(\.\d+)?(-16k)?$`)

// ParseLevel returns the API level in name, which is as for [Start], or 0 if name is that of another image.
func ParseLevel(name string) (api int) {
	if match := versionPattern.FindStringSubmatch(name); match != nil {
		api, _ = strconv.Atoi(match[1])
	}
	return api
}

func findImageSpec(version string) (imageSpec, error) {
	i := slices.IndexFunc(catalog, func(l imageSpec) bool { return l.version == version })
	if i < 0 {
		return imageSpec{}, fmt.Errorf("there is no emulator for API %s; the versions are %v", version, Versions())
	}
	return catalog[i], nil
}

func (l imageSpec) formatImageName() string { return "patchproof-emulator:" + l.version }
