package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

// expectation is the expected result of a check.
type expectation struct {
	kinds   string // the kinds of all findings, sorted
	text    string // a part of the text report
	err     string // a part of the error
	missing string // a text that the report must not have
}

func (e expectation) verifyResult(t *testing.T, report *Report, err error) {
	t.Helper()
	if err != nil || e.err != "" {
		if err == nil || e.err == "" || !strings.Contains(err.Error(), e.err) {
			t.Fatalf("error %v, expected %q", err, e.err)
		}
		return
	}
	var text strings.Builder
	testutil.Check(t, report.WriteText(&text, true))
	kinds := strings.Join(mergeSorted(mapSlice(report.Findings, func(f Finding) string { return f.Kind.name })), " ")
	if kinds != e.kinds || !strings.Contains(text.String(), e.text) ||
		e.missing != "" && strings.Contains(text.String(), e.missing) {
		t.Errorf("kinds %q, expected %+v:\n%s", kinds, e, text.String())
	}
}

// TestInputs checks the apps in testdata/inputs. Each has one hazard, or had one false finding.
func TestInputs(t *testing.T) {
	lollipop := Options{APIs: []int{21, 22, 23}}
	mapped := func(r Request) Request { r.MappingPath = "mapping.txt"; return r }
	bothMapped := mapped(Request{Options: lollipop, FixedMappingPath: "mapping-new.txt"})
	fixedAPK := func(technique Technique, apis ...int) Request {
		return Request{PatchPath: "fixed.apk", Technique: technique, APIs: apis}
	}
	fixing := func(r Request) Request { r.FixPath = filepath.Join(t.TempDir(), "out.jar"); return r }
	tested := map[string]bool{}
	for _, c := range []struct {
		directory string
		request   Request
		expected  expectation
	}{
		{"r8-inlined", mapped(Request{Options: lollipop}),
			expectation{kinds: "r8-inlined", text: "caller: shop.Main.main(java.lang.String[])"}},
		{"r8-inlined", mapped(fixedAPK(Prepend, 21, 22, 23)), expectation{}},
		{"r8-inlined", Request{Options: lollipop}, expectation{text: "Pass --mapping"}},
		{"r8-drift", bothMapped, expectation{kinds: "moved-name", text: "shop.Bank.debit(int)"}},
		{"r8-drift", Request{PatchPath: "fixed.apk", Options: lollipop, MappingPath: "mapping.txt",
			FixedMappingPath: "mapping-new.txt"}, expectation{text: "without -applymapping"}},
		{"r8-drift", Request{PatchPath: "fixed.apk", MappingPath: "mapping.txt", FixedMappingPath: "mapping.txt"},
			expectation{err: "another build"}},
		{"r8-drift", mapped(Request{Options: lollipop}), expectation{text: "Pass --fixed-mapping"}},
		{"wrong-mapping", Request{MappingPath: "mapping-new.txt"}, expectation{err: "32601db"}},
		{"resource-ids", fixedAPK(Prepend, 21, 22, 23), expectation{kinds: "resource-id", text: "string/pay"}},
		{"resource-ids", fixing(fixedAPK(Prepend, 21, 22, 23)), expectation{kinds: "resource-id"}},
		{"resource-ids", Request{Options: lollipop}, expectation{kinds: "resource-id", text: "0x7f020002"}},
		{"resource-ids", fixedAPK(MergedDex), expectation{}},
		{"service-loader", bothMapped, expectation{kinds: "service-provider", text: "shop.Gateway"}},
		{"service-loader", Request{Options: lollipop}, expectation{kinds: "service-provider"}},
		{"service-loader", fixing(fixedAPK(Prepend, 21, 22, 23)), expectation{kinds: "service-provider"}},
		{"non-code-fix", fixedAPK(""), expectation{kinds: "asset manifest resource", text: "layout/main"}},
		{"non-code-fix", fixedAPK(MergedDex), expectation{kinds: "manifest", text: `from unset to "singleTask"`}},
		{"non-code-fix", Request{PatchPath: "base.apk"}, expectation{}},
		{"too-new-api", Request{Options: lollipop}, expectation{kinds: "too-new-api", text: "java.util.Optional"}},
		{"aab-input", Request{BasePath: "base.aab", Options: lollipop}, expectation{kinds: "too-new-api"}},
		{"aab-input", Request{BasePath: "base.aab", Technique: MergedDex},
			expectation{kinds: "too-new-api", missing: "API 19"}},
		{"profile-unmapped", mapped(Request{ProfilePath: "baseline-prof.txt"}),
			expectation{kinds: "app-image", text: "shop.Price"}},
		{"profile-unmapped", mapped(Request{ProfilePath: "obfuscated-prof.txt"}), expectation{kinds: "app-image"}},
		{"profile-unmapped", Request{ProfilePath: "baseline-prof.txt"}, expectation{err: "--mapping"}},
		{"early-override", Request{APIs: []int{21, 22}}, expectation{kinds: "loaded-early", text: "Paths"}},
		{"removed-caller", fixedAPK(MergedDex), expectation{}},
		{"whole-dex-parent", fixedAPK(ParentLoader, 19, 21, 22), expectation{}},
		{"whole-dex-parent", Request{Technique: ParentLoader, APIs: []int{19, 21, 22}}, expectation{}},
		{"robust-reflection", Request{}, expectation{kinds: "dangling"}},
		{"abi-directories", Request{APIs: []int{21, 22}}, expectation{text: "no libfixer.so in lib/armeabi-v7a"}},
		{"debuggable-base", Request{}, expectation{text: "does not hold for the release build"}},
		{"default-method-slot", Request{}, expectation{kinds: "app-image inlined-index", missing: "debuggable"}},
		{"fix-signer", fixing(fixedAPK("")), expectation{kinds: "app-image", missing: "CN=fixed"}},
		{"unchanged-copy", Request{APIs: []int{19}},
			expectation{kinds: "preverified-caller", text: "leave", missing: "new APK"}},
		{"unchanged-copy", Request{APIs: []int{21, 22}}, expectation{}},
	} {
		tested[filepath.Join("testdata", "inputs", c.directory)] = true
		t.Run(c.directory, func(t *testing.T) {
			t.Chdir(filepath.Join("testdata", "inputs", c.directory))
			r := c.request
			r.BasePath, r.PatchPath = cmp.Or(r.BasePath, "base.apk"), cmp.Or(r.PatchPath, "patch.jar")
			report, err := CheckFiles(t.Context(), r)
			c.expected.verifyResult(t, report, err)
		})
	}
	for _, base := range testutil.Must(filepath.Glob("testdata/inputs/*/base.apk")) {
		if !tested[filepath.Dir(base)] {
			t.Errorf("no row checks %s", base)
		}
	}
}

func TestInspectNotesMissingLibraries(t *testing.T) {
	inspection := testutil.Must(InspectFile(InspectRequest{Path: "testdata/inputs/abi-directories/base.apk"}))
	if !slices.ContainsFunc(inspection.Notes, func(note string) bool { return strings.Contains(note, "libfixer.so") }) {
		t.Errorf("the notes %q do not name libfixer.so", inspection.Notes)
	}
	inspection = testutil.Must(InspectFile(InspectRequest{Path: "testdata/inputs/profile-unmapped/base.apk"}))
	if inspection.API != 24 || len(inspection.Notes) > 0 {
		t.Errorf("API %d and the notes %q, expected the minSdkVersion and none", inspection.API, inspection.Notes)
	}
}
