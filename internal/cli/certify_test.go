package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/reports/certificate"
)

// serveModel puts builtin:19 on a port until the test ends, and returns its spec.
func serveModel(t *testing.T) string {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	output, input := io.Pipe()
	go func() {
		defer input.Close()
		Main(ctx, splitArguments("device serve builtin:19"), input, input)
	}()
	t.Cleanup(func() {
		cancel()
		_, _ = io.Copy(io.Discard, output) // until the command has ended
	})
	address, err := bufio.NewReader(output).ReadString('\n')
	if !strings.HasPrefix(address, "127.0.0.1:") {
		t.Fatalf("device serve printed %q, %v", address, err)
	}
	return "adb:" + strings.TrimSpace(address)
}

func TestAModelNeverCertifies(t *testing.T) {
	for _, device := range []string{"builtin:19", serveModel(t)} {
		const certify = "certify --scheme merged-dex --api 19 --device "
		dir := t.TempDir()
		assertExitStatus(t, 0, splitArguments(certify+device+" --plan"),
			"Missing: an emulator or an attached device for API 19.")
		assertExitStatus(t, 1, splitArguments(certify+device+" --out", dir), "merged-dex: partial",
			"ran only on the built-in model",
			"self-reported")
		assertExitStatus(t, 1, splitArguments("verify --json", dir), `"intact": true`, `"result": "partial"`)
		assertExitStatus(t, 0, splitArguments("report badge", dir), "partial, self-reported")

		var c certificate.Certificate
		path := filepath.Join(dir, reports.CertificateFile)
		text, err := os.ReadFile(path)
		if err != nil || json.Unmarshal(text, &c) != nil || len(c.Devices) != 1 || c.Devices[0].Kind != devices.Builtin {
			t.Fatalf("%v: the certificate's devices are %v", err, c.Devices)
		}
		if err := os.WriteFile(path, []byte(strings.Replace(string(text), `"partial"`, `"certified"`, 1)),
			0o644); err != nil {
			t.Fatal(err)
		}
		assertExitStatus(t, 1, splitArguments("verify --json", dir), `"intact": false`, `"result": "failed"`)
		assertExitStatus(t, 2, splitArguments("report badge", dir), "does not verify")
	}
}

func TestCertifyFromMergedRuns(t *testing.T) {
	const run = "run --scheme prepend,merged-dex --case preverify/new-instance,inlining/constant --self-check --device "
	first, second, merged, dir := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	assertExitStatus(t, 1, splitArguments(run+"builtin:19 --out", first))
	assertExitStatus(t, 1, splitArguments(run+"builtin:25 --out", second))
	assertExitStatus(t, 0, splitArguments("report merge --out", merged, first, second), "4 trials")
	assertExitStatus(t, 2, splitArguments("certify --scheme hack-class --from", merged, "--out", dir),
		`not a run of "hack-class"`)
	assertExitStatus(t, 2, splitArguments("certify --scheme prepend --api 21 --from", merged, "--out", dir), "no trial")
	assertExitStatus(t, 1, splitArguments("certify --scheme prepend --api 19,25 --from", merged, "--out", dir),
		"2 trials: 2 fail",
		"prepend: failed")
	assertExitStatus(t, 1, splitArguments("verify", dir), "is intact", "prepend: failed")
	if check := loadResults(t, filepath.Join(dir, reports.SelfCheckDirectory)); len(check.Entries) != 10 {
		t.Errorf("the self-check has %s", check.FormatTotals())
	}
}

func TestThePlanNeedsNoEmulator(t *testing.T) {
	var plan certificate.Plan
	if err := json.Unmarshal([]byte(assertExitStatus(t, 0,
		splitArguments("certify --scheme merged-dex --api 19-22 --device emulator --plan --json"))), &plan); err != nil {
		t.Fatal(err)
	}
	expected := certificate.PlannedTrial{Case: "inlining/constant", Device: "emulator:21", API: 21,
		Requirement: "required"}
	if !slices.Equal(plan.APIs, []int{19, 21, 22}) || !slices.Contains(plan.Trials, expected) ||
		slices.ContainsFunc(plan.Trials, func(c certificate.PlannedTrial) bool { return c.API > 22 }) {
		t.Errorf("actual %+v", plan)
	}
}

func TestDoctorRunsTheSelfCheck(t *testing.T) {
	cmd := newDoctorCommand()
	var output strings.Builder
	cmd.SetContext(t.Context())
	cmd.SetOut(&output)
	cmd.SetErr(io.Discard)
	if err := runSelfCheck(cmd, []string{"builtin:19"}); err != nil || strings.Count(output.String(), "as expected") != 4 {
		t.Errorf("%v:\n%s", err, &output)
	}
}
