package patchfile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/textutil"
)

const (
	andFixManifest   = "META-INF/PATCH.MF"
	andFixAnnotation = "Lcom/alipay/euler/andfix/annotation/MethodReplace;"
	sophixManifest   = "META-INF/SOPHIX.MF"
	robustIndex      = "Lcom/meituan/robust/PatchesInfo;"
	robustEntry      = "Lcom/meituan/robust/PatchedClassInfo;"
)

// readHeaders parses entry as a jar manifest: lines of a key, a colon and a value, which may be folded.
func (f *File) readHeaders(entry string) (map[string]string, error) {
	data, err := f.Archive.ReadText(entry)
	values := map[string]string{}
	text := strings.ReplaceAll(string(textutil.Decode(data)), "\r\n", "\n")
	for line := range strings.Lines(strings.ReplaceAll(text, "\n ", "")) {
		if key, value, ok := strings.Cut(line, ":"); ok {
			values[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return values, err
}

// readAndFix finds the methods annotated with MethodReplace, and removes the suffix _CF from the names of their
// classes.
func (p *Patch) readAndFix() error {
	p.Format = AndFix
	classes, err := p.LoadClasses(p.Classes())
	if err != nil {
		return err
	}
	original := map[string]string{}
	rename := dex.Rewriter{Type: func(name string) string { return cmp.Or(original[name], name) }}
	for _, c := range classes {
		for _, m := range c.Methods {
			if target, ok := findAndFixTarget(m); ok {
				original[c.Name] = target.Class
			}
		}
	}
	for _, c := range classes {
		c.Rewrite(rename)
		for _, m := range c.Methods {
			if target, ok := findAndFixTarget(m); ok {
				p.Targets = append(p.Targets, target)
			}
		}
	}
	if len(p.Targets) == 0 {
		return errors.New("an AndFix patch in which no method is marked @MethodReplace")
	}
	p.File, err = p.WithClasses(classes)
	return err
}

func findAndFixTarget(m *dex.Method) (target dex.MethodRef, ok bool) {
	index := slices.IndexFunc(m.Annotations, func(a dex.Annotation) bool { return a.Type == andFixAnnotation })
	if index < 0 {
		return target, false
	}
	target.Proto = m.Proto
	for _, element := range m.Annotations[index].Elements {
		switch text, _ := element.Value.Ref.(dex.StringRef); element.Name {
		case "clazz":
			target.Class = dex.ToDescriptor(string(text))
		case "method":
			target.Name = string(text)
		}
	}
	return target, target.Class != "" && target.Name != ""
}

func (p *Patch) readSophix() error {
	headers, err := p.readHeaders(sophixManifest)
	p.Format, p.Hot = Sophix, headers["Support-Hot"] == "true"
	p.Resources = p.Resources || headers["Has-Res"] == "true"
	for item := range strings.SplitSeq(headers["Patch-Classes"], ",") {
		if name, _, ok := strings.Cut(strings.TrimSpace(item), ";"); ok {
			p.Targets = append(p.Targets, dex.MethodRef{Class: name + ";"})
		}
	}
	return err
}

// readRobust looks for a PatchesInfo, which builds a PatchedClassInfo from the names of each target
// and of the class that receives its calls. Without a PatchesInfo the format stays Plain.
func (p *Patch) readRobust() error {
	if !slices.ContainsFunc(p.Dex, func(d Dex) bool { _, ok := d.FindType(robustIndex); return ok }) {
		return nil
	}
	classes, err := p.LoadClasses(p.Classes())
	for _, c := range classes {
		if !slices.Contains(c.Interfaces, robustIndex) {
			continue
		}
		p.Format = Robust
		for _, m := range c.Methods {
			if m.Code != nil {
				p.Targets = append(p.Targets, findRobustTargets(m.Code)...)
			}
		}
	}
	return err
}

func findRobustTargets(code *dex.Code) (targets []dex.MethodRef) {
	constants := map[uint16]string{}
	for _, in := range code.Insns {
		switch ref := in.Ref.(type) {
		case dex.StringRef:
			constants[in.A] = string(ref)
		case dex.MethodRef:
			if ref.Class == robustEntry && ref.Name == "<init>" && len(in.Args) == 3 {
				targets = append(targets, dex.MethodRef{Class: dex.ToDescriptor(constants[in.Args[1]])})
			}
		}
	}
	return targets
}
