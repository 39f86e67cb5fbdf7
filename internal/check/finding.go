package check

import (
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/proguard"
	"github.com/patchproof/patchproof/internal/model/link"
)

// Finding is one hazard at one location. Its names are those of the source, where a mapping has them.
type Finding struct {
	Hazard string `json:"hazard"` // a case group
	Kind   Kind   `json:"kind"`
	Effect Effect `json:"effect"`
	APIs   []int  `json:"apis"`
	// Filters are the compiler filters under which the failure occurs; empty if it occurs under all.
	Filters []string `json:"filters,omitempty"`
	Class   string   `json:"class"`
	Member  string   `json:"member"`
	Caller  string   `json:"caller"` // the method that fails when it is called
	// CallerRef is the caller as the dex file names it: "Lapp/Cart;->total(I)I".
	CallerRef string `json:"caller_ref,omitempty"`
	Detail    string `json:"detail"`
	Advice    string `json:"advice"`
	Reason    string `json:"reason,omitempty"` // of the rule that accepts a known finding

	classToAdd string // the class that --fix adds for this finding, if any
}

// noCaller is the caller of a finding that no single method causes.
var noCaller dex.MethodRef

// symbolName is the class and member that a finding refers to.
type symbolName struct {
	class  string // as in Java source
	member string
}

func (s symbolName) String() string {
	if s.member == "" || s.class == "" {
		return s.class + s.member
	}
	return s.class + "." + s.member
}

// selectMapping returns the mapping of the build whose definition of class the patched app has.
func (c *checker) selectMapping(class string) *proguard.Mapping {
	if (c.FixedMapping != nil || c.hasUnknownNames) && (c.patch.Defines(class) || !c.base.Defines(class)) {
		return c.FixedMapping
	}
	return c.Mapping
}

func (c *checker) getSourceName(class string) string {
	return c.selectMapping(class).DeobfuscateClass(class)
}

func (c *checker) nameClass(class string) symbolName {
	return symbolName{class: c.getSourceName(class)}
}

func toSymbolName(frame proguard.Frame) symbolName {
	return symbolName{frame.Class, frame.FormatMember()}
}

// nameMember returns the source's name for a member. descriptor is a field's type or a method's proto.
func (c *checker) nameMember(class, name, descriptor string) symbolName {
	mapping := c.selectMapping(class)
	if mapping != nil && mapping != c.Mapping && mapping.FindMember(class, name, descriptor) == nil &&
		mapping.DeobfuscateClass(class) == c.Mapping.DeobfuscateClass(class) {
		mapping = c.Mapping // the fix may have removed the member
	}
	return toSymbolName(mapping.DeobfuscateMember(class, name, descriptor))
}

func (c *checker) nameMethod(ref dex.MethodRef) symbolName {
	if ref.Name == "" {
		return c.nameClass(ref.Class)
	}
	return c.nameMember(ref.Class, ref.Name, string(ref.Proto))
}

func (c *checker) nameFieldRef(ref dex.FieldRef) symbolName {
	return c.nameMember(ref.Class, ref.Name, ref.Type)
}

func (c *checker) nameField(f *link.Field) symbolName {
	return c.nameFieldRef(dex.FieldRef{Class: f.Owner.Name, Name: f.Name, Type: f.Type})
}

// nameReference returns the symbol that id refers to. A mapping lists a member only under its declaring class.
func (l *levelChecker) nameReference(file *dex.File, kind dex.IndexKind, id uint32) symbolName {
	class := strings.TrimLeft(file.Type(getOwnerType(file, kind, id)), "[")
	if kind != dex.IndexField && kind != dex.IndexMethod {
		return l.nameClass(class)
	}
	key := resolveMemberKey(l.before, file, kind, id)
	s := l.nameMember(key.class, key.name, key.descriptor)
	if key.class != class {
		s.class = l.nameClass(class).class
	}
	return s
}

// addFinding records a finding on l.apis. The result is valid until the next call.
func (l *levelChecker) addFinding(kind Kind, symbol symbolName, caller dex.MethodRef, format string,
	args ...any) *Finding {
	f := Finding{
		Hazard: kind.hazard, Kind: kind, Effect: kind.effect, APIs: l.apis, Class: symbol.class,
		Member: symbol.member, Detail: fmt.Sprintf(format, args...), Advice: kind.advice,
	}
	if caller.Class != "" {
		f.Caller, f.CallerRef = l.nameMethod(caller).String(), caller.Class
	}
	if caller.Name != "" {
		f.CallerRef = caller.String()
		if frame, ok := l.selectMapping(caller.Class).FindMergedFrame(caller, symbol.class); ok &&
			toSymbolName(frame) != symbol {
			f.Caller = toSymbolName(frame).String()
		}
	}
	if kind.addsCaller {
		f.classToAdd = caller.Class
		switch {
		case l.traits.swapsMethods:
			f.Advice = "Replace the caller too."
		case l.earlyClasses[caller.Class] != "":
			f.Advice = "The caller is loaded before the patch and cannot be replaced. " +
				"Ship a new APK in which it accesses this class only by reflection."
		case l.patch.Defines(caller.Class):
			f.Advice = "This class is loaded before the patch, so leave it out of the patch (--fix does)."
		}
	}
	l.findings = append(l.findings, f)
	return &l.findings[len(l.findings)-1]
}

func (l *levelChecker) addNote(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}
