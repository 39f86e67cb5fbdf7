package guest_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apk"
)

func TestInstallCompilesToPathsOfAPILevel(t *testing.T) {
	for api, expected := range map[int][]string{
		19: {"/data/dalvik-cache/data@app@lab.hf-1.apk@classes.dex", "dexopt --zip 3 4 /data/app/lab.hf-1.apk m=y"},
		22: {"/data/dalvik-cache/arm/data@app@lab.hf-1@base.apk@classes.dex", "--zip-location=/data/app/lab.hf-1/base.apk",
			"-Xmx512m[0]"},
		23: {"/data/app/lab.hf-1/oat/arm/base.odex", "--zip-location=/data/app/lab.hf-1/base.apk"},
		25: {"/data/app/lab.hf-1/oat/arm/base.odex", "--zip-location=base.apk", "--compiler-filter=interpret-only"},
		28: {"/data/app/lab.hf-*==/oat/arm/base.vdex", "=speed-profile", "--output-vdex-fd=5", "PCL[]",
			"--compact-dex-level=none"},
	} {
		t.Run(strconv.Itoa(api), func(t *testing.T) {
			d := newDevice(t, api)
			expectInOrder(t, d.installApp(testApp{entries: []apk.Entry{{Name: "lib/armeabi/libx.so", Data: []byte("code")}}},
				""), "Success\n", "[0]")
			d.expectOutput("cat "+expected[0], expected[1:]...)
			d.expectOutput("cat /data/app-lib/*/libx.so /data/app/*/lib/arm/libx.so", "code")
			d.expectOutput("pm list packages", "package:android\npackage:lab.hf\n")
			d.expectOutput("pm uninstall lab.hf", "Success")
			if left := d.runShell("ls -R /data"); strings.Contains(left, "lab.hf") {
				t.Errorf("left behind:\n%s", left)
			}
		})
	}
}

// The texts are those of a booted Android 4.4.
func TestInstallFailures(t *testing.T) {
	d := newDevice(t, 19)
	d.expectOutput("pm install /data/none", "\tpkg: /data/none\nFailure [INSTALL_FAILED_INVALID_URI]\n[0]")
	d.expectOutput("echo x > /data/x; pm install /data/x", "Failure [INSTALL_FAILED_INVALID_APK]")
	expectInOrder(t, d.installApp(testApp{unsigned: true}, ""), "Failure [INSTALL_PARSE_FAILED_NO_CERTIFICATES]")
	expectInOrder(t, d.installApp(testApp{minSDK: 21}, ""), "Failure [INSTALL_FAILED_OLDER_SDK]")
	expectInOrder(t, d.installApp(testApp{}, ""), "Success")
	expectInOrder(t, d.installApp(testApp{}, ""), "Failure [INSTALL_FAILED_ALREADY_EXISTS]")
	expectInOrder(t, d.installApp(testApp{key: apk.LoadOtherKey()}, "-r"),
		"Failure [INSTALL_PARSE_FAILED_INCONSISTENT_CERTIFICATES]")
	expectInOrder(t, d.installApp(testApp{version: 1}, "-r"), "Failure [INSTALL_FAILED_VERSION_DOWNGRADE]")
	d.setBehavior(logInputUntilKilled, 1)
	expectInOrder(t, d.installApp(testApp{}, "-r"), "Failure [INSTALL_FAILED_DEXOPT]")
	d.expectOutput("pm path lab.hf; ls /data/app", "package:/data/app/lab.hf-1.apk\nlab.hf-1.apk\n[0]")
	d.setBehavior(logInputUntilKilled, 0)
	d.runShell("touch /data/data/lab.hf/kept")
	expectInOrder(t, d.installApp(testApp{version: 1}, "-r -d"), "Success")
	d.expectOutput("pm path lab.hf; ls /data/data/lab.hf", "lab.hf-2.apk", "kept")
	d.expectOutput("pm clear lab.hf; ls /data/data/lab.hf", "Success\ncache\n[0]")
	d.expectOutput("pm clear no.such; pm uninstall no.such; cmd package",
		"Failed\nFailure\n/system/bin/sh: cmd: not found\n[127]")

	foreign := testApp{entries: []apk.Entry{{Name: "lib/mips/libx.so", Data: []byte("code")}}}
	expectInOrder(t, newDevice(t, 25).installApp(foreign, ""), "Failure [INSTALL_FAILED_NO_MATCHING_ABIS: ", "[1]")
}

func TestFilterPropertyChoosesTheInstallFilter(t *testing.T) {
	d := newDevice(t, 22)
	d.runShell("setprop dalvik.vm.dex2oat-filter interpret-only")
	d.installApp(testApp{}, "")
	d.expectOutput("dd if=/data/dalvik-cache/arm/data@app@lab.hf-1@base.apk@classes.dex bs=8192 count=1",
		"--compiler-filter=interpret-only")
}

func TestCompile(t *testing.T) {
	d := newDevice(t, 25)
	data := testApp{}.pack(t)
	expectInOrder(t, d.runWithInput(fmt.Sprint("cmd package install -S ", len(data)), data), "Success")
	const oat, profiles = "/data/app/lab.hf-1/oat/arm/", "/data/misc/profiles/ref/lab.hf"
	d.expectOutput("stat -c %u:%g "+profiles+"; touch "+profiles+"/primary.prof", "50000:50000\n[0]")
	d.expectOutput("cmd package compile -m speed-profile -f lab.hf; cat "+oat+"base.art", "Success",
		"--profile-file-fd=5 --app-image-fd=6")
	d.expectOutput("dumpsys package lab.hf", "Dexopt state:", "[compilation_filter=speed-profile, status=kOatUpToDate]")
	d.expectOutput("cmd package compile --reset lab.hf; ls "+oat+"; ls "+profiles, "Success\nbase.odex\n[0]")
	d.expectOutput("dumpsys package lab.hf", "compilation_filter=interpret-only")
	d.expectOutput("cmd package compile -m quicken -f lab.hf", `Error: "quicken" is not a valid compilation filter.`,
		"[0]")
	d.setBehavior(logInputUntilKilled, 1)
	d.expectOutput("cmd package compile -m speed -f lab.hf", "Failure: package lab.hf could not be compiled\n[0]")
	d.expectOutput("dumpsys package lab.hf", "status: invalid[]")
}
