package oat

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/guest/disk"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/testutil"
)

type stubPlatform struct{}

func (stubPlatform) Has(string, string) bool { return false }

func (stubPlatform) Def(name string) *link.Def {
	if name != link.Object {
		return nil
	}
	return &link.Def{Name: name, Flags: link.Public}
}

// testDevice has one patch to open, and counts the runs of its compiler.
type testDevice struct {
	*Compiler
	Request
	compiles int
	failure  error
}

func newTestDevice(t testing.TB, api int) *testDevice {
	t.Helper()
	rules, _ := link.GetRules(api)
	d := &testDevice{Compiler: NewCompiler(link.NewLinker(rules, stubPlatform{}))}
	d.Request = Request{
		Files: disk.NewMemory(1 << 24), ISA: "arm", Path: "/data/patch.dex", Output: "/data/opt/patch.dex",
		Log: func(byte, string) {},
		Exec: func(_ []string, builtin func() error) error {
			d.compiles++
			if d.failure != nil {
				return d.failure
			}
			return builtin()
		},
	}
	testutil.Check(t, d.Files.MkdirAll("/data/opt", 0o755), d.writePatch("Lapp/Fix;"))
	return d
}

// writePatch writes a patch that contains only class.
func (d *testDevice) writePatch(class string) error {
	data, err := dex.Write(dex.Classes{dex.NewClass(class, link.Object)})
	return errors.Join(err, d.Files.WriteFile(d.Path, data, 0o644))
}

func (d *testDevice) openPatch() (*OpenFile, error) { return d.Compiler.Open(&d.Request) }

func TestCorruptOatFile(t *testing.T) {
	cut := func(n int) func([]byte) []byte { return func(b []byte) []byte { return b[:len(b)-n] } }
	empty := func([]byte) []byte { return nil }
	zeroCode := func(b []byte) []byte {
		return bytes.ReplaceAll(b, bytes.Repeat([]byte{codeByte}, 64), make([]byte, 64))
	}
	age := func(b []byte) []byte { return bytes.Replace(b, []byte("oat\n0"), []byte("oat\n9"), 1) }
	for _, test := range []struct {
		api      int
		name     string
		damage   func([]byte) []byte
		expected string
	}{
		{19, "whole", cut(0), "reused"}, {19, "empty", empty, "rebuilt"}, {19, "tail cut", cut(8), "refused"},
		{21, "tail cut", cut(200), "reused"}, {22, "tail cut", cut(200), "rebuilt"}, {23, "tail cut", cut(200), "reused"},
		{23, "code zeroed", zeroCode, "damaged"}, {25, "other version", age, "rebuilt"},
		{25, "cut", cut(page), "rebuilt"}, {28, "empty", empty, "rebuilt"}, {28, "whole", cut(0), "reused"},
	} {
		d := newTestDevice(t, test.api)
		first := testutil.Must(d.openPatch())
		data, err := d.Files.ReadFile(first.Oat)
		testutil.Check(t, err, d.Files.WriteFile(first.Oat, test.damage(data), 0o644))
		actual := "reused"
		switch second, err := d.openPatch(); {
		case err != nil:
			actual = "refused"
		case second.Damaged:
			actual = "damaged"
		case d.compiles == 2:
			actual = "rebuilt"
		}
		if actual != test.expected {
			t.Errorf("API %d, %s: %s, expected %s", test.api, test.name, actual, test.expected)
		}
	}
}

// A process opens a file, deletes its compiled code and opens it again.
func TestOpenOatFileIsReused(t *testing.T) {
	for _, test := range []struct {
		name    string
		between func(*testDevice) error
		reusing []int
	}{
		{"the same request", func(*testDevice) error { return nil }, []int{21, 22, 23}},
		{"another output", func(d *testDevice) error { d.Output = "/data/opt/other.dex"; return nil }, []int{23}},
		{"other content", func(d *testDevice) error { return d.writePatch("Lapp/Next;") }, nil},
	} {
		for _, api := range slices.DeleteFunc(apilevel.Recorded(), func(api int) bool { return api >= apilevel.Q }) {
			d := newTestDevice(t, api)
			first := testutil.Must(d.openPatch())
			d.Request.Open = []*OpenFile{first}
			testutil.Check(t, d.Files.Remove(first.Oat), test.between(d))
			if _, err := d.openPatch(); err != nil || (d.compiles == 1) != slices.Contains(test.reusing, api) {
				t.Errorf("API %d, %s: compiled %d times (%v)", api, test.name, d.compiles, err)
			}
		}
	}
}

func TestLoaderCompilesNothingFromAPI29(t *testing.T) {
	d := newTestDevice(t, apilevel.R)
	if o, err := d.openPatch(); err != nil || o.Compilation != nil || d.compiles != 0 {
		t.Errorf("%d runs of the compiler, expected none and the plain dex (%v)", d.compiles, err)
	}
}

func TestRuntimeImageIsLoadedOnlyIfValid(t *testing.T) {
	const image = "/data/app-data/cache/oat_primary/arm/patch.art"
	compile := func(d *testDevice, filter string) error {
		job := Job{Input: d.Path, Output: "/data/oat/arm/patch.odex", Filter: filter, Context: "PCL[]"}
		return errors.Join(d.Files.MkdirAll("/data/oat/arm", 0o755), d.Compile(d.Files, job))
	}
	for name, test := range map[string]struct {
		between  func(*testDevice) error
		expected int
	}{
		"unchanged":    {func(*testDevice) error { return nil }, 1},
		"machine code": {func(d *testDevice) error { return compile(d, "speed") }, 0},
		"empty file":   {func(d *testDevice) error { return d.Files.WriteFile(image, nil, 0o644) }, 0},
		"other dex": {func(d *testDevice) error { return errors.Join(d.writePatch("Lapp/Next;"), compile(d, "verify")) },
			0},
		"other context": {func(d *testDevice) error {
			d.Chain = append(d.Chain, d.Chain[0])
			return nil
		}, 0},
	} {
		d := newTestDevice(t, apilevel.UpsideDownCake)
		d.DataDir, d.HasLoader = "/data/app-data", true
		d.Chain = []link.LoaderPath{{Class: "Ldalvik/system/PathClassLoader;"}}
		testutil.Check(t, compile(d, "verify"))
		first := testutil.Must(d.openPatch())
		testutil.Check(t, WriteRuntimeImage(&d.Request, first, []string{"Lapp/Fix;", "Lapp/Next;"}), test.between(d))
		if actual := len(testutil.Must(d.openPatch()).Image); actual != test.expected {
			t.Errorf("%s: %d classes in the image, expected %d", name, actual, test.expected)
		}
	}
}

func TestFailedCompiler(t *testing.T) {
	for api, expected := range map[int]struct{ opens, leavesFile bool }{19: {false, true}, 21: {true, true},
		22: {true, false}, 25: {true, false}} {
		d := newTestDevice(t, api)
		d.failure = errors.New("killed")
		o, err := d.openPatch()
		_, missing := d.Files.Stat(d.Output)
		if (err == nil) != expected.opens || (missing == nil) != expected.leavesFile || err == nil && o.Compilation != nil {
			t.Errorf("API %d: open gives %v and stat %v, expected %+v", api, err, missing, expected)
		}
	}
}

func TestOutputThatCannotBeWritten(t *testing.T) {
	for api, expected := range map[int]int{21: 0, 22: 0, 23: 1, 25: 0} {
		d := newTestDevice(t, api)
		d.Output = "/nowhere/patch.dex"
		if o, err := d.openPatch(); err != nil || o.Compilation != nil || d.compiles != expected {
			t.Errorf("API %d: %d runs of the compiler, expected %d and the plain dex (%v)", api, d.compiles, expected, err)
		}
	}
}

func TestOdexShowsPreverifiedClasses(t *testing.T) {
	d := newTestDevice(t, 19)
	o := testutil.Must(d.openPatch())
	data, _ := d.Files.ReadFile(o.Oat)
	embedded := getOdexSection(data, odexDexAt)
	if file, err := dex.Parse(embedded); err != nil || file.ClassDef(0).Access&classPreverified == 0 {
		t.Errorf("the embedded class is not flagged (%v)", err)
	}
}

// FuzzOpen checks that no odex or oat file keeps a loader from an answer.
func FuzzOpen(f *testing.F) {
	for _, api := range []int{19, 23} {
		d := newTestDevice(f, api)
		o, _ := d.openPatch()
		data, _ := d.Files.ReadFile(o.Oat)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, api := range []int{19, 23} {
			d := newTestDevice(t, api)
			if err := d.Files.WriteFile(d.Output, data, 0o644); err != nil {
				t.Skip(err)
			}
			if o, err := d.openPatch(); err == nil && len(o.Dex) == 0 {
				t.Error("opened without a dex file")
			}
		}
	})
}
