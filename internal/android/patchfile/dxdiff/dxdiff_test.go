package dxdiff

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

// readProbeDex returns a dex file with try blocks, debug information, static values and annotations.
func readProbeDex() []byte {
	return testutil.Must(os.ReadFile(testutil.RepositoryPath("fixtures/probe.dex")))
}

// buildFirstStringDiff makes a version 2 diff that adds a string ahead of all others, and so renumbers
// every reference to one. It adds padding after each section.
func buildFirstStringDiff(old []byte) []byte {
	const padding = 256
	offsets, count := map[dex.Section]uint32{}, uint32(0)
	for section, table := range (&dex.Reader{Data: old}).ReadMapList {
		offsets[section] = table.Offset&^3 + count*padding
		count++
	}
	diff := dex.Buffer(Magic + "\x02\x00")
	diff.WriteU32(uint32(len(old))+count*padding, 104)
	for _, k := range headerOrder {
		if k != dex.SectionCallSites && k != dex.SectionMethodHandles {
			diff.WriteU32(offsets[k])
		}
	}
	sum := sha1.Sum(old[32:])
	diff = append(diff, sum[:]...)
	diff = append(diff, 0, 1, 0, 0, 1, '\x01', 0)
	return append(diff, make([]byte, 3*(len(bodyOrder)-3))...)
}

func TestApplyRenumbersCopiedItems(t *testing.T) {
	old := readProbeDex()
	merged := testutil.Must(dex.Parse(testutil.Must(Apply(old, buildFirstStringDiff(old)))))
	if err := merged.VerifyChecksum(); err != nil || merged.String(0) != "\x01" {
		t.Errorf("the first string is %q, and the checksum gives %v", merged.String(0), err)
	}
	before, after := testutil.Must(dex.Read(old)), testutil.Must(merged.LoadClasses())
	if !bytes.Equal(testutil.Must(dex.Write(before)), testutil.Must(dex.Write(after))) {
		t.Errorf("these classes changed: %v", dex.FindChangedClasses(before, after).ListNames())
	}
}

func TestApplyRejectsInvalidDiffs(t *testing.T) {
	old := readProbeDex()
	diff := buildFirstStringDiff(old)
	other := bytes.Clone(old)
	other[len(other)-1]++
	if _, err := Apply(other, diff); !errors.Is(err, ErrBaseMismatch) {
		t.Errorf("another dex gives %v", err)
	}
	for n := range len(diff) {
		if _, err := Apply(old, diff[:n]); err == nil {
			t.Errorf("a diff cut to %d bytes was accepted", n)
		}
	}
}

// TestApplyMatchesTinker needs a directory with NAME.old, the NAME.diff that Tinker made from it, and the
// NAME.merged that Tinker made of the two.
func TestApplyMatchesTinker(t *testing.T) {
	dir := os.Getenv("PATCHPROOF_DXDIFFS")
	if dir == "" {
		t.Skip("PATCHPROOF_DXDIFFS names no directory of Tinker's diffs")
	}
	diffs := testutil.Must(filepath.Glob(filepath.Join(dir, "*.diff")))
	for _, path := range diffs {
		read := func(ext string) []byte { return testutil.Must(os.ReadFile(strings.TrimSuffix(path, ".diff") + ext)) }
		actual, err := Apply(read(".old"), read(".diff"))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if err := testutil.Must(dex.Parse(actual)).Verify(); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		expected := read(".merged")
		normalize := func(data []byte) []byte { return testutil.Must(dex.Write(testutil.Must(dex.Read(data)))) }
		if !bytes.Equal(normalize(actual), normalize(expected)) {
			t.Errorf("%s gives other classes than Tinker's merge", path)
		}
		t.Logf("%s: the same bytes: %t", path, bytes.Equal(actual, expected))
	}
	if len(diffs) == 0 {
		t.Error("no diff in", dir)
	}
}

func FuzzApply(f *testing.F) {
	old := readProbeDex()
	f.Add(buildFirstStringDiff(old))
	f.Fuzz(func(t *testing.T, diff []byte) {
		merged, err := Apply(old, diff)
		if err != nil {
			return
		}
		if file, err := dex.Parse(merged); err == nil {
			_ = file.Verify()
			_, _ = file.LoadClasses()
		} else if len(merged) < dex.HeaderSize {
			t.Errorf("a dex of %d bytes", len(merged))
		}
	})
}
