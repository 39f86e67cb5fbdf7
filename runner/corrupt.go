package runner

import (
	"archive/zip"
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
)

// corruptPatch changes one byte of patch. In a zip that is a byte of the largest entry other than the
// signature, and the zip stays well-formed, so that only a check of the content can detect it.
func corruptPatch(patch []byte) ([]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(patch), int64(len(patch)))
	if err != nil {
		return flipMiddleByte(patch), nil
	}
	var largest *zip.File
	for _, file := range archive.File {
		isLarger := largest == nil || file.UncompressedSize64 > largest.UncompressedSize64
		if isLarger && !strings.HasPrefix(file.Name, "META-INF/") {
			largest = file
		}
	}
	if largest == nil {
		return flipMiddleByte(patch), nil
	}
	return rewriteZip(archive, func(out *zip.Writer, file *zip.File) error {
		if file == largest {
			return copyCorruptedEntry(out, file)
		}
		return out.Copy(file)
	})
}

// signatureFilePattern matches the signature files of a JAR, and the usual names of a scheme's own signature entry.
var signatureFilePattern = regexp.MustCompile(`(?i)\.(SF|RSA|DSA|EC|sig|asc)$|(signature|(\b|_)sign(\b|_))[^/]*$`)

// removeSignature returns patch without its signature files, or unchanged if it has none.
func removeSignature(patch []byte) ([]byte, error) {
	isSignature := func(file *zip.File) bool { return signatureFilePattern.MatchString(file.Name) }
	archive, err := zip.NewReader(bytes.NewReader(patch), int64(len(patch)))
	if err != nil || !slices.ContainsFunc(archive.File, isSignature) {
		return patch, nil
	}
	archive.File = slices.DeleteFunc(archive.File, isSignature)
	return rewriteZip(archive, (*zip.Writer).Copy)
}

// rewriteZip returns the zip that writeEntry makes from the entries of archive.
func rewriteZip(archive *zip.Reader, writeEntry func(*zip.Writer, *zip.File) error) ([]byte, error) {
	var data bytes.Buffer
	out := zip.NewWriter(&data)
	for _, file := range archive.File {
		if err := writeEntry(out, file); err != nil {
			return nil, err
		}
	}
	err := out.Close()
	return data.Bytes(), err
}

func copyCorruptedEntry(out *zip.Writer, file *zip.File) error {
	in, err := file.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	content, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	entry, err := out.CreateHeader(&zip.FileHeader{Name: file.Name, Method: zip.Deflate})
	if err == nil {
		_, err = entry.Write(flipMiddleByte(content))
	}
	return err
}

func flipMiddleByte(data []byte) []byte {
	data = slices.Clone(data)
	if len(data) > 0 {
		data[len(data)/2] ^= 0x55
	}
	return data
}
