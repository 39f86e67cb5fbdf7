package guest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestSharedLibraryDexIsUpToDate(t *testing.T) {
	testutil.Check(t, javac.CheckUpToDate("pm/testrunner.dex"))
}

// installInSession writes apps to a new install session, and returns the output of its commit.
func (d *device) installInSession(flags string, apps ...testApp) string {
	d.Helper()
	var id int
	_, err := fmt.Sscanf(d.runShell("pm install-create "+flags), "Success: created install session [%d]", &id)
	testutil.Check(d, err)
	for i, app := range apps {
		data := app.pack(d)
		testutil.Check(d, d.client.Push(d.ctx, "/data/local/tmp/a.apk", data, 0o644))
		d.expectOutput(fmt.Sprintf("pm install-write %d part%d /data/local/tmp/a.apk", id, i),
			fmt.Sprintf("Success: streamed %d bytes", len(data)))
	}
	return d.runShell(fmt.Sprint("pm install-commit ", id))
}

func TestSessionInstallsAndUpgradesSplits(t *testing.T) {
	d := newDevice(t, 22)
	split := testApp{split: "feature", entries: []apk.Entry{{Name: "lib/armeabi/libx.so", Data: []byte("code")}}}
	expectInOrder(t, d.installInSession("", split, testApp{}), "Success")
	d.expectOutput("pm path lab.hf",
		"package:/data/app/lab.hf-1/base.apk\npackage:/data/app/lab.hf-1/split_feature.apk\n")
	d.expectOutput("cat /data/app/lab.hf-1/lib/arm/libx.so", "code")
	d.expectOutput("cat /data/dalvik-cache/arm/data@app@lab.hf-1@split_feature.apk@classes.dex",
		"--zip-location=/data/app/lab.hf-1/split_feature.apk")

	expectInOrder(t, d.installInSession("", testApp{}), "Failure [INSTALL_FAILED_ALREADY_EXISTS")
	expectInOrder(t, d.installInSession("-r", testApp{version: 3}), "Success")
	if files := d.runShell("ls -R /data/app /data/dalvik-cache"); strings.Contains(files, "split_feature") {
		t.Errorf("the upgrade did not remove the old split:\n%s", files)
	}
}

func TestSessionRejectsInconsistentAPKs(t *testing.T) {
	d := newDevice(t, 25)
	for expected, apps := range map[string][]testApp{
		"INVALID_APK: Full install must include a base": {{split: "a"}},
		`INVALID_APK: Split "a" was defined multiple`:   {{}, {split: "a"}, {split: "a"}},
		"INVALID_APK: a package lab.other inconsistent": {{}, {split: "a", name: "lab.other"}},
		"INVALID_APK: a version code 3 inconsistent":    {{}, {split: "a", version: 3}},
		"INVALID_APK: a signatures are inconsistent":    {{}, {split: "a", key: apk.LoadOtherKey()}},
		"BAD_PACKAGE_NAME: Invalid manifest split":      {{}, {split: "a/b"}},
	} {
		expectInOrder(t, d.installInSession("", apps...), "Failure [", expected, "[1]")
	}
	d.expectOutput("pm list packages -3; pm install-create", "Success: created install session [7]")
	d.expectOutput("pm install-abandon 7; pm install-commit 7", "Success\n", `no install session has the id "7"`)
	newDevice(t, 19).expectOutput("pm install-create", "unknown command 'install-create'")
}

func TestUsesLibraryIsResolvedAtInstall(t *testing.T) {
	d := newDevice(t, 28)
	expectInOrder(t, d.installApp(testApp{usesLibrary: `<uses-library android:name="no.such"/>`}, ""),
		"Failure [INSTALL_FAILED_MISSING_SHARED_LIBRARY: ", "no.such")
	libraries := `<uses-library android:name="no.such" android:required="false"/>
		<uses-library android:name="android.test.runner"/>`
	expectInOrder(t, d.installInSession("", testApp{usesLibrary: libraries}, testApp{split: "feature"}), "Success")
	d.expectOutput("cat /data/app/*/oat/arm/base.odex", "PCL[/data/framework/android.test.runner.jar]")
	d.expectOutput("cat /data/app/*/oat/arm/split_feature.odex",
		"PCL[/data/framework/android.test.runner.jar:/data/app/lab.hf-", "/base.apk]")
}
