package javac

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

// findDesugaredFeature describes the first language feature in inputs that API 19 cannot run, or returns "". inputs
// are jars and directories of class files.
func findDesugaredFeature(inputs []string) (string, error) {
	for _, input := range inputs {
		feature, err := scanInput(input)
		if err != nil {
			return "", fmt.Errorf("%s: %w", input, err)
		}
		if feature != "" {
			return feature, nil
		}
	}
	return "", nil
}

func scanInput(input string) (feature string, err error) {
	files := os.DirFS(input)
	if strings.HasSuffix(input, ".jar") {
		jar, err := zip.OpenReader(input)
		if err != nil {
			return "", err
		}
		defer jar.Close()
		files = jar
	}
	err = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		isIgnored := strings.HasPrefix(name, "META-INF/") || name == "module-info.class"
		if err != nil || path.Ext(name) != ".class" || isIgnored {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		if found := scanClass(data); found != "" {
			feature = found + " in " + strings.ReplaceAll(strings.TrimSuffix(name, ".class"), "/", ".")
			return fs.SkipAll
		}
		return nil
	})
	return feature, err
}

// Constants of the class file format (JVMS chapter 4).
const (
	java8Version = 52

	tagUTF8          = 1
	tagLong          = 5
	tagDouble        = 6
	tagInvokeDynamic = 18

	accInterface = 0x200
	accAbstract  = 0x400
)

// constantSizes maps the tag of each fixed-size constant to the size of its value.
var constantSizes = map[int]int{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2}

// classReader reads a class file. Past the end it returns zeros, and leaves the error to the dexer.
type classReader struct{ data []byte }

func (r *classReader) readBytes(count int) []byte {
	count = min(max(count, 0), len(r.data))
	value := r.data[:count]
	r.data = r.data[count:]
	return value
}

// readUint reads a big-endian number of size bytes, at most 4.
func (r *classReader) readUint(size int) int {
	var padded [4]byte
	copy(padded[4-size:], r.readBytes(size))
	return int(binary.BigEndian.Uint32(padded[:]))
}

// readMember reads a field_info or method_info.
func (r *classReader) readMember() (flags, nameIndex int) {
	flags, nameIndex = r.readUint(2), r.readUint(2)
	r.readBytes(2) // descriptor_index
	for range r.readUint(2) {
		r.readBytes(2) // attribute_name_index
		r.readBytes(r.readUint(4))
	}
	return flags, nameIndex
}

// scanClass describes a feature of the class file in data that needs desugaring, or returns "".
func scanClass(data []byte) string {
	r := classReader{data}
	r.readBytes(6) // magic and minor_version
	if version := r.readUint(2); version > java8Version {
		return fmt.Sprint("class file version ", version)
	}
	initializerIndex := 0
	for index, count := 1, r.readUint(2); index < count; index++ {
		switch tag := r.readUint(1); tag {
		case tagInvokeDynamic:
			return "a lambda or method reference"
		case tagUTF8:
			if string(r.readBytes(r.readUint(2))) == "<clinit>" {
				initializerIndex = index
			}
		case tagLong, tagDouble: // these take two indexes
			index++
			fallthrough
		default:
			r.readBytes(constantSizes[tag])
		}
	}
	if r.readUint(2)&accInterface == 0 {
		return ""
	}
	r.readBytes(4) // this_class and super_class
	r.readBytes(2 * r.readUint(2))
	for range r.readUint(2) {
		r.readMember()
	}
	for range r.readUint(2) {
		if flags, nameIndex := r.readMember(); flags&accAbstract == 0 && nameIndex != initializerIndex {
			return "a default or static interface method"
		}
	}
	return ""
}
