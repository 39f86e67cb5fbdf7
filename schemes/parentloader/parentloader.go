// Package parentloader is a reference implementation of the Sigma technique: a bsdiff of each whole dex, merged on
// the device, in a loader that becomes the parent of the app's.
package parentloader

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"io"

	"github.com/gabstv/go-bsdiff/pkg/bsdiff"

	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/pack"
)

// New returns the reference scheme "parent-loader".
func New() schemes.Scheme {
	return &app.Technique{
		ID:      "parent-loader",
		Summary: "Rebuilds each whole dex from a bsdiff, in memory, and loads them as the parent of the app's loader.",
		Claims:  app.NewClaims(),
		Shim:    "ParentShim",
		Accept:  app.Fix.RequirePatchableCode,
		Pack:    buildPatch,
	}
}

func buildPatch(fix app.Fix) (schemes.Patch, error) {
	z, err := pack.BuildDiffs(fix, addDiff)
	if err != nil {
		return schemes.Patch{}, err
	}
	return z.BuildPatch()
}

// addDiff adds the three blocks of a BSDIFF40 file. Android has no bzip2, so the zip compresses them instead.
func addDiff(z pack.Zip, file app.DexPair) error {
	diff, err := bsdiff.Bytes(file.Old, file.New)
	if err != nil {
		return err
	}
	const headerSize = 32
	control := headerSize + binary.LittleEndian.Uint64(diff[8:])
	difference := control + binary.LittleEndian.Uint64(diff[16:])
	for name, block := range map[string][]byte{
		"control": diff[headerSize:control], "difference": diff[control:difference], "extra": diff[difference:],
	} {
		if z[file.Name+"/"+name], err = io.ReadAll(bzip2.NewReader(bytes.NewReader(block))); err != nil {
			return err
		}
	}
	return nil
}
