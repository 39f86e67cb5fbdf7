package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/testutil"
)

const checkedProgram = "../../testdata/corpus/a11-inline-shapes/"

func runCheck(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = Main(t.Context(), args, &out, &errs)
	return status, out.String(), errs.String()
}

func TestCheckThenFix(t *testing.T) {
	base, patch, fixed := checkedProgram+"base.apk", checkedProgram+"patch.jar", filepath.Join(t.TempDir(), "fixed.jar")
	status, out, _ := runCheck(t, "check", base, patch, "--api", "21", "--json")
	var report struct{ Findings []map[string]any }
	if err := json.Unmarshal([]byte(out), &report); err != nil || status != 1 || len(report.Findings) == 0 {
		t.Fatalf("status %d, %v: %s", status, err, out)
	}
	for _, member := range []string{"hazard", "apis", "class", "member", "caller", "advice"} {
		if value := report.Findings[0][member]; value == nil || value == "" {
			t.Errorf("a finding has no %s", member)
		}
	}
	for _, args := range [][]string{{patch, "--fix", fixed}, {fixed}} {
		if status, out, errs := runCheck(t, append([]string{"check", "--api", "19,21,22,23", base},
			args...)...); status != 0 {
			t.Errorf("%v: status %d: %s%s", args, status, out, errs)
		}
	}
	if status, _, errs := runCheck(t, "check", base, fixed, "--fix", fixed); status != 2 ||
		!strings.Contains(errs, "overwrite") {
		t.Errorf("fixing a patch in place gives %d: %s", status, errs)
	}
}

func TestCheckRejectsInvalidFiles(t *testing.T) {
	base := checkedProgram + "base.apk"
	file, err := patchfile.Open(base)
	if err != nil {
		t.Fatal(err)
	}
	zip, dex := file.Archive.Bytes(), file.Dex[0].Bytes()
	encrypted := bytes.Clone(zip)
	encrypted[bytes.Index(zip, []byte("PK\x01\x02"))+8] |= 1
	copy(encrypted[80:], "garbled by the cipher")
	altered := bytes.Clone(dex)
	altered[len(dex)/2]++
	for expected, data := range map[string][]byte{
		"is empty":                nil,
		"zip is truncated":        zip[:len(zip)/2],
		"dex is truncated":        dex[:len(dex)/2],
		"bad checksum":            altered,
		"it is encrypted":         encrypted,
		"neither a zip nor a dex": []byte("\x93\x1c\xf0 noise"),
		"no classes.dex":          append([]byte("PK\x05\x06"), make([]byte, 18)...),
		"the limit is":            []byte("PK"),
	} {
		bad := filepath.Join(t.TempDir(), "bad")
		err := os.WriteFile(bad, data, 0o644)
		if err == nil && expected == "the limit is" {
			err = os.Truncate(bad, patchfile.MaxSize+1)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, args := range [][]string{{"check", bad, base}, {"check", base, bad}, {"inspect", bad}} {
			if status, _, errs := runCheck(t, args...); status != 2 || !strings.Contains(errs, expected) ||
				!strings.Contains(errs, bad) {
				t.Errorf("%v: status %d and %q, expected 2 and %q", args, status, errs, expected)
			}
		}
	}
}

func TestCheckFormatsAndKnownFindings(t *testing.T) {
	known := filepath.Join(t.TempDir(), "known.yaml")
	testutil.Check(t, os.WriteFile(known, []byte("known: [{kind: inlining, reason: accepted}]"), 0o644))
	args := []string{"check", checkedProgram + "base.apk", checkedProgram + "patch.jar", "--api", "21", "--all"}
	for format, expected := range map[string]string{
		"text": "Advice: ", "json": `"effect": "`, "sarif": `"ruleId": "`, "markdown": "| Location |",
	} {
		args := append(slices.Clip(args), "--format", format)
		if status, out, errs := runCheck(t, args...); status != 1 || !strings.Contains(out, expected) {
			t.Errorf("%s: status %d, expected 1 and %q: %s%s", format, status, expected, out, errs)
		}
		if status, out, errs := runCheck(t, append(args, "--known", known)...); status != 0 ||
			!strings.Contains(out, "accepted") {
			t.Errorf("%s with --known: status %d, expected 0 and the reason: %s%s", format, status, out, errs)
		}
	}
	if status, _, errs := runCheck(t, append(args, "--format", "xml")...); status != 2 ||
		!strings.Contains(errs, "sarif") {
		t.Errorf("an unknown format gives %d: %s", status, errs)
	}
}
