package proguard

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// Symbol is a field or method of the source.
type Symbol struct {
	Class, Name string
	Params      string // as "(int,long)"; empty for a field
}

// FormatMember returns the name and parameters, as "total(int)".
func (s Symbol) FormatMember() string { return s.Name + s.Params }

// IsSynthetic reports whether D8 or R8 generated s, so that no source file has it.
func (s Symbol) IsSynthetic() bool {
	return strings.Contains(s.Class, "$$ExternalSynthetic") || strings.Contains(s.Class, "$$InternalSynthetic") ||
		strings.HasPrefix(s.Name, "$r8$")
}

// Frame is a symbol, with its first line in the mapping.
type Frame struct {
	Symbol
	Type string // of a field, or a method's return type
	Line int    // in the source; 0 if unknown
}

// FormatDescriptor returns the descriptor of f's type, or of its parameters and return type, in the source's names.
func (f Frame) FormatDescriptor() string { return (*Mapping)(nil).toMemberDescriptor(f) }

// Member is a field or method of a dex file.
type Member struct {
	Class, Name string // a descriptor and an obfuscated name
	Descriptor  string // of a field's type, or of a method's parameters and return type
	// Frame is the member in the source. Its class differs from the member's own if R8 merged or moved it.
	Frame
	// Inlined are the methods of which the member contains a copy, each once.
	Inlined []Frame
	// IsSynthesized is true if D8 or R8 generated the member, so that no source file has it.
	IsSynthesized bool

	inlinedRanges []inlinedRange
}

// inlinedRange is a range of a dex method's lines that comes from an inlined method.
type inlinedRange struct {
	first, last int32
	frameIndex  int32 // in Member.Inlined, of the innermost method
}

// FindInlinedFrame returns the innermost inlined method that line, a line of the dex method, comes from.
func (member *Member) FindInlinedFrame(line int) (frame Frame, ok bool) {
	for _, r := range member.inlinedRanges {
		if int(r.first) <= line && line <= int(r.last) {
			return member.Inlined[r.frameIndex], true
		}
	}
	return frame, false
}

// memberLine is a line such as "1:3:void a.B.add(int):20:22 -> a".
type memberLine struct {
	Frame
	lineRange, obfuscated string
	hasSourceLines        bool
}

// parseMemberLine parses line, which has no surrounding space. An unqualified name is in class.
func parseMemberLine(line, class string) (l memberLine, ok bool) {
	declaration, obfuscated, hasArrow := strings.Cut(line, arrow)
	rangeAndType, name, hasType := strings.Cut(declaration, " ")
	rangeEnd := strings.LastIndexByte(rangeAndType, ':') + 1
	l.lineRange, l.Type, l.obfuscated = rangeAndType[:rangeEnd], rangeAndType[rangeEnd:], obfuscated
	if open, end := strings.IndexByte(name, '('), strings.IndexByte(name, ')'); 0 < open && open < end {
		lines, hasSourceLines := strings.CutPrefix(name[end+1:], ":")
		firstLine, _, _ := strings.Cut(cmp.Or(lines, l.lineRange, "0"), ":")
		l.Line = parseLine(firstLine)
		name, l.Params, l.hasSourceLines = name[:open], name[open:end+1], hasSourceLines
	}
	l.Class, l.Name = class, name
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		l.Name = name[dot+1:]
		if name[:dot] != class[strings.LastIndexByte(class, '.')+1:] { // R8 9 omits the package of a synthesized frame
			l.Class = name[:dot]
		}
	}
	return l, hasArrow && hasType
}

// parseLine returns the line number in text, or 0 if it is malformed.
func parseLine(text string) int {
	line, _ := strconv.Atoi(text)
	return line
}

// isCallerOf reports whether l is the next frame of inner's stack. The frames of a range are listed innermost first.
func (l memberLine) isCallerOf(inner memberLine) bool {
	return l.lineRange != "" && l.lineRange == inner.lineRange && l.obfuscated == inner.obfuscated && inner.hasSourceLines
}

// memberParser builds the members of one class.
type memberParser struct {
	mapping    *Mapping
	class      *classMapping
	descriptor string // of class
	strings    map[string]string
	stack      []memberLine
	// residualDescriptor is the descriptor that R8 states for the outermost frame in stack, if it changed that.
	residualDescriptor string
	isSynthesized      bool // R8 generated the outermost frame in stack
	members            map[memberKey]*Member
	inlined            map[inlinedKey]int // the index in Member.Inlined
}

type memberKey struct {
	Symbol
	typeName, obfuscated string
}

type inlinedKey struct {
	Symbol
	member *Member
}

// listMembers returns the members of c, which may be nil.
func (m *Mapping) listMembers(c *classMapping) []*Member {
	if c == nil {
		return nil
	}
	c.once.Do(func() {
		c.byName = map[string][]*Member{}
		p := memberParser{mapping: m, class: c, descriptor: dex.ToDescriptor(c.name), strings: map[string]string{},
			members: map[memberKey]*Member{}, inlined: map[inlinedKey]int{}}
		for text := range strings.SplitSeq(c.readText(), "\n") {
			if strings.HasPrefix(text, "#") {
				p.residualDescriptor = cmp.Or(readMetadata(text, "signature"), p.residualDescriptor)
				p.isSynthesized = p.isSynthesized || readMetadata(text, "id") == "com.android.tools.r8.synthesized"
			} else if line, ok := parseMemberLine(text, c.source); ok {
				p.addLine(line)
			}
		}
		p.finishStack()
	})
	return c.members
}

// intern returns a copy of text, so that a member does not retain the text of its entire class.
func (p *memberParser) intern(text string) string {
	if _, ok := p.strings[text]; !ok {
		p.strings[text] = strings.Clone(text)
	}
	return p.strings[text]
}

func (p *memberParser) internFrame(f Frame) Frame {
	return Frame{Symbol{p.intern(f.Class), p.intern(f.Name), p.intern(f.Params)}, p.intern(f.Type), f.Line}
}

func (p *memberParser) addLine(line memberLine) {
	if len(p.stack) > 0 && !line.isCallerOf(p.stack[len(p.stack)-1]) {
		p.finishStack()
	}
	p.stack, p.residualDescriptor, p.isSynthesized = append(p.stack, line), "", false
}

func (p *memberParser) finishStack() {
	if len(p.stack) == 0 {
		return
	}
	outer, inner := p.stack[len(p.stack)-1], p.stack[:len(p.stack)-1]
	key := memberKey{outer.Symbol, outer.Type, outer.obfuscated}
	member := p.members[key]
	if member == nil {
		member = &Member{Class: p.descriptor, Name: p.intern(outer.obfuscated), Frame: p.internFrame(outer.Frame),
			Descriptor: p.intern(p.residualDescriptor), IsSynthesized: p.isSynthesized || outer.IsSynthetic()}
		if member.Descriptor == "" {
			member.Descriptor = p.mapping.toMemberDescriptor(outer.Frame)
		}
		p.members[key], p.class.members = member, append(p.class.members, member)
		p.class.byName[member.Name] = append(p.class.byName[member.Name], member)
	}
	for _, line := range slices.Backward(inner) {
		key := inlinedKey{line.Symbol, member}
		if _, isListed := p.inlined[key]; !isListed {
			p.inlined[key], member.Inlined = len(member.Inlined), append(member.Inlined, p.internFrame(line.Frame))
		}
	}
	if len(inner) > 0 {
		first, last, _ := strings.Cut(strings.TrimSuffix(outer.lineRange, ":"), ":")
		member.inlinedRanges = append(member.inlinedRanges, inlinedRange{int32(parseLine(first)), int32(parseLine(last)),
			int32(p.inlined[inlinedKey{inner[0].Symbol, member}])})
	}
	p.stack = p.stack[:0]
}

func (m *Mapping) toMemberDescriptor(f Frame) string {
	if f.Params == "" {
		return m.toTypeDescriptor(f.Type)
	}
	var params []string
	for param := range strings.FieldsFuncSeq(f.Params[1:len(f.Params)-1], func(r rune) bool { return r == ',' }) {
		params = append(params, m.toTypeDescriptor(param))
	}
	return string(dex.NewProto(m.toTypeDescriptor(f.Type), params...))
}

// ListMembers returns the members that the mapping lists for the obfuscated class.
func (m *Mapping) ListMembers(class string) []*Member { return m.listMembers(m.findClass(class)) }

// FindMember returns the entry for a member of the obfuscated class, or nil. descriptor is a field's type or a
// method's proto. Before version 8, R8 did not record that it changed a descriptor, so a unique name matches too.
func (m *Mapping) FindMember(class, name, descriptor string) *Member {
	c := m.findClass(class)
	if len(m.listMembers(c)) == 0 {
		return nil
	}
	var candidate *Member
	candidateCount := 0
	for _, member := range c.byName[name] {
		if member.Descriptor == descriptor {
			return member
		}
		if (member.Params != "") == strings.HasPrefix(descriptor, "(") {
			candidate, candidateCount = member, candidateCount+1
		}
	}
	if candidateCount != 1 {
		return nil
	}
	return candidate
}

// DeobfuscateMember returns the source's symbol for a member of the obfuscated class. For a method that R8
// synthesized, such as a lambda's, it is the first method of the source that was inlined into it.
func (m *Mapping) DeobfuscateMember(class, name, descriptor string) Frame {
	if member := m.FindMember(class, name, descriptor); member != nil {
		return member.FindSourceFrame()
	}
	symbol := Symbol{Class: m.DeobfuscateClass(class), Name: name}
	if strings.HasPrefix(descriptor, "(") {
		params := dex.Proto(descriptor).ListParams()
		for i, param := range params {
			params[i] = m.DeobfuscateClass(param)
		}
		symbol.Params, descriptor = "("+strings.Join(params, ",")+")", dex.Proto(descriptor).GetReturnType()
	}
	return Frame{Symbol: symbol, Type: m.DeobfuscateClass(descriptor)}
}

// FindSourceFrame returns the member's own frame or, if that is synthesized, the first inlined frame that is not.
func (member *Member) FindSourceFrame() Frame {
	index := slices.IndexFunc(member.Inlined, func(f Frame) bool { return !f.IsSynthetic() })
	if member.IsSynthesized && index >= 0 {
		return member.Inlined[index]
	}
	return member.Frame
}

// FindMergedFrame returns the part of a method that comes from the source file of relatedClass, if R8 merged the method
// from those of several classes.
func (m *Mapping) FindMergedFrame(method dex.MethodRef, relatedClass string) (frame Frame, ok bool) {
	c := m.findClass(method.Class)
	if len(m.listMembers(c)) == 0 {
		return frame, false
	}
	parts := slices.DeleteFunc(slices.Clone(c.byName[method.Name]), func(member *Member) bool {
		return member.Descriptor != string(method.Proto)
	})
	if len(parts) == 1 && !parts[0].IsSynthesized {
		return frame, false
	}
	outerClass := getOuterClass(relatedClass)
	for _, part := range parts {
		for _, frame := range append([]Frame{part.Frame}, part.Inlined...) {
			if !frame.IsSynthetic() && getOuterClass(frame.Class) == outerClass {
				return frame, true
			}
		}
	}
	return frame, false
}

// FindMembersWithCode returns the members that contain code of one of sourceClasses, because R8 inlined, merged or
// moved it, or because they are in such a class.
func (m *Mapping) FindMembersWithCode(sourceClasses map[string]bool) (members []*Member) {
	if m == nil || len(sourceClasses) == 0 {
		return nil
	}
	isRequested := func(f Frame) bool { return sourceClasses[f.Class] }
	var text []byte
	for _, block := range m.blocks {
		text = block.decompress(text)
		for _, c := range block.classes {
			if sourceClasses[c.source] || mentionsClass(text[c.start:c.end], sourceClasses) {
				members = append(members, slices.DeleteFunc(slices.Clone(m.listMembers(c)), func(member *Member) bool {
					return !isRequested(member.Frame) && !slices.ContainsFunc(member.Inlined, isRequested)
				})...)
			}
		}
	}
	return members
}

// mentionsClass reports whether a line of text has a name that is qualified with one of sourceClasses.
func mentionsClass(text []byte, sourceClasses map[string]bool) bool {
	for line := range bytes.Lines(text) {
		name := line[bytes.IndexByte(line, ' ')+1:]
		if end := bytes.IndexByte(name, '('); end >= 0 {
			name = name[:end]
		} else if end := bytes.IndexByte(name, ' '); end >= 0 {
			name = name[:end]
		}
		if dot := bytes.LastIndexByte(name, '.'); dot >= 0 && sourceClasses[string(name[:dot])] {
			return true
		}
	}
	return false
}
