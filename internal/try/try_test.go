package try

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

const (
	shop           = "com.acme.shop"
	delivered      = "/data/local/tmp/inbox/fix.jar"
	crashes        = "crashes"
	usesMissingAPI = "uses a missing API"
)

// buildShopAPK has a service that logs one text if the patch is there and another if not, or crashes.
// A text of the form "TAG|message" is logged under TAG.
func buildShopAPK(before, after string) []byte {
	const service, file, text = "Landroid/app/Service;", "Ljava/io/File;", "Ljava/lang/String;"
	c := dex.NewClass("Lcom/acme/shop/Till;", service)
	c.AddConstructor()
	c.AddMethod("onCreate", "()V", dex.AccPublic, 2, func(b *dex.Builder) {
		emitLog := func(message string) {
			if message == crashes {
				b.EmitConst(0, 0)
				b.EmitInsns(dex.Insn{Op: dex.OpThrow})
				return
			}
			if message == usesMissingAPI {
				const digest = "Ljava/security/MessageDigest;"
				getInstance := dex.MethodRef{Class: digest, Name: "getInstance", Proto: dex.NewProto(digest, text)}
				b.EmitRef(dex.OpConstString, 0, dex.StringRef("MD2"))
				b.EmitInvoke(dex.OpInvokeStatic, getInstance, 0)
			}
			tag, message, hasTag := strings.Cut(message, "|")
			if !hasTag {
				tag, message = "Till", tag
			}
			b.EmitRef(dex.OpConstString, 0, dex.StringRef(tag))
			b.EmitRef(dex.OpConstString, 1, dex.StringRef(message))
			logInfo := dex.MethodRef{Class: "Landroid/util/Log;", Name: "i", Proto: dex.NewProto("I", text, text)}
			b.EmitInvoke(dex.OpInvokeStatic, logInfo, 0, 1)
			b.EmitReturn("V", 0)
		}
		b.EmitRef(dex.OpNewInstance, 0, dex.TypeRef(file))
		b.EmitRef(dex.OpConstString, 1, dex.StringRef(delivered))
		b.EmitInvoke(dex.OpInvokeDirect, dex.MethodRef{Class: file, Name: "<init>", Proto: dex.NewProto("V", text)}, 0, 1)
		b.EmitInvoke(dex.OpInvokeVirtual, dex.MethodRef{Class: file, Name: "exists", Proto: "()Z"}, 0)
		b.EmitMoveResult("Z", 0)
		patched := b.NewLabel()
		b.EmitIf(dex.OpIfNez, 0, patched)
		emitLog(before)
		b.BindLabel(patched)
		emitLog(after)
	})
	manifest := apk.NewElement("manifest", "package", shop).AddChildren(
		apk.NewElement("uses-sdk", "android:minSdkVersion", "19"),
		apk.NewElement("application").AddChildren(apk.NewElement("service", "android:name", ".Till", "android:exported",
			"true")))
	return testutil.Must(apk.Pack(manifest, apk.NewDexEntries(testutil.Must(dex.Write(dex.Classes{c}))),
		apk.LoadTestKey()))
}

func newPlan(t *testing.T, before, after string) *Plan {
	path := filepath.Join(t.TempDir(), "shop.apk")
	testutil.Check(t, os.WriteFile(path, buildShopAPK(before, after), 0o644))
	p := &Plan{
		Scheme: schemes.Description{ID: "acme"}, Base: testutil.Must(patchfile.Open(path)), Patch: []byte("opaque"),
		Push: delivered, Start: "am startservice -n $PACKAGE/.Till", Restarts: 2,
		MatchTimeout: time.Minute, SettleDelay: 20 * time.Millisecond,
		Expect: regexp.MustCompile("Till: .*new"), Bug: regexp.MustCompile("Till: old|NullPointerException"),
	}
	testutil.Check(t, p.Prepare("fix.jar"))
	return p
}

func runPlan(t *testing.T, p *Plan, device *devices.Device) (results []string) {
	testutil.Check(t, p.Run(t.Context(), device, func(done trial.Trial) error {
		results = append(results, strings.TrimSpace(done.Case+" "+string(done.Verdict)+" "+string(done.Outcome)))
		t.Log(done.FormatDetails())
		return nil
	}))
	return results
}

func openDevice(t *testing.T, spec string) *devices.Device {
	device := testutil.Must(testutil.Must(catalog.ParseTargets([]string{spec}))[0].Open(t.Context()))
	t.Cleanup(func() { testutil.Check(t, device.Close()) })
	return device
}

func TestPlanVerdicts(t *testing.T) {
	for _, c := range []struct {
		spec, before, after string
		expected            []string
	}{
		{"builtin:25", "old", "new", []string{
			"try/restart pass fixed", "try/speed-profile pass fixed", "try/speed pass fixed",
		}},
		{"builtin:19", crashes, "new", []string{"try/restart pass fixed"}},
		{"builtin:25", "old", "old", []string{"try/restart fail stale"}},
		{"builtin:19", "old", "old and new", []string{"try/restart fail corrupt"}},
		{"builtin:19", "old", crashes, []string{"try/restart fail crash"}},
		{"builtin:19", crashes, crashes, []string{"try/restart fail crash"}},
		{"builtin:19", "new", "new", []string{"try/restart inconclusive"}},
	} {
		t.Run(c.before+" then "+c.after, func(t *testing.T) {
			device := openDevice(t, c.spec)
			if actual := runPlan(t, newPlan(t, c.before, c.after), device); !slices.Equal(actual, c.expected) {
				t.Errorf("actual %q, expected %q", actual, c.expected)
			}
			remaining := testutil.Must(device.Shell(t.Context(), "pm list packages; ls /data/local/tmp"))
			if strings.Contains(remaining, shop) || strings.Contains(remaining, "inbox") {
				t.Errorf("left behind: %s", remaining)
			}
		})
	}
}

func TestDeviceFaultsAreNotJudged(t *testing.T) {
	const killLine = "ActivityManager|Killing 42:" + shop + "/u0a0 (adj 9): "
	for _, c := range []struct {
		after   string
		verdict trial.Verdict
		reason  string
	}{
		{"new, but No space left on device", trial.Error, "device fault"},
		{"lowmemorykiller|Kill '" + shop + "' (42), uid 10000 to free 9kB", trial.Error, "device fault"},
		{killLine + "too many background", trial.Error, "the system killed the app"},
		{killLine + "stop " + shop, trial.Fail, "neither --expect nor --bug matched"},
		{usesMissingAPI, trial.Inconclusive, "the digest algorithm MD2"},
	} {
		t.Run(c.after, func(t *testing.T) {
			t.Parallel()
			plan := newPlan(t, "old", c.after)
			plan.MatchTimeout = 2 * time.Second
			testutil.Check(t, plan.Run(t.Context(), openDevice(t, "builtin:19"), func(actual trial.Trial) error {
				if actual.Verdict != c.verdict || !strings.Contains(actual.Reason, c.reason) {
					t.Errorf("expected %s with %q, got %s", c.verdict, c.reason, actual.FormatDetails())
				}
				return nil
			}))
		})
	}
}

func TestWrongValueIsCorruptAndNoHang(t *testing.T) {
	plan := newPlan(t, "old", "another value")
	plan.MatchTimeout = 2 * time.Second
	actual := runPlan(t, plan, openDevice(t, "builtin:19"))
	if !slices.Equal(actual, []string{"try/restart fail corrupt"}) {
		t.Errorf("actual %q, expected a failure with the outcome corrupt", actual)
	}
}

func TestMissingAPIBeforePatchIsNoBug(t *testing.T) {
	plan := newPlan(t, usesMissingAPI, "new")
	plan.Bug = nil // any start without the fix's output then counts as the bug
	actual := runPlan(t, plan, openDevice(t, "builtin:19"))
	if !slices.Equal(actual, []string{"try/restart inconclusive"}) {
		t.Errorf("actual %q, expected an inconclusive trial", actual)
	}
}

func TestExistingAppAndFileAreNotReplaced(t *testing.T) {
	checkCommands := map[string]string{"/data/local/tmp/existing.apk": "pm path " + shop, delivered: "ls " + delivered}
	for path, checkCommand := range checkCommands {
		device := openDevice(t, "builtin:19")
		testutil.Check(t, device.ADB().Push(t.Context(), path, buildShopAPK("old", "old"), 0o644))
		if path != delivered {
			testutil.Must(device.Shell(t.Context(), adb.Quote("pm", "install", path)))
		}
		if actual := runPlan(t, newPlan(t, "old", "new"), device); !slices.Equal(actual, []string{"try/restart error"}) {
			t.Errorf("with %s there: %q", path, actual)
		}
		if output, err := device.Shell(t.Context(), checkCommand); err != nil || output == "" {
			t.Errorf("%s: %q, %v", checkCommand, output, err)
		}
	}
}

func TestParseTestOutput(t *testing.T) {
	const began = "INSTRUMENTATION_STATUS: numtests=1\r\nINSTRUMENTATION_STATUS_CODE: 1\r\n"
	const ended = "INSTRUMENTATION_CODE: -1\r\n"
	for output, expected := range map[string]string{
		began + "INSTRUMENTATION_STATUS_CODE: 0\r\nOK (1 test)\r\n" + ended:                        observedFix,
		began + "Error in testText:\r\nINSTRUMENTATION_STATUS_CODE: -1\r\n" + ended:                observedBug,
		began + "INSTRUMENTATION_RESULT: shortMsg=Process crashed.\r\nINSTRUMENTATION_CODE: 0\r\n": observedBug,
		began + "INSTRUMENTATION_STATUS_CODE: -4\r\nOK (1 test)\r\n" + ended:                       "",
		"OK (0 tests)\r\n" + ended: "",
		"android.util.AndroidException: INSTRUMENTATION_FAILED: t/t.Runner\r\n": "",
	} {
		if observed, err := parseTestOutput(output); observed != expected || (err != nil) != (expected == "") {
			t.Errorf("%q gives %q and %v, expected %q", output, observed, err, expected)
		}
	}
}
