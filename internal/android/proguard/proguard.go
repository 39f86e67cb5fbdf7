// Package proguard reads the mapping.txt of ProGuard and R8, and turns obfuscated names back into
// those of the source. A mapping can have millions of lines, so a class's members are parsed when first requested.
package proguard

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/snappy"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/textutil"
)

const (
	maxClasses   = 1 << 20 // the largest apps have some 300,000
	maxClassSize = 32 << 20
	maxLineSize  = 1 << 20

	blockSize = 32 << 10
)

// Mapping is a parsed mapping file. It is safe for concurrent use. A nil Mapping leaves every name as it is.
type Mapping struct {
	// ID is R8's pg_map_id, which the dex files of the same build contain too. It is empty for ProGuard.
	ID string

	blocks     []*textBlock
	classCount int
	byName     map[string]*classMapping // by obfuscated name
	bySource   func() map[string]*classMapping
}

type classMapping struct {
	source, name string // as in Java source
	// The lines after the class's own are those from start to end in block.
	block      *textBlock
	start, end int

	once    sync.Once
	members []*Member
	byName  map[string][]*Member
}

const (
	arrow = " -> "
	// removedPrefix starts the name of a class that is listed only because its methods were inlined.
	removedPrefix = "R8$$REMOVED$$CLASS$$"
)

// ErrNoClasses is the error of Parse for a text that has only comments.
var ErrNoClasses = errors.New("the mapping names no class")

// textBlock is the member lines of consecutive classes. It is compressed to about a sixth, because the two mappings
// of a check are several times as large as the dex files.
type textBlock struct {
	compressed []byte
	classes    []*classMapping
}

func (b *textBlock) decompress(buffer []byte) []byte {
	text, _ := snappy.Decode(buffer[:cap(buffer)], b.compressed) // finishBlock encoded it
	return text
}

// readText returns the lines after the class's own.
func (c *classMapping) readText() string { return string(c.block.decompress(nil)[c.start:c.end]) }

// mappingParser collects the lines of a mapping in blocks.
type mappingParser struct {
	*Mapping
	block        *textBlock
	text, buffer []byte // of block
}

func (p *mappingParser) finishBlock() {
	p.buffer = snappy.Encode(p.buffer[:cap(p.buffer)], p.text)
	p.block.compressed = bytes.Clone(p.buffer)
	p.blocks, p.block, p.text = append(p.blocks, p.block), new(textBlock), p.text[:0]
}

func (p *mappingParser) addLine(line []byte) error {
	header, isClass := bytes.CutSuffix(line, []byte(":"))
	switch {
	case len(line) == 0:
	case len(p.byName) > 0 && (line[0] == '#' || !isClass && bytes.Contains(line, []byte(arrow))):
		p.text = append(append(p.text, line...), '\n')
		current := p.block.classes[len(p.block.classes)-1]
		current.end = len(p.text)
		if current.end-current.start > maxClassSize {
			return fmt.Errorf("the class has more than %d bytes of members", maxClassSize)
		}
	case line[0] == '#':
		if id, ok := bytes.CutPrefix(line, []byte("# pg_map_id:")); ok {
			p.ID = string(bytes.TrimSpace(id))
		}
	case !isClass || !bytes.Contains(header, []byte(arrow)):
		return errors.New("not a line of a ProGuard or R8 mapping")
	case p.classCount == maxClasses:
		return fmt.Errorf("more classes than the limit of %d", maxClasses)
	default:
		if len(p.text) >= blockSize {
			p.finishBlock()
		}
		source, name, _ := strings.Cut(string(header), arrow)
		c := &classMapping{source: strings.TrimSpace(source), name: strings.TrimSpace(name), block: p.block,
			start: len(p.text), end: len(p.text)}
		p.block.classes, p.byName[c.name], p.classCount = append(p.block.classes, c), c, p.classCount+1
	}
	return nil
}

// Parse reads a mapping file.
func Parse(reader io.Reader) (*Mapping, error) {
	m := &Mapping{byName: map[string]*classMapping{}}
	p := mappingParser{Mapping: m, block: new(textBlock)}
	scanner := bufio.NewScanner(textutil.NewReader(reader))
	scanner.Buffer(make([]byte, 2*blockSize), maxLineSize)
	number := 1
	for ; scanner.Scan(); number++ {
		if err := p.addLine(bytes.TrimSpace(scanner.Bytes())); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if err := scanner.Err(); err != nil {
		return nil, fmt.Errorf("line %d: %w", number, err)
	}
	if m.classCount == 0 {
		return nil, ErrNoClasses
	}
	p.finishBlock()
	m.bySource = sync.OnceValue(func() map[string]*classMapping {
		bySource := make(map[string]*classMapping, m.classCount)
		for _, block := range m.blocks {
			for _, c := range block.classes {
				bySource[c.source] = c
			}
		}
		return bySource
	})
	return m, nil
}

// HasClass reports whether the mapping has an entry for the obfuscated descriptor.
func (m *Mapping) HasClass(descriptor string) bool { return m.findClass(descriptor) != nil }

func (m *Mapping) findClass(descriptor string) *classMapping {
	if m == nil {
		return nil
	}
	return m.byName[dex.ToJavaName(descriptor)]
}

// DeobfuscateClass returns the source's name for a type, as "app.Cart[]".
func (m *Mapping) DeobfuscateClass(descriptor string) string {
	elem := strings.TrimLeft(descriptor, "[")
	if c := m.findClass(elem); c != nil {
		return c.source + strings.Repeat("[]", len(descriptor)-len(elem))
	}
	return dex.ToJavaName(descriptor)
}

// ObfuscateClass returns the descriptor that the build has for the class source, and whether the mapping lists that
// class as part of the build.
func (m *Mapping) ObfuscateClass(source string) (descriptor string, isListed bool) {
	if m != nil {
		if c := m.bySource()[source]; c != nil && !strings.HasPrefix(c.name, removedPrefix) {
			return dex.ToDescriptor(c.name), true
		}
	}
	return dex.ToDescriptor(source), false
}

var primitiveDescriptors = map[string]string{"void": "V", "boolean": "Z", "byte": "B", "short": "S", "char": "C",
	"int": "I", "long": "J", "float": "F", "double": "D"}

// toTypeDescriptor returns the descriptor of source, a type as Java writes it, in the build of m.
func (m *Mapping) toTypeDescriptor(source string) string {
	elem := strings.TrimRight(source, "[]")
	descriptor, isPrimitive := primitiveDescriptors[elem]
	if !isPrimitive {
		descriptor, _ = m.ObfuscateClass(elem)
	}
	return strings.Repeat("[", (len(source)-len(elem))/2) + descriptor
}

// FindSourceFile returns the path of the file that declares the class source, relative to its source directory.
func (m *Mapping) FindSourceFile(source string) string {
	outerClass := getOuterClass(source)
	path := strings.ReplaceAll(outerClass, ".", "/")
	if m != nil {
		for _, name := range []string{source, outerClass} {
			if file := m.bySource()[name].readSourceFile(); strings.Contains(file, ".") {
				return path[:strings.LastIndexByte(path, '/')+1] + file
			}
		}
	}
	return path + ".java"
}

func getOuterClass(source string) string {
	outerClass, _, _ := strings.Cut(source, "$")
	return outerClass
}

// readSourceFile returns the file name in the class's metadata, or "".
func (c *classMapping) readSourceFile() string {
	if c == nil {
		return ""
	}
	for line := range strings.Lines(c.readText()) {
		if line[0] != '#' {
			break
		}
		if file := readMetadata(line, "fileName"); file != "" {
			return file
		}
	}
	return ""
}

// readMetadata returns the string value of key in comment, a line of R8's metadata, or "". R8 writes the JSON in one
// fixed form, and a JSON decoder on each comment would take most of the time of parsing.
func readMetadata(comment, key string) string {
	_, rest, _ := strings.Cut(comment, `"`+key+`":"`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}
