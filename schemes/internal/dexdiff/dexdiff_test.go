package dexdiff

import (
	"bytes"
	"compress/flate"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/guest/framework"
	modelengine "github.com/patchproof/patchproof/internal/model/engine"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/loader"
)

// loadSampleClasses returns the classes of the stub framework and the probe, or of the dex that PATCHPROOF_SAMPLE_DEX
// names.
func loadSampleClasses() dex.Classes {
	if path := os.Getenv("PATCHPROOF_SAMPLE_DEX"); path != "" {
		return testutil.Must(dex.Read(testutil.Must(os.ReadFile(path))))
	}
	return testutil.Must(dex.Read(framework.Dex, fixtures.ProbeDex()))
}

// runDexMerge runs the loader's DexMerge on the built-in runtime. It returns what that wrote, or why it failed.
func runDexMerge(t *testing.T, old, diff []byte) ([]byte, error) {
	const file, stream, text = "Ljava/io/File;", "Ljava/io/FileInputStream;", "Ljava/lang/String;"
	main := dex.NewClass(loader.FormatDescriptor("Main"), "")
	main.AddMethod("main", dex.NewProto("V", "["+text), dex.AccPublic|dex.AccStatic, 4, func(b *dex.Builder) {
		for i, argument := range [][2]string{{file, "/data/old"}, {stream, "/data/diff"}, {file, "/data/new"}} {
			b.EmitRef(dex.OpNewInstance, uint16(i), dex.TypeRef(argument[0]))
			b.EmitRef(dex.OpConstString, 3, dex.StringRef(argument[1]))
			constructor := dex.MethodRef{Class: argument[0], Name: "<init>", Proto: dex.NewProto("V", text)}
			b.EmitInvoke(dex.OpInvokeDirect, constructor, uint16(i), 3)
		}
		b.EmitInvoke(dex.OpInvokeStatic, dex.MethodRef{
			Class: loader.FormatDescriptor("DexMerge"), Name: "merge",
			Proto: dex.NewProto("V", file, "Ljava/io/InputStream;", file),
		}, 0, 1, 2)
		b.EmitReturn("V", 0)
	})
	program := testutil.Must(dex.Write(testutil.Must(loader.AddClasses(dex.Classes{main}, schemes.Build{}, "DexMerge"))))

	m := testutil.Must(modelengine.New(apilevel.KitKat))
	defer m.Close()
	if err := m.Files().MkdirAll("/data/dalvik-cache", 0o755); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{"/data/main.dex": program, "/data/old": old, "/data/diff": diff} {
		if err := m.Files().WriteFile(name, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var output strings.Builder
	process := testutil.Must(m.Start(t.Context(), &engine.Command{
		Args:   []string{"dalvikvm", "-Djava.class.path=/data/main.dex", loader.Package + "Main"},
		Stdout: &output, Stderr: &output, Log: func(_ byte, _, message string) { output.WriteString(message) },
	}))
	if status := testutil.Must(process.Wait()); status != 0 {
		return nil, fmt.Errorf("status %d: %s", status, &output)
	}
	return m.Files().ReadFile("/data/new")
}

func getDeflatedSize(data []byte) int {
	var out bytes.Buffer
	w := testutil.Must(flate.NewWriter(&out, flate.DefaultCompression))
	testutil.Must(w.Write(data))
	w.Close()
	return out.Len()
}

// addFirstClass adds a class whose string, type, proto, field and method sort first, so that all others move.
func addFirstClass(classes dex.Classes) dex.Classes {
	class := dex.NewClass("LA;", "")
	class.AddField("!", "LA;", dex.AccStatic)
	class.AddMethod("!", "()B", dex.AccNative, 0, nil)
	return append(slices.Clone(classes), class)
}

func TestRenumberingYieldsSmallDiff(t *testing.T) {
	old := testutil.Must(dex.Write(loadSampleClasses()))
	fixed := testutil.Must(dex.Write(addFirstClass(loadSampleClasses())))
	diff := testutil.Must(ComputeDiff(old, fixed))
	t.Logf("a dex of %d bytes (%d deflated) has a diff of %d deflated",
		len(fixed), getDeflatedSize(fixed), getDeflatedSize(diff))
	if getDeflatedSize(diff)*20 > getDeflatedSize(fixed) {
		t.Error("the diff is more than a twentieth of the dex")
	}
	if merged, err := runDexMerge(t, old, diff); err != nil || !bytes.Equal(merged, fixed) {
		t.Errorf("the merge does not give the new dex: %v", err)
	}
}

func TestMergeRebuildsRandomEdits(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		isSelected := func(*dex.Class) bool { return random.IntN(4) == 0 }
		old, fixed := loadSampleClasses().Remove(isSelected), loadSampleClasses().Remove(isSelected)
		for _, class := range fixed.Select(isSelected) {
			class.Rewrite(dex.Rewriter{String: func(s string) string { return fmt.Sprint(random.IntN(9), s) }})
		}
		oldDex, newDex := testutil.Must(dex.Write(old)), testutil.Must(dex.Write(fixed))
		merged, err := runDexMerge(t, oldDex, testutil.Must(ComputeDiff(oldDex, newDex)))
		if err != nil || !bytes.Equal(merged, newDex) {
			t.Errorf("seed %d: the merge does not give the new dex: %v", seed, err)
		}
	}
}

func TestMergeRejectsDifferentBase(t *testing.T) {
	old := testutil.Must(dex.Write(loadSampleClasses()))
	diff := testutil.Must(ComputeDiff(old, testutil.Must(dex.Write(addFirstClass(loadSampleClasses())))))
	other := bytes.Replace(old, []byte("toString"), []byte("toStrinG"), 1)
	if _, err := runDexMerge(t, other, diff); err == nil || !strings.Contains(err.Error(), "not the one") {
		t.Errorf("actual %v, expected a failed check of the result", err)
	}
}
