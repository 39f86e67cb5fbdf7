package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/replay"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner/catalog"
)

// These tests compare the checker with a corpus of recorded programs, and run the callers that it reports.
// PATCHPROOF_CORPUS selects another corpus, and PATCHPROOF_DEVICE other devices than the built-in ones.
// PATCHPROOF_CHECK_ALL runs the callers of all findings, and fixes each patch for all levels at once.

// program is a directory of the corpus.
type program struct {
	*replay.Program
	base *patchfile.File
}

func loadCorpus(t *testing.T) (programs []program) {
	for _, p := range testutil.Must(replay.Load(cmp.Or(os.Getenv("PATCHPROOF_CORPUS"),
		testutil.RepositoryPath("testdata/corpus")))) {
		programs = append(programs, program{p, testutil.Must(patchfile.Open(filepath.Join(p.Dir, replay.BaseFile)))})
	}
	if len(programs) == 0 {
		t.Fatal("the corpus is empty")
	}
	return programs
}

func (p program) hasFile(name string) bool {
	_, err := os.Stat(filepath.Join(p.Dir, name))
	return err == nil
}

func (p program) openPatch(name string) *patchfile.Patch {
	return testutil.Must(patchfile.OpenPatch(filepath.Join(p.Dir, name), p.base))
}

func (p program) listFindings(t *testing.T, name string, api int) []Finding {
	report := testutil.Must(Check(t.Context(), p.base, p.openPatch(name), Options{APIs: []int{api}}))
	return slices.DeleteFunc(report.Findings, func(f Finding) bool { return f.Kind == InAppImage })
}

// findWrongLevels returns the levels where patch.jar gave a wrong line, prepended before any class had loaded and
// with no app image.
func (p program) findWrongLevels() map[int]bool {
	wrong := map[int]bool{}
	for _, run := range p.Runs {
		steps := slices.DeleteFunc(slices.Clone(run.Steps), func(s replay.Step) bool { return s == "append=base2.jar" })
		if len(steps) > 0 && steps[0] == "prepend=patch.jar" && len(run.State.Profile) == 0 &&
			!slices.ContainsFunc(steps[1:], func(s replay.Step) bool { return !s.IsProbe() }) {
			wrong[run.API] = wrong[run.API] || len(run.Wrong) > 0 || bool(run.Died)
		}
	}
	return wrong
}

func TestEveryWrongRecordingHasAFinding(t *testing.T) {
	pairs := 0
	for _, p := range loadCorpus(t) {
		for api, wrong := range p.findWrongLevels() {
			if !wrong {
				continue
			}
			pairs++
			if len(p.listFindings(t, "patch.jar", api)) == 0 {
				t.Errorf("%s went wrong on API %d, and has no finding", p.Name, api)
			}
		}
	}
	t.Logf("%d pairs of a program and a level gave a wrong result", pairs)
	if pairs == 0 {
		t.Error("no recording is wrong")
	}
}

func TestFullPatchHasOnlyDanglingReferences(t *testing.T) {
	for _, p := range loadCorpus(t) {
		if !p.hasFile("full.jar") {
			continue
		}
		for _, f := range testutil.Must(Check(t.Context(), p.base, p.openPatch("full.jar"), Options{})).Findings {
			if f.Kind != InAppImage && f.Kind != Dangling && f.Kind != Unlinkable {
				t.Errorf("%s: %+v", p.Name, f)
			}
		}
	}
}

// tempCorpus is a temporary corpus. It has each program twice: unmodified, and as a reference whose base.apk includes
// the patch.
type tempCorpus struct {
	t     *testing.T
	dir   string
	specs []string
	runs  map[string][]replay.Script
}

func newTempCorpus(t *testing.T) *tempCorpus {
	return &tempCorpus{t, t.TempDir(), testutil.DeviceSpecs("builtin"), map[string][]replay.Script{}}
}

// listLevels returns the recorded levels of the devices that can install p.
func (s *tempCorpus) listLevels(p program) (apis []int) {
	for _, target := range testutil.Must(catalog.ParseTargets(s.specs)) {
		if slices.Contains(apilevel.Recorded(), target.API) &&
			getRules(target.API).SupportsDexVersion(p.base.Dex[0].Version) {
			apis = append(apis, target.API)
		}
	}
	return apis
}

func (s *tempCorpus) writeFile(dir, name string, data []byte) {
	testutil.Check(s.t, os.MkdirAll(filepath.Join(s.dir, dir), 0o755))
	testutil.Check(s.t, os.WriteFile(filepath.Join(s.dir, dir, name), data, 0o644))
}

func buildPatchJar(classes ...*dex.Class) []byte {
	return testutil.Must(apk.PackJar(apk.NewDexEntries(testutil.Must(dex.Write(classes))), nil))
}

func loadClasses(f *patchfile.File) (all dex.Classes) {
	for _, d := range f.Dex {
		all = append(all, testutil.Must(d.LoadClasses())...)
	}
	return all
}

const reference = ".reference"

// addProgram copies the files of p, and returns its classes as they are after the patch.
func (s *tempCorpus) addProgram(p program) dex.Classes {
	for _, path := range testutil.Must(filepath.Glob(filepath.Join(p.Dir, "*.[aj][pa][kr]"))) {
		s.writeFile(p.Name, filepath.Base(path), testutil.Must(os.ReadFile(path)))
	}
	for _, d := range p.base.Dex[1:] { // which Dalvik does not open by itself
		s.writeFile(p.Name, "base2.jar", testutil.Must(apk.PackJar(apk.NewDexEntries(d.Bytes()), nil)))
	}
	fullBuild := dex.OverlayClasses(loadClasses(p.base), loadClasses(p.openPatch("patch.jar").File))
	s.writeFile(p.Name+reference, replay.BaseFile, buildPatchJar(fullBuild...))
	return fullBuild
}

// runPair is a run of a patched program, and that of its reference.
type runPair struct {
	dir                string
	patched, reference int
}

func (s *tempCorpus) addRun(p program, api int, filter, patch string, steps ...replay.Step) runPair {
	setUp := []replay.Step{replay.Step("prepend=" + patch)}
	if api == apilevel.KitKat && len(p.base.Dex) > 1 {
		setUp = []replay.Step{"append=base2.jar", setUp[0]}
	}
	unpatched := replay.Script{API: api, State: replay.State{Filter: listFilters(api)[0]}, Steps: steps}
	position := slices.IndexFunc(s.runs[p.Name+reference], func(r replay.Script) bool {
		return r.API == api && slices.Equal(r.Steps, steps)
	})
	if position < 0 {
		position, s.runs[p.Name+reference] = len(s.runs[p.Name+reference]), append(s.runs[p.Name+reference], unpatched)
	}
	s.runs[p.Name] = append(s.runs[p.Name], replay.Script{API: api, State: replay.State{Filter: filter},
		Steps: append(setUp, steps...)})
	return runPair{p.Name, len(s.runs[p.Name]) - 1, position}
}

func listFilters(api int) (filters []string) {
	rules, _ := link.GetRules(api)
	for _, state := range rules.ListCompileStates(link.AppFlags{}) {
		filters = append(filters, state.Filter)
	}
	return filters
}

// executeRuns executes the runs, and returns a function that looks up their results.
func (s *tempCorpus) executeRuns() func(runPair) (patched, reference *replay.Result) {
	var runs []*replay.Run
	for dir, scripts := range s.runs {
		var lines []byte
		for _, script := range scripts {
			lines = append(append(lines, testutil.Must(json.Marshal(script))...), '\n')
		}
		s.writeFile(dir, replay.RunsFile, lines)
		runs = append(runs, replay.ListRuns(testutil.Must(replay.Load(filepath.Join(s.dir, dir))))...)
	}
	results := map[string]*replay.Result{}
	player := replay.Replayer{Targets: testutil.Must(catalog.ParseTargets(s.specs))}
	for _, r := range testutil.Must(player.Replay(s.t.Context(), runs)) {
		if r.Err != nil {
			s.t.Errorf("%s: %v", r.Run, r.Err)
		}
		results[fmt.Sprint(r.Run.Program.Name, " ", r.Run.Index)] = r
	}
	s.t.Logf("%d runs on %s", len(results), strings.Join(s.specs, ", "))
	return func(p runPair) (_, _ *replay.Result) {
		return results[fmt.Sprint(p.dir, " ", p.patched)], results[fmt.Sprint(p.dir+reference, " ", p.reference)]
	}
}

// addCall gives the class a static method that calls a method with zeros and nulls, on a new object if it
// needs one. It reports false for a method that cannot be called so from outside.
func addCall(to *dex.Class, name string, classes dex.Classes, target string) bool {
	owner, member, _ := strings.Cut(target, "->")
	method, params, _ := strings.Cut(member, "(")
	ref, class := dex.MethodRef{Class: owner, Name: method, Proto: dex.Proto("(" + params)}, classes.FindClass(owner)
	m := class.FindMethod(ref.Name, ref.Proto)
	if m == nil || !m.Access.HasAny(dex.AccPublic) || !class.Access.HasAny(dex.AccPublic) {
		return false
	}
	static := m.Access.HasAny(dex.AccStatic)
	if !static && (class.Access.HasAny(dex.AccAbstract) || method != "<init>" &&
		class.FindMethod("<init>", "()V") == nil) {
		return false
	}
	result := ref.Proto.GetReturnType()
	if link.IsReference(result) {
		result = link.Object
	}
	to.AddMethod(name, dex.NewProto(result), dex.AccPublic|dex.AccStatic, 3+ref.Proto.CountRegisters(),
		func(b *dex.Builder) {
			op, args := dex.OpInvokeStatic, []uint16{}
			if !static {
				b.EmitRef(dex.OpNewInstance, 0, dex.TypeRef(owner))
				op, args = dex.OpInvokeDirect, []uint16{0}
				if method != "<init>" {
					b.EmitInvoke(op, dex.MethodRef{Class: owner, Name: "<init>", Proto: "()V"}, 0)
					op = dex.OpInvokeVirtual
				}
			}
			next := uint16(1)
			for _, param := range ref.Proto.ListParams() {
				if dex.CountRegisters(param) == 2 {
					b.EmitInsns(dex.Insn{Op: dex.OpConstWide16, A: next})
					args, next = append(args, next), next+1
				} else {
					b.EmitConst(next, 0)
				}
				args, next = append(args, next), next+1
			}
			b.EmitInvoke(op, ref, args...)
			if result != "V" {
				b.EmitMoveResult(result, 0)
			}
			b.EmitReturn(result, 0)
		})
	return true
}

func TestFindingsReproduce(t *testing.T) {
	type call struct {
		runPair
		Finding
		probed bool // the recordings of this program and level have a wrong line
	}
	var calls []call
	s, uncallable := newTempCorpus(t), 0
	for _, p := range loadCorpus(t) {
		fullBuild, wrong := s.addProgram(p), p.findWrongLevels()
		var shims dex.Classes // a class each, as verifying one loads what it names
		names := map[string]string{}
		for _, api := range s.listLevels(p) {
			if wrong[api] && os.Getenv("PATCHPROOF_CHECK_ALL") == "" {
				continue
			}
			for _, f := range p.listFindings(t, "patch.jar", api) {
				if _, known := names[f.CallerRef]; !known && f.Caller != "" {
					shim := dex.NewClass(fmt.Sprintf("Lcall/C%d;", len(shims)), "")
					names[f.CallerRef] = ""
					if addCall(shim, "run", fullBuild, f.CallerRef) {
						names[f.CallerRef], shims = dex.ToJavaName(shim.Name), append(shims, shim)
					}
				}
				if names[f.CallerRef] == "" {
					uncallable++
					continue
				}
				filter := listFilters(api)[0]
				if slices.Contains(f.Filters, "speed") {
					filter = "speed"
				}
				calls = append(calls, call{s.addRun(p, api, filter, "patch.jar", "append=calls.jar",
					replay.Step("call="+names[f.CallerRef]+".run")), f, wrong[api]})
			}
		}
		s.writeFile(p.Name, "calls.jar", buildPatchJar(shims...))
		s.writeFile(p.Name+reference, "calls.jar", buildPatchJar(shims...))
	}
	results := s.executeRuns()
	reproduced, total := map[bool]int{}, map[bool]int{}
	for _, c := range calls {
		patched, reference := results(c.runPair)
		total[c.probed]++
		throws := len(patched.Lines) > 0 && strings.HasSuffix(patched.Lines[0], "Error")
		if patched.Died || len(patched.Undefined) > 0 || throws ||
			!slices.EqualFunc(patched.Lines, reference.Lines, isSameValue) {
			reproduced[c.probed]++
		} else {
			t.Logf("not seen: %s: %s %s.%s from %s: %v", patched.Run, c.Kind.name, c.Class, c.Member, c.Caller, patched.Lines)
		}
	}
	t.Logf("reproduced: %d of %d findings where no recording is wrong, and %d of %d elsewhere; %d cannot be called",
		reproduced[false], total[false], reproduced[true], total[true], uncallable)
	if len(calls) == 0 || 10*reproduced[false] < 9*total[false] {
		t.Error("under 90% of the findings reproduce")
	}
}

// isSameValue compares two lines, up to the identity hash of an object.
func isSameValue(a, b string) bool {
	a, _, _ = strings.Cut(a, "@")
	b, _, _ = strings.Cut(b, "@")
	return a == b
}

// listProbes lists what the recordings of a program call.
func (p program) listProbes() (steps []replay.Step) {
	for _, run := range p.Runs {
		for _, step := range run.Steps {
			if strings.HasPrefix(string(step), "call=") && !slices.Contains(steps, step) {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

func TestFixedPatchesMatchFullBuild(t *testing.T) {
	var pairs []runPair
	s, failure := newTempCorpus(t), map[string]bool{}
	for _, p := range loadCorpus(t) {
		s.addProgram(p)
		if len(testutil.Must(p.openPatch("patch.jar").ListChangedClasses(p.base))) == 0 {
			continue
		}
		// A patch for one level alone is the smallest, and so the one to show a hazard that was missed.
		for _, api := range s.listLevels(p) {
			name := fmt.Sprintf("fixed%d.jar", api)
			options := Options{APIs: []int{api}}
			if os.Getenv("PATCHPROOF_CHECK_ALL") != "" {
				options.APIs = nil
			}
			report := testutil.Must(Fix(t.Context(), p.base, p.openPatch("patch.jar"), options, name))
			for _, f := range report.Findings {
				failure[p.Name] = failure[p.Name] || f.Kind != InAppImage
				if f.Kind.addsCaller {
					t.Errorf("%s: the fixed patch is left with %+v", p.Name, f)
				}
			}
			s.writeFile(p.Name, name, report.Fix.Jar)
			for _, filter := range listFilters(api) {
				pairs = append(pairs, s.addRun(p, api, filter, name, p.listProbes()...))
			}
		}
	}
	results, lines := s.executeRuns(), 0
	for _, p := range pairs {
		patched, reference := results(p)
		differs := t.Errorf
		// A verifier may reject a complete class for one dangling reference, in one build and not in the other.
		if failure[p.dir] && os.Getenv("PATCHPROOF_CORPUS") != "" {
			differs = t.Logf
		}
		if len(patched.Lines) != len(reference.Lines) {
			differs("%s printed %d lines, not %d", patched.Run, len(patched.Lines), len(reference.Lines))
			continue
		}
		for i, line := range patched.Lines {
			// What dangles fails in any build, though not always with the same error.
			lines++
			if line != reference.Lines[i] && (!strings.HasSuffix(line, "Error") ||
				!strings.HasSuffix(reference.Lines[i], "Error")) {
				differs("%s: %s, and a full build gives %s", patched.Run, line, reference.Lines[i])
			}
		}
	}
	t.Logf("%d runs of fixed patches, with %d lines; these programs still dangle: %v", len(pairs), lines,
		slices.DeleteFunc(slices.Sorted(maps.Keys(failure)), func(name string) bool { return !failure[name] }))
}
