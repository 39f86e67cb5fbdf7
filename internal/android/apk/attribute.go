package apk

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	androidURI    = "http://schemas.android.com/apk/res/android"
	androidPrefix = "android:"
)

// The data types of a Res_value.
const (
	typeReference        = 0x01
	typeAttribute        = 0x02
	typeString           = 0x03
	typeFloat            = 0x04
	typeDynamicReference = 0x07
	typeDynamicAttribute = 0x08
	typeInt              = 0x10
	typeHex              = 0x11
	typeBool             = 0x12
)

// The formats in attributes.txt.
const (
	formatString = "string"
	formatBool   = "bool"
	formatFlags  = "flags"
	formatAny    = "any" // the type is inferred from the text
)

type attributeSpec struct {
	id      uint32
	format  string
	symbols map[string]uint32
}

//go:embed attributes.txt
var attributeTable string

// loadAttributes returns the android: attributes by name, and their names by id.
var loadAttributes = sync.OnceValues(func() (map[string]attributeSpec, map[uint32]string) {
	specs, names := map[string]attributeSpec{}, map[uint32]string{}
	_, rows, _ := strings.Cut(attributeTable, "\n") // after the heading
	for line := range strings.Lines(rows) {
		row, symbols := strings.Fields(line), map[string]uint32{}
		for _, pair := range row[3:] {
			symbol, value, _ := strings.Cut(pair, "=")
			_, symbols[symbol], _ = parseInt(value)
		}
		_, id, _ := parseInt(row[1])
		specs[row[0]], names[id] = attributeSpec{id, row[2], symbols}, row[0]
	}
	return specs, names
})

// binaryAttr is an attribute as binary XML stores it.
type binaryAttr struct {
	uri, name string
	id        uint32
	dataType  uint8
	data      uint32
	text      string
}

// splitName is the inverse of joinName.
func splitName(name string) (uri, local string) {
	if local, ok := strings.CutPrefix(name, androidPrefix); ok {
		return androidURI, local
	}
	if uri, local, ok := strings.Cut(name, "}"); ok && strings.HasPrefix(uri, "{") {
		return uri[1:], local
	}
	return "", name
}

func joinName(uri, local string) string {
	if uri == "" {
		return local
	}
	return "{" + uri + "}" + local
}

var decimalFraction = regexp.MustCompile(`^-?\d*\.\d+$`)

func (a Attr) compile() (binaryAttr, error) {
	c := binaryAttr{dataType: typeString, text: a.Value}
	c.uri, c.name = splitName(a.Name)
	if !strings.HasPrefix(a.Name, androidPrefix) {
		return c, nil
	}
	attributes, _ := loadAttributes()
	info, ok := attributes[c.name]
	if !ok {
		return c, fmt.Errorf("%s is not a known attribute", a.Name)
	}
	c.id = info.id
	if text, ok := strings.CutPrefix(a.Value, `\`); ok && (info.format == formatAny || info.format == formatString) {
		c.text = text
		return c, nil
	}
	dataType, data, err := info.parseValue(a.Value)
	if err != nil {
		return c, fmt.Errorf("%s=%q: %w", a.Name, a.Value, err)
	}
	if dataType != typeString {
		c.dataType, c.data, c.text = dataType, data, ""
	}
	return c, nil
}

func (a attributeSpec) parseValue(s string) (dataType uint8, data uint32, err error) {
	if ref, ok := strings.CutPrefix(s, "@"); ok {
		if t, id, ok := parseInt(ref); ok && t == typeHex {
			return typeReference, id, nil
		}
		return 0, 0, errors.New("resource names are not supported; use a literal value, or an id such as @0x01030010")
	}
	if a.format == formatString {
		return typeString, 0, nil
	}
	isTrue := strings.EqualFold(s, "true")
	if (isTrue || strings.EqualFold(s, "false")) && (a.format == formatBool || a.format == formatAny) {
		if isTrue {
			data = math.MaxUint32
		}
		return typeBool, data, nil
	}
	if a.format == formatBool {
		return 0, 0, errors.New("expected true or false")
	}
	if t, n, ok := parseInt(s); ok {
		return t, n, nil
	}
	if a.format == formatAny {
		if f, err := strconv.ParseFloat(s, 32); err == nil && decimalFraction.MatchString(s) {
			return typeFloat, math.Float32bits(float32(f)), nil
		}
		return typeString, 0, nil
	}
	for symbol := range strings.SplitSeq(s, "|") {
		n, ok := a.symbols[strings.TrimSpace(symbol)]
		if !ok {
			return 0, 0, fmt.Errorf("%q is neither a number nor a symbol of this attribute", symbol)
		}
		data |= n
	}
	if a.format == formatFlags {
		return typeHex, data, nil
	}
	return typeInt, data, nil
}

func parseInt(s string) (dataType uint8, data uint32, ok bool) {
	if hex, ok := strings.CutPrefix(s, "0x"); ok {
		n, err := strconv.ParseUint(hex, 16, 32)
		return typeHex, uint32(n), err == nil
	}
	n, err := strconv.ParseInt(s, 10, 32)
	return typeInt, uint32(n), err == nil
}

// formatAttr returns the attribute as text. Android identifies an attribute by its resource id and ignores the name,
// which obfuscators change, so the id takes precedence here too.
func (c binaryAttr) formatAttr() Attr {
	a := Attr{Name: joinName(c.uri, c.name), Value: c.formatValue()}
	_, names := loadAttributes()
	if name, ok := names[c.id]; ok {
		a.Name = androidPrefix + name
	}
	return a
}

func (c binaryAttr) formatValue() string {
	switch c.dataType {
	case typeString:
		return c.text
	case typeReference, typeDynamicReference:
		return fmt.Sprintf("@0x%08x", c.data)
	case typeAttribute, typeDynamicAttribute:
		return fmt.Sprintf("?0x%08x", c.data)
	case typeBool:
		return strconv.FormatBool(c.data != 0)
	case typeInt:
		return strconv.Itoa(int(int32(c.data)))
	case typeFloat:
		return strconv.FormatFloat(float64(math.Float32frombits(c.data)), 'f', -1, 32)
	}
	return fmt.Sprintf("%#x", c.data)
}

// NameEnumValue returns the symbol for value, a number, if the attribute name is an enum of Android's. Otherwise it
// returns value.
func NameEnumValue(name, value string) string {
	attributes, _ := loadAttributes()
	spec := attributes[strings.TrimPrefix(name, androidPrefix)]
	for _, symbol := range slices.Sorted(maps.Keys(spec.symbols)) {
		if _, number, ok := parseInt(value); ok && spec.symbols[symbol] == number {
			return symbol
		}
	}
	return value
}
