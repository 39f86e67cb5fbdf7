package apk

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/textutil"
)

// maxDepth limits how deep a manifest's elements may nest.
const maxDepth = 64

var errTooDeep = fmt.Errorf("elements nest more than %d deep", maxDepth)

// Element is an element of a manifest.
type Element struct {
	Name     string
	Attrs    []Attr
	Children []*Element
	Text     string // of a compiled file only, without surrounding white space
}

// Attr is an attribute, with its value as it is written in XML. The name is unqualified ("package"), Android's
// ("android:name"), or in another namespace ("{uri}name"). A resource reference is "@0x7f010000".
type Attr struct{ Name, Value string }

// NewElement returns an element with attributes given as name, value, name, value and so on.
func NewElement(name string, attrs ...string) *Element {
	e := &Element{Name: name}
	for pair := range slices.Chunk(attrs, 2) {
		e.SetAttr(pair[0], pair[1])
	}
	return e
}

func (e *Element) AddChildren(children ...*Element) *Element {
	e.Children = append(e.Children, children...)
	return e
}

// SetAttr adds or replaces an attribute and returns e.
func (e *Element) SetAttr(name, value string) *Element {
	for i := range e.Attrs {
		if e.Attrs[i].Name == name {
			e.Attrs[i].Value = value
			return e
		}
	}
	e.Attrs = append(e.Attrs, Attr{Name: name, Value: value})
	return e
}

// GetAttr returns the value of an attribute, or "". A nil element has no attributes.
func (e *Element) GetAttr(name string) string {
	if e != nil {
		for _, a := range e.Attrs {
			if a.Name == name {
				return a.Value
			}
		}
	}
	return ""
}

// FindChildren returns the children named name. A nil element has none.
func (e *Element) FindChildren(name string) []*Element {
	if e == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.Children), func(c *Element) bool { return c.Name != name })
}

// findChild returns the first child named name, or nil.
func (e *Element) findChild(name string) *Element { return cmp.Or(e.FindChildren(name)...) }

// treeBuilder builds elements from start and end events.
type treeBuilder struct {
	root *Element
	open []*Element
	text [maxDepth][]byte // of each open element
}

func (t *treeBuilder) startElement(e *Element) error {
	switch n := len(t.open); {
	case n >= maxDepth:
		return errTooDeep
	case n > 0:
		t.open[n-1].AddChildren(e)
	case t.root != nil:
		return errors.New("more than one root element")
	default:
		t.root = e
	}
	t.open = append(t.open, e)
	return nil
}

func (t *treeBuilder) addText(text string) {
	if last := len(t.open) - 1; last >= 0 {
		t.text[last] = append(t.text[last], strings.TrimSpace(text)...)
	}
}

func (t *treeBuilder) endElement() {
	if last := len(t.open) - 1; last >= 0 {
		t.open[last].Text, t.text[last], t.open = string(t.text[last]), nil, t.open[:last]
	}
}

func (t *treeBuilder) getRoot() (*Element, error) {
	if t.root == nil || len(t.open) > 0 {
		return nil, errors.New("no complete root element")
	}
	return t.root, nil
}

// ParseXML reads a manifest, or one element of it, from source XML. The android prefix need not be
// declared. Text, comments and the build tools' tools: attributes are dropped.
func ParseXML(text []byte) (*Element, error) {
	d := xml.NewDecoder(textutil.NewReader(bytes.NewReader(text)))
	var t treeBuilder
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return t.getRoot()
		}
		switch token := token.(type) {
		case xml.StartElement:
			err = t.startElement(convertStartElement(token))
		case xml.EndElement:
			t.endElement()
		}
		if err != nil {
			return nil, err
		}
	}
}

func convertStartElement(start xml.StartElement) *Element {
	e := &Element{Name: start.Name.Local}
	for _, a := range start.Attr {
		name := joinName(a.Name.Space, a.Name.Local)
		switch a.Name.Space {
		case "xmlns", "tools", "http://schemas.android.com/tools":
			continue
		case "android", androidURI:
			name = androidPrefix + a.Name.Local
		}
		if name != "xmlns" {
			e.Attrs = append(e.Attrs, Attr{Name: name, Value: a.Value})
		}
	}
	return e
}
