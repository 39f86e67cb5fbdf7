package check

import (
	"encoding/binary"
	"io"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/testutil"
)

// FuzzCheck changes a few bytes of a base or its patch, and has them checked, fixed and inspected.
func FuzzCheck(f *testing.F) {
	var programs [][2]*patchfile.File
	for _, name := range []string{"a06-super-and-interface", "a11-inline-shapes"} {
		dir := testutil.RepositoryPath("testdata/corpus/" + name)
		programs = append(programs, [2]*patchfile.File{testutil.Must(patchfile.Open(dir + "/base.apk")),
			testutil.Must(patchfile.Open(dir + "/patch.jar"))})
	}
	for choice := range uint8(32) {
		f.Add(choice, []byte{9, 3, choice, 40, 4, 0}[:choice%3*3])
	}
	f.Fuzz(func(t *testing.T, choice uint8, edits []byte) {
		pair, which := programs[choice>>1&1], choice&1
		data := slices.Clone(pair[which].Dex[0].Bytes())
		for ; len(edits) >= 3; edits = edits[3:] {
			data[int(binary.LittleEndian.Uint16(edits))%len(data)] = edits[2]
		}
		file, err := dex.Parse(data)
		if err != nil {
			return
		}
		pair[which] = &patchfile.File{Dex: []patchfile.Dex{{File: file, Name: "classes.dex"}}}
		patch, options := &patchfile.Patch{File: pair[1], Format: patchfile.Plain}, Options{APIs: []int{19, 22, 23, 25, 28}}
		var report *Report
		if job := int(choice >> 2 & 7); job < len(techniques) {
			options.Technique = Techniques()[job]
			report, err = Check(t.Context(), pair[0], patch, options)
		} else {
			_, _ = Inspect(pair[which], apilevel.Min(), nil)
			report, err = Fix(t.Context(), pair[0], patch, options, "fixed.jar")
		}
		if err == nil && report.WriteText(io.Discard, false) != nil {
			t.Error("the report cannot be printed")
		}
	})
}
