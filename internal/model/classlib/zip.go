package classlib

import (
	"archive/zip"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"time"

	"github.com/patchproof/patchproof/internal/model/vm"
)

const zipException = "java.util.zip.ZipException"

// zipArchive is an open ZipFile.
type zipArchive struct {
	data   *[]byte // the file content, behind a pointer so that it is not counted as heap
	reader *zip.Reader
	byName map[string]int
}

// zipWriter is a ZipOutputStream, with the bytes that Java has not read yet.
type zipWriter struct {
	*zip.Writer
	entry   io.Writer
	pending bytes.Buffer
}

var zipNatives = classTable{
	"java.util.zip.CRC32": {"extend": func(t *vm.Thread, a []vm.Value) vm.Value {
		return vm.Int(int32(crc32.Update(uint32(a[0].Int()), crc32.IEEETable, sliceBytes(t, a[1:]))))
	}},
	"java.util.zip.Adler32": {"extend": func(t *vm.Thread, a []vm.Value) vm.Value {
		const modulus = 65521 // hash/adler32 cannot resume from a sum.
		low, high := uint32(uint16(a[0].Int())), uint32(a[0].Int())>>16
		for _, b := range sliceBytes(t, a[1:]) {
			low = (low + uint32(b)) % modulus
			high = (high + low) % modulus
		}
		return vm.Int(int32(high<<16 | low))
	}},
	"java.util.zip.ZipFile": {
		"open": openArchive,
		"indexOf": func(_ *vm.Thread, a []vm.Value) vm.Value {
			return toInt(vm.GetData[*zipArchive](a[0].Ref).byName[a[1].Ref.GetText()] - 1)
		},
		"entry": newZipEntry,
		"storedBytes": func(t *vm.Thread, a []vm.Value) vm.Value {
			z := vm.GetData[*zipArchive](a[0].Ref)
			file := z.reader.File[a[1].Int()]
			start, err := file.DataOffset()
			if err != nil || start > int64(len(*z.data)) {
				throwException(t, zipException, "Local File Header signature not found")
			}
			rest := (*z.data)[start:]
			return vm.Ref(t.NewBytes(bytes.Clone(rest[:min(file.CompressedSize64, uint64(len(rest)))])))
		},
	},
	"java.util.zip.ZipOutputStream": {
		"begin": beginEntry,
		"add": func(t *vm.Thread, a []vm.Value) vm.Value {
			w := vm.GetData[*zipWriter](a[0].Ref)
			_, err := w.entry.Write(sliceBytes(t, a[1:]))
			return w.drainOutput(t, err)
		},
		"end": func(t *vm.Thread, a []vm.Value) vm.Value {
			w := getZipWriter(a[0].Ref)
			return w.drainOutput(t, w.Close())
		},
	},
}

// openArchive returns the number of entries.
func openArchive(t *vm.Thread, a []vm.Value) vm.Value {
	data, err := getFileSystem(t).ReadFile(resolvePath(t, a[1]))
	if err != nil {
		throwException(t, "java.io.FileNotFoundException", "%s: open failed: %s", a[1].Ref.GetText(), formatErrno(err))
	}
	z := &zipArchive{data: &data, byName: map[string]int{}}
	z.reader, err = zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		throwException(t, zipException, "Not a zip archive: %v", err)
	}
	for i, file := range z.reader.File {
		if z.byName[file.Name] != 0 {
			throwException(t, zipException, "Duplicate entry name: %s", file.Name)
		}
		z.byName[file.Name] = i + 1
	}
	t.ConsumeSteps(len(z.byName))
	a[0].Ref.Data = z
	return toInt(len(z.byName))
}

func newZipEntry(t *vm.Thread, a []vm.Value) vm.Value {
	file := vm.GetData[*zipArchive](a[0].Ref).reader.File[a[1].Int()]
	entry := t.Construct("Ljava/util/zip/ZipEntry;", "("+stringType+")V", newString(t, file.Name))
	entry.SetField("method", toInt(int(file.Method)))
	entry.SetField("crc", vm.Long(int64(file.CRC32)))
	entry.SetField("size", vm.Long(int64(file.UncompressedSize64)))
	entry.SetField("compressedSize", vm.Long(int64(file.CompressedSize64)))
	entry.SetField("time", vm.Long(file.Modified.UnixMilli()))
	if file.Comment != "" {
		entry.SetField("comment", newString(t, file.Comment))
	}
	if len(file.Extra) > 0 {
		entry.SetField("extra", vm.Ref(t.NewBytes(bytes.Clone(file.Extra))))
	}
	return vm.Ref(entry)
}

func getZipWriter(o *vm.Object) *zipWriter {
	w, ok := o.Data.(*zipWriter)
	if !ok {
		w = &zipWriter{}
		w.Writer, o.Data = zip.NewWriter(&w.pending), w
	}
	return w
}

func (w *zipWriter) drainOutput(t *vm.Thread, err error) vm.Value {
	if err != nil {
		throwException(t, zipException, "%v", err)
	}
	return vm.Ref(t.NewBytes(bytes.Clone(w.pending.Next(w.pending.Len()))))
}

func beginEntry(t *vm.Thread, a []vm.Value) vm.Value {
	w, entry := getZipWriter(a[0].Ref), a[1].Ref
	header := &zip.FileHeader{Name: entry.GetField("name").Ref.GetText(), Method: uint16(entry.GetField("method").Int())}
	//nolint:staticcheck // Modified would add an extra field, which Java does not.
	header.SetModTime(time.UnixMilli(entry.GetField("time").Long()))
	create := w.CreateHeader
	if header.Method == zip.Store { // A reader of the stream needs the sizes ahead of the data.
		header.CRC32, header.UncompressedSize64 = uint32(entry.GetField("crc").Long()), uint64(entry.GetField("size").Long())
		header.CompressedSize64, create = header.UncompressedSize64, w.CreateRaw
	}
	var err error
	w.entry, err = create(header)
	return w.drainOutput(t, err)
}
