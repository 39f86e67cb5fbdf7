package dex

// SelectClasses returns a view of f that defines only the classes for which include returns true. The view shares the
// bytes and the id tables of f, so Bytes and Verify still cover the entire file.
func (f *File) SelectClasses(include func(descriptor string) bool) *File {
	view := &File{Version: f.Version, data: f.data, ids: f.ids, classes: f.classes, protos: f.protos, types: f.types,
		loaded: f.loaded, selected: []uint32{}}
	for i := range f.NumClasses() {
		if def := f.ClassDef(i); include(f.Type(def.Type)) {
			view.selected = append(view.selected, f.getClassPosition(i))
		}
	}
	return view
}

// IsView reports whether f is a result of SelectClasses. A file with only its classes would have other indexes.
func (f *File) IsView() bool { return f.selected != nil }

// getClassPosition returns the index in the class_defs table of definition i.
func (f *File) getClassPosition(i int) uint32 {
	if f.IsView() {
		return f.selected[i]
	}
	return uint32(i)
}
