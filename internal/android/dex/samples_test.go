package dex_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

// forEachSample runs a subtest for each dex file, bare or in an archive, under PATCHPROOF_TEST_SAMPLES.
func forEachSample(t *testing.T, tool string, test func(t *testing.T, data []byte)) {
	dir := os.Getenv("PATCHPROOF_TEST_SAMPLES")
	if dir == "" {
		t.Skip("set PATCHPROOF_TEST_SAMPLES to a directory of APKs, jars and dex files")
	}
	if _, err := exec.LookPath(tool); err != nil {
		t.Skip(err)
	}
	found := 0
	testutil.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		var files []apk.DexFile
		switch filepath.Ext(name) {
		case ".dex":
			files = []apk.DexFile{{Data: testutil.Must(os.ReadFile(filepath.Join(dir, name)))}}
		case ".apk", ".jar", ".apatch":
			files = testutil.Must(testutil.Must(apk.Open(testutil.Must(os.ReadFile(filepath.Join(dir, name))))).ReadDexFiles())
		}
		for _, f := range files {
			if bytes.HasPrefix(f.Data, []byte("DXDIFF")) {
				continue // Tinker keeps its diffs under the names of dex files
			}
			found++
			t.Run(filepath.Join(name, f.Name), func(t *testing.T) { test(t, f.Data) })
		}
		return err
	}))
	if found == 0 {
		t.Fatalf("no dex file under %s", dir)
	}
}

func runTool(t *testing.T, data []byte, tool string, args ...string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	testutil.Check(t, os.WriteFile(filepath.Join(dir, "in.dex"), data, 0o644))
	cmd := exec.CommandContext(t.Context(), tool, append(args, "in.dex")...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, out)
	}
	return dir
}

// prependGuards gives every method a prologue that needs temporary registers and reads every argument.
func prependGuards(t *testing.T, classes dex.Classes) {
	const object = "Ljava/lang/Object;"
	requireNonNull := dex.MethodRef{
		Class: "Ljava/util/Objects;", Name: "requireNonNull", Proto: dex.NewProto(object, object),
	}
	for _, c := range classes {
		for _, m := range c.Methods {
			if m.Code == nil {
				continue
			}
			testutil.Check(t, m.PrependCode(4, func(b *dex.Builder) {
				body := b.NewLabel()
				b.BoxParams(0)
				b.EmitIf(dex.OpIfNez, 0, body)
				if m.Name != "<init>" {
					b.EmitInvoke(dex.OpInvokeStatic, requireNonNull, 0)
					b.EmitMoveResult(object, 0)
					b.EmitUnbox(m.Proto.GetReturnType(), 0)
					b.EmitReturn(m.Proto.GetReturnType(), 0)
				}
				b.BindLabel(body)
			}))
		}
	}
}

func TestDexdumpAcceptsSamples(t *testing.T) {
	forEachSample(t, "dexdump", func(t *testing.T, data []byte) {
		classes := testutil.Must(dex.Read(data))
		out := testutil.Must(dex.Write(classes))
		runTool(t, out, "dexdump", "-c")
		again := testutil.Must(dex.Read(out))
		if changed := dex.FindChangedClasses(classes, again); len(changed) > 0 || len(again) != len(classes) {
			t.Errorf("%d classes became %d; changed: %v", len(classes), len(again), changed.ListNames())
		}
		if !bytes.Equal(testutil.Must(dex.Write(again)), out) {
			t.Error("a second round trip gave other bytes")
		}
		prependGuards(t, classes)
		runTool(t, testutil.Must(dex.Write(classes)), "dexdump", "-c")
	})
}

func TestRoundTripPreservesSampleSmali(t *testing.T) {
	forEachSample(t, "baksmali", func(t *testing.T, data []byte) {
		smali := func(data []byte) fs.FS {
			return os.DirFS(filepath.Join(runTool(t, data, "baksmali", "disassemble", "--api", "28"), "out"))
		}
		before, after := smali(data), smali(testutil.Must(dex.Write(testutil.Must(dex.Read(data)))))
		testutil.Check(t, fs.WalkDir(before, ".", func(name string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() {
				return err
			}
			expected := slices.Collect(bytes.Lines(testutil.Must(fs.ReadFile(before, name))))
			actual := slices.Collect(bytes.Lines(testutil.Must(fs.ReadFile(after, name))))
			for i := range min(len(actual), len(expected)) {
				if !bytes.Equal(actual[i], expected[i]) {
					t.Fatalf("%s:%d is %q, was %q", name, i+1, actual[i], expected[i])
				}
			}
			if len(actual) != len(expected) {
				t.Fatalf("%s has %d lines, had %d", name, len(actual), len(expected))
			}
			return nil
		}))
	})
}
