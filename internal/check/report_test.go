package check

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"pgregory.net/rapid"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/testutil"
)

func newFinding(kind Kind, class, member, caller string, apis ...int) Finding {
	return Finding{Hazard: kind.hazard, Kind: kind, Effect: kind.effect, Advice: kind.advice, APIs: apis, Class: class,
		Member: member, Caller: caller, CallerRef: caller, Detail: "the detail"}
}

func newReport(findings ...Finding) *Report {
	slices.SortFunc(findings, compareFindings)
	return &Report{Base: "base.apk", Patch: "patch.jar", APIs: testutil.Must(selectLevels(nil, apilevel.Min())),
		Findings: findings}
}

func formatReport(write func(*bytes.Buffer) error) string {
	var text bytes.Buffer
	return testutil.Must(&text, write(&text)).String()
}

func TestReportFitsAndAllListsEverything(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var findings []Finding
		for i, kind := range rapid.SliceOfN(rapid.SampledFrom(allKinds), 0, 80).Draw(t, "kinds") {
			findings = append(findings, newFinding(kind, fmt.Sprint("a.C", rapid.IntRange(0, 5).Draw(t, "class")), "",
				fmt.Sprintf("caller%d()", i), rapid.IntRange(21, 37).Draw(t, "api")))
		}
		r := newReport(findings...)
		r.Notes = slices.Repeat([]string{"A\nnote."}, rapid.IntRange(0, 70).Draw(t, "notes"))
		for _, write := range []func(*bytes.Buffer, bool) error{
			func(b *bytes.Buffer, all bool) error { return r.WriteText(b, all) },
			func(b *bytes.Buffer, all bool) error { return r.WriteMarkdown(b, all) },
		} {
			short := formatReport(func(b *bytes.Buffer) error { return write(b, false) })
			all := formatReport(func(b *bytes.Buffer) error { return write(b, true) })
			if count := strings.Count(short, "\n"); count > maxReportLines {
				t.Fatalf("%d lines:\n%s", count, short)
			}
			for _, f := range findings {
				if !strings.Contains(all, f.Caller) || !strings.Contains(short, f.Caller) && !strings.Contains(short, "more") &&
					!strings.Contains(short, "--all") {
					t.Fatalf("%s is omitted silently:\n%s\n%s", f.Caller, short, all)
				}
			}
		}
	})
}

func TestReportListsWorstGroupFirst(t *testing.T) {
	r := newReport(newFinding(InAppImage, "a.A", "", "", 28), newFinding(InAppImage, "a.B", "", "", 28),
		newFinding(Dangling, "a.A", "gone()", "a.B.one()", 21), newFinding(Dangling, "a.A", "gone()", "a.B.two()", 21))
	text := formatReport(func(b *bytes.Buffer) error { return r.WriteText(b, false) })
	headings := filterSlice(strings.Split(text, "\n"), func(line string) bool {
		return strings.Contains(line, "s on API")
	})
	expected := []string{"CRASH: dangling (loading), 2 findings on API 21",
		"OLD CODE: app-image (appimage), 2 findings on API 28"}
	if !slices.Equal(headings, expected) || strings.Count(text, "a.A.gone()") != 1 {
		t.Errorf("expected the headings %q and each location once:\n%s", expected, text)
	}
}

func TestMarkdownEscapesNames(t *testing.T) {
	r := newReport(newFinding(Dangling, "a|<img>", "<init>([x](y))", "`b`\n# c", 21))
	text := formatReport(func(b *bytes.Buffer) error { return r.WriteMarkdown(b, false) })
	if !strings.Contains(text, `| a\|\<img\>.\<init\>(\[x\](y)), API 21 | the detail | `+"\\`b\\` \\# c |") {
		t.Errorf("a name is not escaped:\n%s", text)
	}
}

func TestSARIFLocatesSource(t *testing.T) {
	t.Chdir("testdata/inputs/r8-inlined")
	knownPath := filepath.Join(t.TempDir(), "known.yaml")
	testutil.Check(t, os.WriteFile(knownPath, []byte("known: [{kind: app-image, reason: not offered}]"), 0o644))
	r := testutil.Must(CheckFiles(t.Context(), Request{BasePath: "base.apk", PatchPath: "patch.jar",
		MappingPath: "mapping.txt", KnownPath: knownPath, Technique: StrippedDex}))
	for directory, expected := range map[string]string{"new": "new/shop/Price.java:4", "absent": "patch.jar:1"} {
		text := formatReport(func(b *bytes.Buffer) error { return r.WriteSARIF(b, []string{directory}) })
		log := testutil.Must(sarif.FromString(text))
		testutil.Check(t, log.Validate())
		results := log.Runs[0].Results
		location := results[0].Locations[0].PhysicalLocation
		if actual := fmt.Sprint(*location.ArtifactLocation.URI, ":", *location.Region.StartLine); actual != expected ||
			len(results) != 2 || *results[0].RuleID != "r8-inlined" || len(results[0].Suppressions) != 0 ||
			*results[1].Suppressions[0].Justification != "not offered" {
			t.Errorf("expected r8-inlined at %s, and a suppressed result:\n%s", expected, text)
		}
	}
}

func TestKnownRules(t *testing.T) {
	const image, inlined = "app-image a.Cart 24, 28", "inlined-copy a.Cart.total(int[],long) a.Till.ring() 21"
	for rule, expected := range map[string][]string{
		"kind: appimage":                                   {inlined},
		"kind: App-Image, api: 28-":                        {"app-image a.Cart 24", inlined},
		"kind: '*', class: 'a.*'":                          nil,
		"kind: inlining, member: total, caller: a.Till.*":  {image},
		"kind: inlining, member: 'total(int[], long)'":     {image},
		"kind: inlining, member: tot":                      {image, inlined},
		"kind: '*', class: a.Car":                          {image, inlined},
		"kind: inlined-copy, caller: a.Till.ring, api: 22": {image, inlined},
	} {
		r := newReport(newFinding(InAppImage, "a.Cart", "", "", 24, 28),
			newFinding(InlinedCopy, "a.Cart", "total(int[],long)", "a.Till.ring()", 21))
		r.acceptKnownFindings(testutil.Must(parseKnownRules("known.yaml", []byte("known: [{reason: r, "+rule+"}]"))))
		isUnused := slices.Equal(expected, []string{image, inlined})
		if actual := summarizeFindings(r); !slices.Equal(actual, expected) || isUnused != (len(r.Notes) == 1) ||
			isUnused != (len(r.Known) == 0) {
			t.Errorf("%s: actual %q with the notes %q, expected %q", rule, actual, r.Notes, expected)
		}
	}
	for text, expected := range map[string]string{
		"known:\n- kind: dangling": "known.yaml:2: the rule needs a reason", "known: [{reason: r}]": "needs a kind",
		"known: [{kind: dangle, reason: r}]": "neither a kind", "known: [{case: a}]": "unknown key", "version: 2": "version",
	} {
		if _, err := parseKnownRules("known.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q gives %v, expected %q", text, err, expected)
		}
	}
}

func TestManualListsEveryKind(t *testing.T) {
	manual := string(testutil.Must(os.ReadFile("../../docs/check.md")))
	for _, kind := range allKinds {
		if !strings.Contains(manual, "`"+kind.name+"`") {
			t.Errorf("docs/check.md does not list %s", kind.name)
		}
	}
}

func FuzzKnownRules(f *testing.F) {
	f.Add("version: 1\nknown:\n  - kind: app-*\n    class: a.*\n    member: m(int)\n    api: 24-28\n    reason: r\n")
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := parseKnownRules("known.yaml", []byte(text))
		if err != nil {
			return
		}
		r := newReport(newFinding(InAppImage, "a.Cart", "m(int)", "", 24, 28, 30))
		r.acceptKnownFindings(rules)
		apis := slices.Concat(mapSlice(append(r.Findings, r.Known...), func(f Finding) []int { return f.APIs })...)
		if slices.Sort(apis); !slices.Equal(apis, []int{24, 28, 30}) {
			t.Errorf("the findings and the known findings have the levels %v", apis)
		}
	})
}
