package apk

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	binaryTableName   = "resources.arsc"
	protobufTableName = "resources.pb"

	maxTableSize   = 64 << 20
	maxTableText   = 4 * maxTableSize
	maxResources   = 1 << 20
	maxResourceKey = 1 << 10 // the size of a type's name and an entry's name together
)

// Resources are the resources of an app, from the tables of all its splits or modules.
type Resources struct {
	archive    *Archive
	tables     []resourceTable
	isProtobuf bool
	names      map[uint32]string
	ids        map[string]uint32
	xmlDigests map[string]uint64 // by the file's name
}

// ListTableNames lists the entries that are resource tables.
func (a *Archive) ListTableNames() []string {
	return append(slices.DeleteFunc([]string{binaryTableName, protobufTableName},
		func(name string) bool { return !a.HasEntry(name) }), a.splitTableNames...)
}

func newResources(a *Archive) *Resources {
	return &Resources{archive: a, names: map[uint32]string{}, ids: map[string]uint32{}, xmlDigests: map[string]uint64{}}
}

// ReadResources reads the names and ids of the resources. An archive without a table has none.
func (a *Archive) ReadResources() (*Resources, error) {
	r := newResources(a)
	totalSize := 0
	for _, name := range a.ListTableNames() {
		totalSize += a.GetEntrySize(name)
		if totalSize > maxTableSize {
			return nil, fmt.Errorf("%s: the resource tables exceed the limit of %d bytes", name, maxTableSize)
		}
		data, err := a.ReadEntry(name)
		if err != nil {
			return nil, err
		}
		r.isProtobuf = path.Base(name) == protobufTableName
		if err := r.addTable(data); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return r, nil
}

func (r *Resources) addTable(data []byte) error {
	parse := parseBinaryTable
	if r.isProtobuf {
		parse = parseProtobufTable
	}
	table, err := parse(data)
	if err != nil {
		return err
	}
	r.tables = append(r.tables, table)
	var limitErr error
	err = table(func(v tableValue) {
		switch {
		case r.names[v.id] != "", v.typeName == "styleable", limitErr != nil: // no APK's table has a styleable
		case len(r.names) == maxResources, len(v.typeName)+len(v.name) > maxResourceKey:
			limitErr = fmt.Errorf("more than %d resources, or a name of more than %d bytes", maxResources, maxResourceKey)
		default:
			name := v.typeName + "/" + v.name
			if _, isDuplicate := r.ids[name]; isDuplicate { // aapt2 can collapse all names into one
				name = fmt.Sprintf("%s#%#x", name, v.id)
			}
			r.names[v.id], r.ids[name] = name, v.id
		}
	})
	return cmp.Or(err, limitErr)
}

// GetName returns the name of the resource id, as "string/pay", or "" if there is none.
func (r *Resources) GetName(id uint32) string { return r.names[id] }

// ListIDs lists the resource ids in ascending order.
func (r *Resources) ListIDs() []uint32 { return slices.Sorted(maps.Keys(r.names)) }

// ParseReference returns the resource id in value, an attribute's value, if that is a reference.
func ParseReference(value string) (id uint32, ok bool) {
	if !strings.HasPrefix(value, "@0x") && !strings.HasPrefix(value, "?0x") {
		return 0, false
	}
	_, id, ok = parseInt(value[1:])
	return id, ok
}

// NameReference returns value, an attribute's value, with the resource's name for the id in a reference.
func (r *Resources) NameReference(value string) string {
	if id, ok := ParseReference(value); ok && r.names[id] != "" {
		return value[:1] + r.names[id]
	}
	return value
}

// ResourceChanges are the sorted names of the resources that differ between two builds.
type ResourceChanges struct {
	Changed, Added []string
	// IsPartial is true if one build is a bundle and the other is not. Styles, arrays and plurals are then not compared.
	IsPartial bool
}

// CompareResources compares the resources of fixed with those of base by name. A resource is unchanged if only its
// id, the ids that it references or the name of its file differ.
func CompareResources(base, fixed *Resources) (ResourceChanges, error) {
	changes := ResourceChanges{IsPartial: len(base.tables)*len(fixed.tables) > 0 && base.isProtobuf != fixed.isProtobuf}
	for name := range fixed.ids {
		if _, ok := base.ids[name]; ok {
			changes.Changed = append(changes.Changed, name)
		} else {
			changes.Added = append(changes.Added, name)
		}
	}
	// A device has only the splits for its own configuration.
	allowsSubset := base.archive.Layout == SplitLayout || fixed.archive.Layout == SplitLayout
	// The first pass compares files by CRC, so that the second decodes only the XML files that differ.
	for _, decodesXML := range []bool{false, true} {
		before, baseErr := base.computeDigests(changes.Changed, changes.IsPartial, decodesXML)
		after, fixedErr := fixed.computeDigests(changes.Changed, changes.IsPartial, decodesXML)
		if err := cmp.Or(baseErr, fixedErr); err != nil {
			return changes, err
		}
		changes.Changed = slices.DeleteFunc(changes.Changed, func(name string) bool {
			a, b := before[base.ids[name]], after[fixed.ids[name]]
			return slices.Equal(a, b) || allowsSubset && (isSubset(a, b) || isSubset(b, a))
		})
	}
	slices.Sort(changes.Changed)
	slices.Sort(changes.Added)
	return changes, nil
}

// isSubset reports whether every element of part is in sorted.
func isSubset(part, sorted []uint64) bool {
	return !slices.ContainsFunc(part, func(digest uint64) bool {
		_, found := slices.BinarySearch(sorted, digest)
		return !found
	})
}

var digestSeed = maphash.MakeSeed()

// computeDigests returns, by id, the sorted digests of the values of the resources in names. If isPartial, they omit
// what the two table formats encode differently.
func (r *Resources) computeDigests(names []string, isPartial, decodesXML bool) (map[uint32][]uint64, error) {
	digests := make(map[uint32][]uint64, len(names))
	for _, name := range names {
		digests[r.ids[name]] = nil
	}
	for i := 0; i < len(r.tables) && len(names) > 0; i++ {
		err := r.tables[i](func(v tableValue) {
			list, isRequested := digests[v.id]
			if !isRequested || v.typeName == "id" || isPartial && v.isCompound {
				return
			}
			var digest uint64
			if !isPartial {
				digest = maphash.Bytes(digestSeed, v.configuration)
			}
			for _, item := range v.items { // a sum, because the order of a style's items depends on their ids
				digest += maphash.Comparable(digestSeed, [2]uint64{r.digestID(item.id), r.digestItem(item, decodesXML)})
			}
			digests[v.id] = append(list, maphash.Comparable(digestSeed, digest))
		})
		if err != nil {
			return nil, err
		}
	}
	for id, list := range digests {
		slices.Sort(list)
		digests[id] = slices.Compact(list)
	}
	return digests, nil
}

func (r *Resources) digestID(id uint32) uint64 {
	if name := r.names[id]; name != "" {
		return maphash.String(digestSeed, name)
	}
	return uint64(id)
}

func (r *Resources) digestItem(item binaryAttr, decodesXML bool) uint64 {
	switch {
	case item.dataType != typeString:
		return maphash.String(digestSeed, r.NameReference(item.formatValue()))
	case !strings.Contains(item.text, "/") || !r.archive.HasEntry(item.text):
		return maphash.String(digestSeed, item.text)
	case !decodesXML || path.Ext(item.text) != ".xml":
		return uint64(r.archive.GetEntryCRC(item.text))
	}
	if _, ok := r.xmlDigests[item.text]; !ok {
		r.xmlDigests[item.text] = uint64(r.archive.GetEntryCRC(item.text)) // of a raw resource, which is not compiled
		if root, err := r.archive.ReadXML(item.text); err == nil {
			r.xmlDigests[item.text] = maphash.String(digestSeed, r.FormatElement(root))
		}
	}
	return r.xmlDigests[item.text]
}

// FormatElement returns e as XML-like text that depends neither on resource ids nor on the order of attributes.
func (r *Resources) FormatElement(e *Element) string {
	parts := make([]string, len(e.Attrs))
	for i, attr := range e.Attrs {
		parts[i] = fmt.Sprintf(" %s=%q", attr.Name, r.NameReference(attr.Value))
	}
	slices.Sort(parts)
	parts = append(parts, ">", e.Text)
	for _, child := range e.Children {
		parts = append(parts, r.FormatElement(child))
	}
	return "<" + e.Name + strings.Join(parts, "") + "</" + e.Name + ">"
}
