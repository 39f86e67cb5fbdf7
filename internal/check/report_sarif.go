package check

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/proguard"
)

// WriteSARIF writes the report to w as SARIF 2.1.0. A result's location is its class's file in one of
// sourceDirectories, or else the patch. A known finding is a suppressed result.
func (r *Report) WriteSARIF(w io.Writer, sourceDirectories []string) error {
	run := sarif.NewRunWithInformationURI("patchproof", "https://github.com/patchproof/patchproof")
	findings := slices.Concat(r.Findings, r.Known)
	locator := r.newSourceLocator(findings, sourceDirectories)
	for _, f := range findings {
		run.AddRule(f.Kind.name).WithDescription(fmt.Sprintf("%s: %s (%s)", f.Effect, f.Kind.name, f.Hazard)).
			WithMarkdownHelp(f.Kind.advice)
		message := f.formatHeading() + ": " + f.Detail + ". "
		if f.Caller != "" {
			message += "Caller: " + f.Caller + ". "
		}
		identity := sha256.Sum256(fmt.Appendf(nil, "%q", []string{f.Kind.name, f.Class, f.Member, f.Caller, f.Detail}))
		result := run.CreateResultForRule(f.Kind.name).WithLevel(sarif.LevelError).
			WithMessage(sarif.NewTextMessage(linkEscaper.Replace(message + f.Advice))).AddLocation(locator.locateFinding(f)).
			WithProperties(sarif.NewPropertyBag().Add("hazard", f.Hazard).Add("apis", apilevel.Format(f.APIs)))
		result.PartialFingerprints = map[string]string{"patchproof/v1": fmt.Sprintf("%x", identity)}
		if f.Reason != "" {
			result.AddSuppression(sarif.NewSuppression().WithKind("external").WithJustification(f.Reason))
		}
	}
	invocation := sarif.NewInvocation().WithExecutionSuccessful(true)
	for _, note := range r.Notes {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel(sarif.LevelNote).
			WithMessage(sarif.NewTextMessage(linkEscaper.Replace(note))))
	}
	return sarif.NewReport().AddRun(run.AddInvocation(invocation)).PrettyWrite(w)
}

// linkEscaper escapes the brackets with which a SARIF message embeds a link.
var linkEscaper = strings.NewReplacer("](", `\](`)

// sourceLocator finds the source of the classes and members that findings name.
type sourceLocator struct {
	patchPath string
	files     map[string]string  // by class, the path of its file if that exists
	lines     map[symbolName]int // from the mapping
}

func (r *Report) newSourceLocator(findings []Finding, directories []string) *sourceLocator {
	s := &sourceLocator{r.Patch, map[string]string{}, map[symbolName]int{}}
	classes := map[string]bool{}
	for class := range newSet(mapSlice(findings, func(f Finding) string { return f.Class })) {
		if file := findSourceFile(r.sourceMapping.FindSourceFile(class), directories); class != "" && file != "" {
			s.files[class], classes[class] = file, true
		}
	}
	for _, member := range r.sourceMapping.FindMembersWithCode(classes) {
		for _, frame := range append([]proguard.Frame{member.Frame}, member.Inlined...) {
			if symbol := toSymbolName(frame); frame.Line > 0 && (s.lines[symbol] == 0 || frame.Line < s.lines[symbol]) {
				s.lines[symbol] = frame.Line
			}
		}
	}
	return s
}

// findSourceFile returns the path of name, or of its Kotlin counterpart, in the first of directories that has it.
func findSourceFile(name string, directories []string) string {
	stem := strings.TrimSuffix(name, path.Ext(name))
	for _, directory := range directories {
		for _, candidate := range []string{name, stem + ".kt", strings.TrimSuffix(stem, "Kt") + ".kt"} {
			file := filepath.Join(directory, candidate)
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && filepath.IsLocal(candidate) {
				return file
			}
		}
	}
	return ""
}

func (s *sourceLocator) locateFinding(f Finding) *sarif.Location {
	file, line := s.patchPath, 1
	if source := s.files[f.Class]; source != "" {
		file, line = source, max(1, s.lines[symbolName{f.Class, f.Member}])
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return sarif.NewLocationWithPhysicalLocation(sarif.NewPhysicalLocation().
		WithArtifactLocation(sarif.NewSimpleArtifactLocation(uri.String())).WithRegion(sarif.NewSimpleRegion(line, line))).
		AddLogicalLocation(sarif.NewLogicalLocation().WithFullyQualifiedName(f.formatSubject()))
}
