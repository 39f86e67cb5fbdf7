package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// BenchmarkScript reports how many times the trials per minute of a plain adb script the harness
// runs on a booted device. The script does less: it pushes no patch and reads no log.
func BenchmarkScript(b *testing.B) {
	address, found := strings.CutPrefix(os.Getenv("PATCHPROOF_DEVICE"), "adb:")
	if _, err := exec.LookPath("adb"); !found || err != nil {
		b.Skip("needs adb, and PATCHPROOF_DEVICE=adb:HOST:PORT")
	}
	var subject, baseline time.Duration
	var count int
	for b.Loop() {
		// The subject includes every cost of a run: connecting, building the APKs, the canaries and disconnecting.
		startTime := time.Now()
		l := newWorkload(b, parseTarget(b, "adb:"+address), []string{"preverify", "inlining"}, "prepend", "hack-class",
			"merged-dex")
		testutil.Check(b, l.Close())
		subject, count = subject+time.Since(startTime), count+len(l.trials)

		// The script's trials all cost the same, so every eighth represents the rest.
		var sample []trial.Trial
		for i := 0; i < len(l.trials); i += 8 {
			sample = append(sample, l.trials[i])
		}
		baseline += timeScript(b, address, sample) * time.Duration(len(l.trials)) / time.Duration(len(sample))
	}
	b.ReportMetric(float64(count)/subject.Minutes(), "trials/min")
	b.ReportMetric(baseline.Seconds()/subject.Seconds(), "x-script")
}

func timeScript(b *testing.B, address string, trials []trial.Trial) time.Duration {
	dir := b.TempDir()
	adb := func(args ...string) {
		// A server of its own, which releases the device afterwards.
		cmd := exec.CommandContext(b.Context(), "adb",
			append([]string{"-L", "localfilesystem:" + filepath.Join(dir, "server")}, args...)...)
		cmd.Env = append(os.Environ(), "ANDROID_SERIAL="+address, "ADB_EMU=0", "ADB_LOCAL_TRANSPORT_MAX_PORT=0", "HOME="+dir)
		if output, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(output), "Failure") {
			b.Fatalf("adb %v: %v: %s", args, err, output)
		}
	}
	defer adb("kill-server")
	adb("connect", address)
	adb("wait-for-device")
	startTime := time.Now()
	for _, t := range trials {
		apk, commandDir := filepath.Join(dir, "base.apk"), "/data/local/tmp/"+t.Package
		testutil.Check(b, os.WriteFile(apk, t.Files["base.apk"], 0o644))
		adb("install", apk)
		for range 2 {
			adb("shell", "am", "force-stop", t.Package)
			adb("shell", "mkdir -p "+commandDir+"; echo 'start 1\nshim patchproof.loader.PrependShim' >"+commandDir+"/orders;",
				"am", "startservice", "-n", t.Package+"/"+fixtures.ProbeService)
		}
		adb("shell", "rm -r "+commandDir+"; pm uninstall "+t.Package)
	}
	return time.Since(startTime)
}
