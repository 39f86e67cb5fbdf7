package apk

import (
	"cmp"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/patchproof/patchproof/internal/android/apk/aaptpb"
)

// maxMessages limits the memory of one decoded protobuf file, because an empty message takes two bytes in the file
// and about a hundred in memory. A real table has one message for every 15 bytes.
const maxMessages = 2 << 20

// unmarshalProtobuf decodes data into message, within maxMessages and the nesting that maxDepth elements need.
func unmarshalProtobuf(data []byte, message proto.Message) error {
	const maxMessageDepth = 2*maxDepth + 4
	if countMessages(data, message.ProtoReflect().Descriptor(), maxMessageDepth) > maxMessages {
		return fmt.Errorf("more protobuf messages than the limit of %d", maxMessages)
	}
	return proto.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: maxMessageDepth}.Unmarshal(data, message)
}

// countMessages returns the number of messages in data, to maxLevels of nesting. It stops at malformed data.
func countMessages(data []byte, descriptor protoreflect.MessageDescriptor, maxLevels int) int {
	count := 1
	for len(data) > 0 && maxLevels > 0 {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 {
			break
		}
		if field := descriptor.Fields().ByNumber(number); wireType == protowire.BytesType && field != nil &&
			field.Message() != nil {
			_, _, tagSize := protowire.ConsumeTag(data)
			nested, _ := protowire.ConsumeBytes(data[tagSize:])
			count += countMessages(nested, field.Message(), maxLevels-1)
		}
		data = data[size:]
	}
	return count
}

// decodeProtobufXML parses an XML file of a bundle.
func decodeProtobufXML(data []byte) (*Element, error) {
	var root aaptpb.XmlNode
	var tree treeBuilder
	if err := unmarshalProtobuf(data, &root); err != nil {
		return nil, err
	}
	if err := tree.addProtobufNode(&root); err != nil {
		return nil, err
	}
	return tree.getRoot()
}

func (t *treeBuilder) addProtobufNode(node *aaptpb.XmlNode) error {
	if node.GetElement() == nil {
		t.addText(string(node.GetText()))
		return nil
	}
	element := &Element{Name: node.Element.Name}
	for _, attribute := range node.Element.Attributes {
		c := binaryAttr{dataType: typeString, text: string(attribute.Text)}
		if attribute.Item != nil {
			c = convertItem(attribute.Item)
		}
		c.uri, c.name, c.id = attribute.NamespaceUri, attribute.Name, attribute.ResourceId
		element.Attrs = append(element.Attrs, c.formatAttr())
	}
	if err := t.startElement(element); err != nil {
		return err
	}
	for _, child := range node.Element.Children {
		if err := t.addProtobufNode(child); err != nil {
			return err
		}
	}
	t.endElement()
	return nil
}

// convertItem returns item as the binary format stores it.
func convertItem(item *aaptpb.Item) binaryAttr {
	if text := cmp.Or(item.GetString_(), item.GetRawString(), item.GetStyledString(), item.GetFile()); text != nil {
		return binaryAttr{dataType: typeString, text: string(text.Value)}
	}
	if item.GetReference().GetIsAttribute() {
		return binaryAttr{dataType: typeAttribute, data: item.Reference.Id}
	}
	p := item.GetPrimitive()
	switch value := p.GetValue().(type) {
	case *aaptpb.Primitive_Boolean:
		if value.Boolean {
			return binaryAttr{dataType: typeBool, data: 1}
		}
		return binaryAttr{dataType: typeBool}
	case *aaptpb.Primitive_Decimal:
		return binaryAttr{dataType: typeInt, data: uint32(value.Decimal)}
	case *aaptpb.Primitive_FloatBits:
		return binaryAttr{dataType: typeFloat, data: value.FloatBits}
	case nil, *aaptpb.Primitive_Null:
		if p == nil || value != nil {
			return binaryAttr{dataType: typeReference, data: item.GetReference().GetId()}
		}
		const emptyValue = 1 // @empty
		return binaryAttr{data: emptyValue}
	}
	return binaryAttr{dataType: typeHex, data: cmp.Or(p.GetHexadecimal(), p.GetArgb8(), p.GetRgb8(), p.GetArgb4(),
		p.GetRgb4(), p.GetDimension(), p.GetFraction())}
}

// parseProtobufTable parses a resources.pb.
func parseProtobufTable(data []byte) (resourceTable, error) {
	var table aaptpb.Table
	if err := unmarshalProtobuf(data, &table); err != nil {
		return nil, err
	}
	return func(visit func(tableValue)) error {
		for _, p := range table.Packages {
			for _, t := range p.Types {
				for _, entry := range t.Entries {
					id := p.Id.GetId()<<24 | t.Id.GetId()<<16 | entry.Id.GetId()
					for _, v := range entry.Values {
						visit(tableValue{id, t.Name, entry.Name, v.Configuration, v.Value.GetCompound() != nil,
							listProtobufItems(v.Value)})
					}
				}
			}
		}
		return nil
	}, nil
}

// listProtobufItems returns the items of value. The id of each is its key within a compound value.
func listProtobufItems(value *aaptpb.Value) (items []binaryAttr) {
	add := func(key uint32, item binaryAttr) {
		item.id = key
		items = append(items, item)
	}
	compound := value.GetCompound()
	if compound == nil {
		return []binaryAttr{convertItem(value.GetItem())}
	}
	add(0, binaryAttr{dataType: typeReference, data: compound.Style.GetParent().GetId()})
	add(0, binaryAttr{dataType: typeHex, data: compound.Attribute.GetFormat()})
	for _, symbol := range compound.Attribute.GetSymbols() {
		add(symbol.Name.GetId(), binaryAttr{dataType: typeHex, data: symbol.Value})
	}
	for _, entry := range compound.Style.GetEntries() {
		add(entry.Key.GetId(), convertItem(entry.Item))
	}
	for i, element := range compound.Array.GetElements() {
		add(uint32(i), convertItem(element.Item))
	}
	for _, entry := range compound.Plural.GetEntries() {
		add(entry.Arity, convertItem(entry.Item))
	}
	return items
}
