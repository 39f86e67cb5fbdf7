package bench

import (
	"bufio"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
)

// tenSchemes need no real VM's memory. The usual job is every case with one scheme on one device.
var tenSchemes = []string{
	"prepend", "hack-class", "merged-dex", "hack-class-callers", "pre-resolve", "parent-loader", "dex-slice", "redirect",
	"prepend+background", "prepend+none",
}

const model = "builtin:19"

func newRunJob(device string, schemes ...string) job {
	return newCommandJob(exitFindings, "run", "--device", device, "--scheme", strings.Join(schemes, ","), "--out",
		newPathPlaceholder)
}

func hasTree(api int) bool {
	levels, _ := catalog.ListLevels(devices.Headless)
	return slices.Contains(levels, api)
}

// BenchmarkRun is the command on the model, against the same trials on the real VM.
func BenchmarkRun(b *testing.B) {
	compareAtBothSizes(b, func(_ *testing.B, scale int) comparison {
		c := comparison{subject: newRunJob(model, tenSchemes[:scale]...)}
		if hasTree(apilevel.KitKat) {
			c.baselineName, c.baseline = "headless", newRunJob("headless:19", tenSchemes[:scale]...)
		}
		return c
	})
}

// BenchmarkGinkgo is the compiled suites, verifying schemes against their claims, against the command.
func BenchmarkGinkgo(b *testing.B) {
	suites := ensureSharedFile(b, "suites.exe", func(path string) {
		newToolJob(0, "go", "test", "-c", "-o", path, testutil.RepositoryPath("suites"))(b)
	})
	compareAtBothSizes(b, func(b *testing.B, scale int) comparison {
		b.Setenv("PATCHPROOF_DEVICE", model)
		b.Setenv("PATCHPROOF_SCHEME", strings.Join(tenSchemes[:scale], ","))
		return comparison{func(b *testing.B) time.Duration {
			b.Setenv("PATCHPROOF_OUT", filepath.Join(b.TempDir(), "out"))
			return newToolJob(exitFindings, suites)(b)
		}, "run", newRunJob(model, tenSchemes[:scale]...)}
	})
}

// BenchmarkAPI is runner.Run, which stores nothing, against the command.
func BenchmarkAPI(b *testing.B) {
	compareAtBothSizes(b, func(_ *testing.B, scale int) comparison {
		return comparison{func(b *testing.B) time.Duration {
			startTime := time.Now()
			suite, err := fixtures.Standard()
			testutil.Check(b, err)
			all, err := catalog.LoadSchemes(b.Context(), tenSchemes[:scale], ".")
			testutil.Check(b, err)
			r := runner.New(suite, 1)
			jobs, err := r.Plan(b.Context(), []*runner.Target{parseTarget(b, model)}, suite, all)
			testutil.Check(b, err)
			testutil.Check(b, r.Run(b.Context(), jobs, func(_ runner.Job, t trial.Trial) error {
				if t.Verdict == trial.Error {
					b.Error(t.FormatDetails())
				}
				return nil
			}))
			testutil.Check(b, r.Close())
			return time.Since(startTime)
		}, "run", newRunJob(model, tenSchemes[:scale]...)}
	})
}

// BenchmarkServe is the command on a model that `device serve` offers on a port, against one in its own process.
func BenchmarkServe(b *testing.B) {
	server := exec.CommandContext(b.Context(), buildBinary(b), "device", "serve", model)
	output, err := server.StdoutPipe()
	testutil.Check(b, err)
	testutil.Check(b, server.Start())
	b.Cleanup(func() { _ = server.Wait() }) // it has been killed
	line, err := bufio.NewReader(output).ReadString('\n')
	testutil.Check(b, err)
	served := "adb:" + regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line)
	compareAtBothSizes(b, func(_ *testing.B, scale int) comparison {
		return comparison{newRunJob(served, tenSchemes[:scale]...), "run", newRunJob(model, tenSchemes[:scale]...)}
	})
}

// ensureExampleScheme is what `scheme init` writes, which starts a hook for each patch.
func ensureExampleScheme(b *testing.B) string {
	return ensureSharedFile(b, "my-scheme", func(path string) { newCommandJob(exitSuccess, "scheme", "init", path)(b) })
}

// BenchmarkManifest is a vendor's scheme with a hook, against a reference scheme, on 1 and 6 levels.
func BenchmarkManifest(b *testing.B) {
	for _, device := range []string{model, "builtin"} {
		b.Run(device, func(b *testing.B) {
			comparison{newRunJob(device, ensureExampleScheme(b)), "reference", newRunJob(device, "prepend")}.measure(b)
		})
	}
}

func newCertifyJob(scale int, out string) job {
	return newCommandJob(exitFindings, "certify", "--scheme", "merged-dex", "--api", "19", "--device", model, "--repeat",
		strconv.Itoa(scale), "--out", out)
}

// BenchmarkCertify is all that certify does on the model, which earns no certificate, against its trials alone.
func BenchmarkCertify(b *testing.B) {
	compareAtBothSizes(b, func(_ *testing.B, scale int) comparison {
		trials := newCommandJob(exitFindings, "run", "--scheme", "merged-dex", "--device", model, "--repeat",
			strconv.Itoa(scale), "--out", newPathPlaceholder)
		return comparison{newCertifyJob(scale, newPathPlaceholder), "run", trials}
	})
}
