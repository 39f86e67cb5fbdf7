package cli

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

// The resource limits of the command that reads each oversized input. The time is CPU time, which load does not affect.
const cappedMemory, cappedSeconds, cappedArgs = 512 << 20, 10, "PATCHPROOF_TEST_CAPPED"

func TestBombsAreRejectedUnderResourceLimits(t *testing.T) {
	if args := os.Getenv(cappedArgs); args != "" {
		for resource, limit := range map[int]uint64{syscall.RLIMIT_DATA: cappedMemory, syscall.RLIMIT_CPU: cappedSeconds} {
			testutil.Check(t, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: limit, Max: limit}))
		}
		syscall.Exit(10 + Main(t.Context(), strings.Split(args, "\n"), os.Stdout, os.Stderr)) // a Go crash also exits with 2
	}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector's own memory exceeds cappedMemory")
	}
	const base, patch = checkedProgram + "base.apk", checkedProgram + "patch.jar"
	asBase, asPatch, asTree := "check BOMB "+patch, "check "+base+" BOMB", "tree add BOMB"
	// Only --fix reads the annotations of a new class.
	const asFix = "check " + base + " BOMB --fix BOMB.jar"
	for _, c := range []struct {
		command, expected string
		data              []byte
		size              int64 // if the file is extended with a hole
	}{
		{asBase, "the limit is 1073741824", []byte("PK"), 2 << 30},
		{asBase, "expands past its limit", buildZipWithFalseSize(900<<20, "assets/a"), 0},
		{asBase, "cannot hold", buildZipWithFalseSize(3<<20, "classes.dex"), 0},
		{asPatch, "classes.dex unpacks to", buildZip(apk.Entry{Name: "classes.dex", Data: make([]byte, 16<<20)}), 0},
		{asBase, "expands past its limit", buildOverlappingZip(), 0},
		{asBase, "more entries than the limit", bytes.Repeat(append([]byte("PK\x01\x02"), make([]byte, 42)...), 300_000), 0},
		{asBase, "not a path inside", bytes.ReplaceAll(buildZip(apk.Entry{Name: "aa/x"}), []byte("aa/x"), []byte("../x")), 0},
		{asBase, "limit of 500 dex files", buildZip(apk.NewDexEntries(make([][]byte, 501)...)...), 0},
		{asBase, "the limit is 33554432", buildZipWithFalseSize(60<<20, "AndroidManifest.xml"), 0},
		{asBase, "nest more than 64 deep", buildDeepManifest(), 0},
		{asPatch, "the limit is 33554432", buildZipWithFalseSize(60<<20, "assets/package_meta.txt"), 0},
		{asPatch, "the new file cannot have", buildOversizedDiff(base), 0},
		{asBase, "strings overlap", buildOverlappingStrings(), 0},
		{asBase, "longer than the limit of 8192", buildDex(dex.NewClass("L"+strings.Repeat("a", 9000)+";", "")), 0},
		{asFix, "nest more than 64 deep", buildDex(newAnnotatedClass("La;", newNestedArray(100))), 0},
		{asFix, "shared items unfold", buildSharedAnnotations(), 0},
		{asBase, "catch clauses", buildSharedHandlers(), 0},
		{asBase, "nest deeper than the limit of 256", buildHierarchy(5000, 0, true), 0},
		{asBase, "more supertypes than the limit", buildManyInterfaces(), 0},
		{asBase, "inherit more methods", buildHierarchy(5000, 5000, false), 0},
		{"check " + base + " " + patch + " --mapping BOMB", "at most 1073741824 bytes", nil, 2 << 30},
		{"check " + base + " " + patch + " --profile BOMB", "at most 67108864 bytes", nil, 100 << 20},
		{"run --scheme BOMB", "excessive aliasing", buildAliasBomb(), 0},
		{"run --scheme BOMB", "larger than 256 KiB", nil, 1 << 20},
		{asTree, "more than 64 GiB", encodeWords(0xed26ff3a, 1, 28|12<<16, 1<<20, 1<<20, 1, 0), 0},
	} {
		t.Run(c.expected, func(t *testing.T) {
			dir := t.TempDir()
			bomb := filepath.Join(dir, "bomb.yaml")
			testutil.Check(t, os.WriteFile(bomb, c.data, 0o644))
			testutil.Check(t, os.Truncate(bomb, max(c.size, int64(len(c.data)))))
			child := exec.CommandContext(t.Context(), testutil.Must(os.Executable()),
				"-test.run=^TestBombsAreRejectedUnderResourceLimits$")
			args := strings.NewReplacer(" ", "\n", "BOMB", bomb).Replace(c.command)
			child.Env = append(os.Environ(), cappedArgs+"="+args, "PATCHPROOF_HOME="+dir, "GOMAXPROCS=2")
			out, err := child.CombinedOutput()
			if child.ProcessState.ExitCode() != 12 || !bytes.Contains(out, []byte(c.expected)) ||
				!bytes.Contains(out, []byte(bomb)) {
				t.Errorf("%s: %v: %.400s", c.command, err, out)
			}
		})
	}
}

func encodeWords(words ...uint32) []byte {
	return testutil.Must(binary.Append(nil, binary.LittleEndian, words))
}
func buildZip(entries ...apk.Entry) []byte  { return testutil.Must(apk.PackJar(entries, nil)) }
func buildDex(classes ...*dex.Class) []byte { return testutil.Must(dex.Write(classes)) }
func readWord(data []byte, at int) int      { return int(binary.LittleEndian.Uint32(data[at:])) }

// buildZipWithFalseSize returns a zip whose directory states a size for an empty entry.
func buildZipWithFalseSize(size uint32, name string) []byte {
	data := buildZip(apk.Entry{Name: name})
	copy(data[bytes.Index(data, []byte("PK\x01\x02"))+24:], encodeWords(size))
	return data
}

// buildOverlappingZip returns a zip whose entries are all one megabyte of zeros.
func buildOverlappingZip() []byte {
	entries := []apk.Entry{{Name: "0", Data: make([]byte, 1<<20)}}
	for i := range 2000 {
		entries = append(entries, apk.Entry{Name: fmt.Sprint(i + 1), Stored: true})
	}
	data := buildZip(entries...)
	records := bytes.Split(data, []byte("PK\x01\x02"))[1:]
	for _, record := range records {
		copy(record[:24], records[0])
		clear(record[38:42])
	}
	return data
}

func buildDeepManifest() []byte {
	const none = 0xffffffff
	elements := bytes.Repeat(encodeWords(0x102|16<<16, 36, 1, none, none, none, 20|20<<16, 0, 0), 100_000)
	return buildZip(apk.Entry{Name: "AndroidManifest.xml", Data: append(encodeWords(3|8<<16, uint32(8+len(elements))),
		elements...)})
}

func buildOversizedDiff(base string) []byte {
	old := testutil.Must(testutil.Must(apk.Open(testutil.Must(os.ReadFile(base)))).ReadEntry("classes.dex"))
	return slices.Concat([]byte("DXDIFF\x02\x00"), encodeWords(1<<31), make([]byte, 18*4), old[12:32])
}

func updateChecksum(data []byte) []byte {
	copy(data[8:], encodeWords(adler32.Checksum(data[12:])))
	return data
}

func buildOverlappingStrings() []byte {
	c := dex.NewClass("La;", "")
	c.SourceFile = strings.Repeat("z", 1<<20)
	for i := range 20_000 {
		c.AddField(fmt.Sprint("f", i), "I", dex.AccStatic)
	}
	data := buildDex(c)
	count, ids := readWord(data, 56), readWord(data, 60)
	copy(data[ids:], bytes.Repeat(data[ids+4*count-4:][:4], count))
	return updateChecksum(data)
}

func newAnnotatedClass(name string, v dex.Value) *dex.Class {
	c := dex.NewClass(name, "")
	c.Annotations = []dex.Annotation{{Type: "Lnote;", Elements: []dex.Element{{Name: "v", Value: v}}}}
	return c
}

func newNestedArray(depth int) dex.Value {
	if depth == 0 {
		return dex.Value{Kind: dex.ValueNull}
	}
	return dex.Value{Kind: dex.ValueArray, Array: []dex.Value{newNestedArray(depth - 1)}}
}

func buildSharedAnnotations() []byte {
	classes := dex.Classes{newAnnotatedClass("La;", dex.Value{Kind: dex.ValueArray,
		Array: slices.Repeat([]dex.Value{newNestedArray(0)}, 50_000)})}
	for i := range 2000 {
		classes = append(classes, dex.NewClass(fmt.Sprintf("Lb%d;", i), ""))
	}
	data := buildDex(classes...)
	for i := range classes {
		defs := data[readWord(data, 100):]
		copy(defs[32*i+20:][:4], defs[20:])
	}
	return updateChecksum(data)
}

func buildSharedHandlers() []byte {
	c := dex.NewClass("La;", "")
	c.AddMethod("m", "()V", dex.AccStatic, 0, func(b *dex.Builder) {
		start := b.NewLabel()
		b.BindLabel(start)
		handlers := slices.Repeat([]dex.Handler{{Type: "Ljava/lang/Error;", Target: start}}, 500)
		for range 1000 {
			end := b.NewLabel()
			b.EmitReturn("V", 0)
			b.BindLabel(end)
			b.AddTry(start, end, handlers...)
			start = end
		}
	})
	return buildDex(c)
}

// buildHierarchy returns a dex file with a class that has methods, and subclasses of it in a chain or as siblings.
func buildHierarchy(subclasses, methods int, chain bool) []byte {
	classes := dex.Classes{dex.NewClass("La;", "")}
	for i := range methods {
		classes[0].Methods = append(classes[0].Methods, &dex.Method{Name: fmt.Sprint("m", i), Proto: "()V",
			Access: dex.AccPublic | dex.AccNative})
	}
	for i := range subclasses {
		super := classes[0]
		if chain {
			super = classes[i]
		}
		classes = append(classes, dex.NewClass(fmt.Sprintf("Lb%d;", i), super.Name))
	}
	return buildDex(classes...)
}

func buildManyInterfaces() []byte {
	c := dex.NewClass("La;", "")
	for i := range 20_000 {
		c.Interfaces = append(c.Interfaces, fmt.Sprintf("Li%d;", i))
	}
	return buildDex(c)
}

// buildAliasBomb returns YAML whose merge keys unfold to 10^12 mappings.
func buildAliasBomb() []byte {
	text := "&a0 {id: x}"
	for i := range 12 {
		text = fmt.Sprintf("&a%d {<<: [%s%s]}", i+1, text, strings.Repeat(fmt.Sprintf(", *a%d", i), 9))
	}
	return []byte(text)
}
