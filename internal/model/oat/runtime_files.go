package oat

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/patchproof/patchproof/internal/model/link"
)

// This file has the files that the runtime itself writes: the vdex of a background verification, and the app image of
// RuntimeImage::WriteImageToDisk. Both start with the checksums of the dex files that they are valid for.

func appendChecksums(data []byte, o *OpenFile) []byte {
	for _, d := range o.Dex {
		data = le.AppendUint32(data, d.Checksum)
	}
	return data
}

func getVerifiedVdexPath(r *Request, o *OpenFile) string {
	dir, name := path.Split(replaceExtension(o.Dex[0].Location, ".vdex"))
	return path.Join(dir, "oat", r.ISA, name)
}

func hasVerifiedVdex(r *Request, o *OpenFile) bool {
	data, err := r.Files.ReadFile(getVerifiedVdexPath(r, o))
	return err == nil && bytes.Equal(data, appendChecksums([]byte(vdexMagic), o))
}

// WriteVerifiedVdex records that the classes of o have been verified in the background.
func WriteVerifiedVdex(r *Request, o *OpenFile) error {
	return writeWithDirectory(r, getVerifiedVdexPath(r, o), appendChecksums([]byte(vdexMagic), o))
}

func writeWithDirectory(r *Request, name string, data []byte) error {
	if err := r.Files.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return r.Files.WriteFile(name, data, 0o644)
}

func getRuntimeImagePath(r *Request, o *OpenFile) string {
	return path.Join(r.DataDir, "cache/oat_primary", r.ISA, path.Base(replaceExtension(o.Dex[0].Location, ".art")))
}

func encodeRuntimeImageHeader(o *OpenFile) []byte {
	return fmt.Appendf(appendChecksums([]byte(imageMagic), o), "%s\x00", o.Context)
}

// WriteRuntimeImage writes an app image of o with the classes named by descriptors.
func WriteRuntimeImage(r *Request, o *OpenFile, descriptors []string) error {
	image := fmt.Appendf(encodeRuntimeImageHeader(o), "%s\x00", strings.Join(descriptors, "\n"))
	return writeWithDirectory(r, getRuntimeImagePath(r, o), image)
}

// readRuntimeImage returns the classes of the runtime's image of o, as compilation links them. It returns nil if there
// is no valid image for the dex files and the class loader context of o.
func readRuntimeImage(r *Request, o *OpenFile, compilation *link.Compilation) (classes []*link.Class) {
	data, err := r.Files.ReadFile(getRuntimeImagePath(r, o))
	if err != nil {
		return nil
	}
	data, isValid := bytes.CutPrefix(data, encodeRuntimeImageHeader(o))
	data, isComplete := bytes.CutSuffix(data, []byte{0})
	if !isValid || !isComplete {
		return nil
	}
	return compilation.SelectImageClasses(strings.Fields(string(data)))
}
