package devices

// The responses in this file are written from the format strings in each level's source, which
// docs/devices.md names. None was recorded.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestDexoptStateOfEachLevel(t *testing.T) {
	const (
		head = "Packages:\n  Package [dev.patchproof.a] (1a2b):\n    flags=[ HAS_CODE ]\n\nDexopt state:\n  " +
			"[dev.patchproof.a]\n"
		tail   = "\n\nCompiler stats:\n  [dev.patchproof.a]\n     base.apk - 120\n"
		until  = "    Instruction Set: x86\n      path: /data/app/dev.patchproof.a-1/base.apk\n      status: "
		from   = "    path: /data/app/~~Zg==/dev.patchproof.a-aQ==/base.apk\n      x86_64: "
		odex   = "/data/app/dev.patchproof.a-1/oat/x86/base.odex"
		others = "\n    known secondary dex files:\n      /data/user/0/dev.patchproof.a/files/p.jar\n        x86_64: " +
			"[status=speed] [reason=cmdline]"
	)
	for _, c := range []struct {
		api             int
		state, expected string
	}{
		{24, until + odex + " [compilation_filter=spee\n      d-profile, status=kOatUpToDate]", "speed-profile"},
		{25, until + odex + " [compilation_filter=speed, status=kOatOutOfDate]", "speed (kOatOutOfDate)"},
		{25, until + odex + " [compilation_filter=speed, status=kOatNeedsRelocation]", "speed (kOatNeedsRelocation)"},
		{25, until + "invalid[]\n    Instruction Set: arm\n      status: " + odex +
			" [compilation_filter=speed, status=kOatUpToDate]", "none"},
		{26, until + odex + "[status=kOatUpToDate, compilation_filter=quicken]", "quicken"},
		{27, from + odex + "[status=kOatUp\n      ToDate, compilation_filter=speed]", "speed"},
		{27, from + odex + "[status=kOatBootImageOutOfDate, compilation_filter=speed]", "speed (kOatBootImageOutOfDate)"},
		{27, from + odex + "[status=kOatBootImageOutOfDate, vdex-only]", "none"},
		{28, from + "[status=speed] [reason=unknown]", "speed"},
		{29, from + "[status=run-from-vdex-fallback] [reason=unknown]", "run-from-vdex-fallback"},
		{30, from + "[Exception]: no such file\n      x86: [status=speed] [reason=unknown]", "none"},
		{31, from + "[status=verify] [reason=vdex]", "verify"},
		{33, from + "[status=speed-profile] [reason=cmdline]", "speed-profile"},
		{34, from + "[status=verify] [reason=cmdline] [primary-abi]\n        [location is " + odex + "]" + others, "verify"},
		{35, from + "[status=run-from-apk] [reason=unknown] [primary-abi]\n        [location is error]" + others,
			"run-from-apk"},
	} {
		app := newFakeDevice(c.api).setResponses("dumpsys", head+c.state+tail).openApp(t)
		if actual, err := app.Compile(t.Context(), Compilation{Filter: "speed"}); actual != c.expected || err != nil {
			t.Errorf("API %d: actual %q, %v; expected %q", c.api, actual, err, c.expected)
		}
	}
}

func TestCompileWithoutResultIsAnError(t *testing.T) {
	for command, output := range map[string]string{
		"cmd package compile": "Failure\n", // ART Service, with status 0
		"dumpsys":             "\n*** SERVICE 'package' DUMP TIMEOUT (10000ms) EXPIRED ***\n",
	} {
		f := newFakeDevice(34).setResponses("dumpsys",
			"Dexopt state:\n  [dev.patchproof.a]\n    x86: [status=speed]").setResponses(command, output)
		if actual, err := f.openApp(t).Compile(t.Context(), Compilation{Filter: "speed"}); err == nil {
			t.Errorf("%s: actual %q", command, actual)
		}
	}
}

func TestProfileOfEachLevel(t *testing.T) {
	class := dex.NewClass("La/B;", "La/A;")
	class.AddMethod("c", "()V", dex.AccStatic, 0, func(b *dex.Builder) { b.EmitReturn("V", 0) })
	code, err := dex.Write(dex.Classes{class, dex.NewClass("La/A;", "Ljava/lang/Object;"), dex.NewClass("La/C;", "La/A;")})
	testutil.Check(t, err)
	data, err := apk.Pack(apk.NewElement("manifest", "package", fakePackage), apk.NewDexEntries(code), apk.LoadTestKey())
	testutil.Check(t, err)
	for api, expected := range map[int]struct{ content, by string }{
		25: {"pro\x00001\x00", "&& cp "},
		26: {"La/B;\nLa/A;\nLa/B;->c()V\n", "&& profman "},
		27: {"La/B;\nLa/A;\nHLa/B;->c()V\n", "&& profman "},
		35: {"La/B;\nLa/A;\nHLa/B;->c()V\n", "&& profman "},
	} {
		f := newFakeDevice(api).setResponses("dumpsys", "Dexopt state:\n  [dev.patchproof.a]\n")
		app := f.openApp(t)
		app.apk = data
		if _, err := app.Compile(t.Context(), Compilation{Filter: "speed-profile", Classes: []string{"a.B", "a.Absent"},
			Hot: true}); err != nil {
			t.Fatal(err)
		}
		if actual, by := f.pushed[app.Path("profile")+",33188"],
			f.drainCommands()[0]; !strings.HasPrefix(actual, expected.content) || !strings.Contains(by, expected.by) {
			t.Errorf("API %d: %q by %s", api, actual, by)
		}
	}
	for api, version := range map[int]string{28: "010", 30: "010", 31: "015", 37: "015"} {
		f := newFakeDevice(api).setResponses("dumpsys", "Dexopt state:\n  [dev.patchproof.a]\n").
			setResponses("pm install-create", "Success: created install session [7]\n").
			setResponses("pm install-write", "Success: streamed 1 bytes\n")
		app, compilation := f.openApp(t), Compilation{Filter: "speed-profile", Classes: []string{"a.B"}}
		app.InstallProfile = &compilation
		testutil.Check(t, app.Install(t.Context(), data))
		testutil.Must(app.Compile(t.Context(), compilation))
		metadata := testutil.Must(apk.Open([]byte(f.pushed[fmt.Sprint(app.Path("base.dm"), ",", 0o100444)])))
		profile, commands := testutil.Must(metadata.ReadEntry("primary.prof")), strings.Join(f.drainCommands(), "\n")
		if string(profile[4:7]) != version || !strings.Contains(commands, "install-write 7 base.dm") ||
			strings.Contains(commands, "/data/misc") {
			t.Errorf("API %d: %q by\n%s", api, profile, commands)
		}
	}
}

func TestInstallAndUpgradeOfEachLevel(t *testing.T) {
	const file = "/data/local/tmp/dev.patchproof.a/base.apk"
	streamed := []string{"cat " + file + " | cmd package install -S 1", "cat " + file + " | cmd package install -r -S 1"}
	named := []string{"pm install -R " + file, "pm install -r " + file}
	for api, expected := range map[int][]string{24: streamed, 27: streamed, 28: named, 35: named} {
		f := newFakeDevice(api)
		app := f.openApp(t)
		testutil.Check(t, errors.Join(app.Install(t.Context(), []byte("1")), app.Install(t.Context(), []byte("2"))))
		if diff := cmp.Diff(expected, f.drainCommands()); diff != "" {
			t.Errorf("API %d: %s", api, diff)
		}
		if actual := f.pushed[fmt.Sprint(file, ",", 0o100444)]; actual != "2" {
			t.Errorf("API %d: the APK was not pushed read-only: %v", api, f.pushed)
		}
	}
}

func TestMinorVersionAndPageSizeOfNewerLevelAreRecorded(t *testing.T) {
	f := newFakeDevice(38).setResponses("getconf PAGE_SIZE", "16384\n").setResponses("getprop",
		"[ro.build.version.sdk]: [38]\n[ro.build.version.sdk_full]: [38.1]\n[sys.boot_completed]: [1]\n")
	if d := testutil.Must(f.open(t)); d.API != 38 || d.MinorAPI != 1 || d.PageSize != 16384 {
		t.Errorf("got %+v", d.Info)
	}
}

func TestOnlyHarnessPackagesAreRemovedAfterInstallFailure(t *testing.T) {
	for name, expected := range map[string]bool{PackagePrefix + "b": true, "com.example.theirs": false} {
		f := newFakeDevice(28).setResponses("pm install ",
			"Failure [INSTALL_FAILED_ALREADY_EXISTS: Attempt to re-install "+name+" without first uninstalling.]\n")
		app, err := f.openApp(t).device.NewApp(t.Context(), name)
		testutil.Check(t, err)
		if err := app.Install(t.Context(), nil); !errors.As(err, new(*InstallError)) {
			t.Errorf("%s: %v", name, err)
		}
		if err := app.Remove(t.Context()); err != nil ||
			slices.Contains(f.drainCommands(), "pm uninstall "+name) != expected {
			t.Errorf("%s: uninstalled should be %v; %v", name, expected, err)
		}
	}
}

func TestParseStartOutput(t *testing.T) {
	for output, expected := range map[string]bool{
		"Starting service: Intent { cmp=com.Error.app/.ExceptionService }\n":  true,
		started + "Error: Not found; no service started.\n":                   false,
		started + "Error: Requires permission not exported from uid 10150\n":  false,
		started + "Security exception: Package a.b is currently frozen!\n":    false,
		started + "java.lang.SecurityException: Package a.b was not found!\n": false,
		started + "\nException occurred while executing 'startservice':\n":    false,
		started + "cmd: Failure calling service activity: Broken pipe (32)\n": false,
		"cmd: Can't find service: activity\n":                                 false,
	} {
		if err := parseStartOutput(output); (err == nil) != expected {
			t.Errorf("%q: %v", output, err)
		}
	}
	if err := newFakeDevice(30).setResponses("am force-stop",
		"cmd: Can't find service: activity\n").openApp(t).Stop(t.Context()); err == nil {
		t.Error("a force-stop that reached nobody passed")
	}
}

func TestLostWhitelistEntryIsRestored(t *testing.T) {
	const refused, entry = started + "Error: app is in background uid null\n", "cmd deviceidle whitelist +dev.patchproof.a"
	const start = "am startservice -n dev.patchproof.a/.S"
	f := newFakeDevice(26).setResponses("am startservice", started, refused, started, refused)
	app := f.openApp(t)
	for i, expected := range [][]string{{entry, start}, {start, entry, start}, {start, entry, start}} {
		err := app.StartService(t.Context(), ".S", nil)
		if actual := f.drainCommands(); !slices.Equal(actual, expected) || (err != nil) != (i == 2) {
			t.Errorf("start %d: %q, %v", i, actual, err)
		}
	}
}

func TestOpenWaitsForTheUnlockAndTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFakeDevice(33).setResponses("am get-started-user-state", "BOOTING\n", "RUNNING_LOCKED\n",
			"RUNNING_UNLOCKED\n")
		f.linesToDrop = 2
		if _, err := f.open(t); err != nil {
			t.Fatal(err)
		}
		received := strings.Join(f.drainCommands(), "\n")
		if strings.Count(received, "user-state") != 3 || strings.Count(received, "log -t") != 3 ||
			strings.Count(received, "pm list packages --user 0") != 1 {
			t.Errorf("asked:\n%s", received)
		}
	})
}

func TestOpenRejectsUnusableDevices(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dropsLog := newFakeDevice(30)
		dropsLog.linesToDrop = 1000
		for expected, f := range map[string]*fakeDevice{
			"not been unlocked": newFakeDevice(30).setResponses("am get-started-user-state", "RUNNING_LOCKED\n"),
			"a preview": newFakeDevice(35).setResponses("getprop",
				"[ro.build.version.codename]: [Baklava]\n[ro.build.version.sdk]: [35]\n[sys.boot_completed]: [1]\n"),
			"needs at least 19": newFakeDevice(30).setResponses("getprop",
				"[ro.build.version.sdk]: [18]\n[sys.boot_completed]: [1]\n"),
			"adb shell kill 812": newFakeDevice(30).setResponses("for f in $(grep", "/proc/812/cmdline\n"),
			"follow the log":     dropsLog,
		} {
			if _, err := f.open(t); err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("actual %v, expected %q", err, expected)
			}
		}
	})
}

func TestCheckFreeSpace(t *testing.T) {
	const toybox = "Filesystem       1K-blocks    Used Available Use% Mounted on\n/dev/block/dm-5    6082144 6051000 "
	for df, full := range map[string]bool{
		readRecordedOutputs(t, "getprop", "df /data")[0]:                      false,
		"Filesystem Size Used Free Blksize\n/data 524.9M 498.9M 26.0M 4096\n": true,
		"Filesystem Size Used Free Blksize\n/data 12.5G 12.5G 900.0K 4096\n":  true,
		"Filesystem Size Used Free Blksize\n/data 12.5G 10.5G 2.0G 4096\n":    false,
		toybox + "    32767 100% /data/user/0\n":                              true,
		toybox + "    32768 100% /data\n":                                     false,
		"df: /data: Permission denied\n":                                      false,
	} {
		if err := newFakeDevice(30).setResponses("df",
			df).openApp(t).device.CheckFreeSpace(t.Context()); (err != nil) != full {
			t.Errorf("%q: %v", df, err)
		}
	}
}

func TestCloseRemovesWhatRemoveCouldNot(t *testing.T) {
	f := newFakeDevice(30).setResponses("pm uninstall", "Failure [DELETE_FAILED_INTERNAL_ERROR]\n",
		"Success\n").setResponses("pm path", "package:/data/app/base.apk\n")
	app := f.openApp(t)
	if err := app.Install(t.Context(), nil); err != nil || app.Remove(t.Context()) == nil {
		t.Fatalf("install: %v, or a failed uninstall passed", err)
	}
	f.drainCommands()
	err := app.device.Close()
	if actual := f.drainCommands(); err != nil ||
		!slices.Equal(actual, []string{"pm uninstall dev.patchproof.a", "rm -r /data/local/tmp/dev.patchproof.a"}) {
		t.Errorf("actual %q, %v", actual, err)
	}
}

func TestUninstallFailsWithoutPackageService(t *testing.T) {
	const down = "cmd: Can't find service: package\n"
	app := newFakeDevice(30).setResponses("pm uninstall", down).setResponses("pm path", down).openApp(t)
	if err := app.Install(t.Context(), nil); err != nil || app.Remove(t.Context()) == nil {
		t.Errorf("install: %v, or the app was taken to be gone", err)
	}
}
