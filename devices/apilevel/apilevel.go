// Package apilevel is the table of the Android API levels that patchproof supports.
package apilevel

import (
	"fmt"
	"slices"
	"strings"
)

// The API levels, under their names in android.os.Build.VERSION_CODES.
const (
	JellyBeanMR1 = iota + 17
	_
	KitKat
	KitKatWatch
	Lollipop
	LollipopMR1
	Marshmallow
	Nougat
	NougatMR1
	Oreo
	OreoMR1
	Pie
	Q
	R
	S
	SV2
	Tiramisu
	UpsideDownCake
	VanillaIceCream
	Baklava
	CinnamonBun
)

// The first API level with each behavior that several packages depend on.
const (
	ART              = Lollipop // ART replaces Dalvik
	Profiles         = Nougat   // hybrid compilation: the JIT, profiles, app images and `cmd package compile`
	QuickenFilter    = Oreo     // the filter interpret-only is renamed to quicken
	BackgroundLimits = Oreo     // an idle app may not start a service
	DexMetadata      = Pie      // an install may include a profile, in a .dm file beside the APK
	NoQuickening     = S        // the filter quicken is removed

	ReadOnlyDex = UpsideDownCake // an app that targets this level may not load a writable dex file
)

// Level is one row of the table.
type Level struct {
	API int
	// Release is the Android version, with as many components as distinguish it from the others.
	Release string
	// RecordedVersion is the Android version of the real VM that the model was checked against at this
	// level. It is empty if there are no recordings, and `builtin` then does not have the level.
	RecordedVersion string
	// ImagePath is the emulator's system image, relative to sys-img/ in Google's SDK repository, and ImageSHA1
	// is its checksum. It must allow root, which images with Google Play do not. Below API 26 the 64-bit kernels
	// are unreliable, and below API 23 only the google_apis images are known to boot on QEMU 2.
	ImagePath, ImageSHA1 string
	// HasPreviewLicense is true if the SDK's preview license applies to the system image.
	HasPreviewLicense bool
}

// table omits KitKatWatch, which only watches had.
var table = []Level{
	{KitKat, "4.4", "4.4.4", "google_apis/x86-19_r40.zip", "67528907f6f4479112f63097f4657dad10783f5a", false},
	{Lollipop, "5.0", "5.0.2", "google_apis/x86-21_r32.zip", "c6c1d774cec79e6e71c2a24c96d0c45c043d752c", false},
	{LollipopMR1, "5.1", "5.1.1", "google_apis/x86-22_r26.zip", "859ca1d8dcdaaf931effda3f06af95a3740b60d9", false},
	{Marshmallow, "6", "6.0.1", "android/x86-23_r10.zip", "f6c3e3dd7bd951454795aa75c3a145fd05ac25bb", false},
	{Nougat, "7.0", "", "android/x86-24_r08.zip", "c1cae7634b0216c0b5990f2c144eb8ca948e3511", false},
	{NougatMR1, "7.1", "7.1.2", "android/x86-25_r01.zip", "78ce7eb1387d598685633b9f7cbb300c3d3aeb5f", false},
	{Oreo, "8.0", "", "android/x86_64-26_r01.zip", "432f149c048bffce7f9de526ec65b336daf7a0a3", false},
	{OreoMR1, "8.1", "", "android/x86_64-27_r01.zip", "2878261011a59ca3de29dc5b457a495fdb268d60", false},
	{Pie, "9", "9", "android/x86_64-28_r04.zip", "d47a85c8f4e9fd57df97814ad8884eeb0f3a0ef0", true},
	{Q, "10", "", "android/x86_64-29_r08-linux.zip", "e4b798d6fcddff90d528d74ef22ce3dd4a2ca798", false},
	{R, "11", "11", "android/x86_64-30_r11.zip", "5e4de3946d46f88856c35efcc4d797b381456347", false},
	{S, "12", "12", "android/x86_64-31_r05.zip", "58bff3cb182c79bbfe3980fe77b87b51b9f7ad71", false},
	{SV2, "12", "", "android/x86_64-32_r02.zip", "238452e27d6854d153b6ed119fa783189598eac4", false},
	{Tiramisu, "13", "", "android/x86_64-33_r02.zip", "d4698590184a21fe1e8754284130ad3006b5fc79", false},
	{UpsideDownCake, "14", "14", "android/x86_64-34_r04.zip", "5f6a249f9bc3b1b4c459b13ce2eb646c9680bed1", false},
	{VanillaIceCream, "15", "15", "android/x86_64-35_r02.zip", "2d857d170c0d1b827149565da34b3383e5306f7f", false},
	{Baklava, "16", "", "android/x86_64-36_r02.zip", "829c076e8ff448a336097ae25a355b495ba36e2c", false},
	{CinnamonBun, "17", "", "android/x86_64-37.0_r06.zip", "8842a57a6b146423debb46c1496a9c0986aa1b9e", false},
}

// Min returns the oldest supported API level.
func Min() int { return table[0].API }

// Max returns the newest supported API level.
func Max() int { return table[len(table)-1].API }

// DescribeUnknown returns the notice for an API level above Max, and "" for any other.
func DescribeUnknown(api int) string {
	if api <= Max() {
		return ""
	}
	return fmt.Sprintf("API %d is newer than this patchproof: it is treated as API %d, and cannot be certified", api,
		Max())
}

// Find returns the row for api, and false if api is not supported.
func Find(api int) (Level, bool) {
	if i := slices.IndexFunc(table, func(level Level) bool { return level.API == api }); i >= 0 {
		return table[i], true
	}
	return Level{}, false
}

// Select returns the API levels of the rows for which include returns true, in ascending order.
func Select(include func(Level) bool) (apis []int) {
	for _, level := range table {
		if include(level) {
			apis = append(apis, level.API)
		}
	}
	return apis
}

// All returns every supported API level.
func All() []int { return Select(func(Level) bool { return true }) }

// Recorded returns the API levels that have recordings of a real VM.
func Recorded() []int { return Select(func(level Level) bool { return level.RecordedVersion != "" }) }

// Dexopt is the compile state of an app on Dalvik, which has no compiler filters.
const Dexopt = "dexopt"

// CompilerFilterName returns the name that filter has at api. Only "quicken", which verifies and
// generates no machine code, has had several.
func CompilerFilterName(api int, filter string) string {
	switch {
	case api < ART && !strings.HasSuffix(filter, "-profile"):
		return Dexopt
	case filter != "quicken":
		return filter
	case api < QuickenFilter:
		return "interpret-only"
	case api < NoQuickening:
		return "quicken"
	}
	return "verify"
}
