package dex

import "fmt"

// The limits on a file. Items can be shared, so without limits a small file could expand to a very large model.
const (
	// MaxSize is the maximum file size. A file that uses all 65,536 method ids has about 10 MB.
	MaxSize = 128 << 20

	maxName         = 8 << 10 // bytes of a descriptor, or of a member's name
	maxNesting      = 64      // of arrays and annotations
	maxExpansion    = 4       // items for each byte of the file; real files stay below one
	maxValues       = 1 << 20 // of one annotation or one list of constants, with those nested in it
	maxCodeUnits    = 1 << 20 // code units of a method; a class file allows 65,535 bytes
	maxCatchClauses = 64      // catch clauses, summed over the try ranges, for each code unit of a method

	// bytesPerItem is how many bytes of a string count as one item, each time that it is used.
	bytesPerItem = 64
)

var errExpansionLimit = fmt.Errorf("shared items unfold to more than %d times the file's size", maxExpansion)

// Budget limits the number of items that are read from a file.
type Budget struct{ remaining int64 }

// NewBudget returns a budget for reading each class of the file once.
func (f *File) NewBudget() *Budget { return &Budget{maxExpansion*int64(len(f.data)) + 1<<16} }

// ConsumeItems subtracts items from the budget, and returns an error if the budget is exceeded.
func (b *Budget) ConsumeItems(items int) error {
	b.remaining -= int64(items)
	if b.remaining < 0 {
		return errExpansionLimit
	}
	return nil
}

// getRefWeight returns the cost of hashing, comparing or copying ref, in items.
func getRefWeight(ref Ref) int {
	switch r := ref.(type) {
	case StringRef:
		return len(r) / bytesPerItem
	case *CallSite:
		return r.weight
	}
	return 0
}

// checkSizes applies the limits to the id tables, whose indexes are known to be in range.
func (f *File) checkSizes(longestString int) error {
	for kind := IndexType; longestString > maxName && kind <= IndexMethod; kind++ {
		for i := uint32(0); kind != IndexProto && f.HasIndex(kind, i); i++ {
			if f.getStringSize(f.getIDItem(kind, i)[idSizes[kind]-4:]) > maxName {
				return fmt.Errorf("the name of %v %d is longer than the limit of %d bytes", kind, i, maxName)
			}
		}
	}
	budget := f.NewBudget()
	for i := range f.ids[IndexProto].Count {
		returnType, params := f.readProtoID(i)
		size := f.getStringSize(f.getIDItem(IndexType, returnType))
		for j := range params.Len() {
			size += f.getStringSize(f.getIDItem(IndexType, params.At(j)))
		}
		if err := budget.ConsumeItems(size / 4); err != nil {
			return err
		}
	}
	for i := range f.NumClasses() {
		interfaces, _ := f.ReadInterfaces(f.ClassDef(i)) // an invalid list is reported when its class is loaded
		if err := budget.ConsumeItems(4 * interfaces.Len()); err != nil {
			return err
		}
	}
	return nil
}

// getStringSize returns the encoded size of the string whose index is at the start of field.
func (f *File) getStringSize(field []byte) int {
	text, _ := f.readStringData(le.Uint32(field))
	return len(text)
}
