// Package acme is a vendor's scheme, written against the public API alone.
package acme

import (
	"archive/zip"
	"bytes"
	"context"
	_ "embed"
	"errors"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/schemes"
)

//go:embed shim.dex
var shim []byte

// Scheme prepends all classes of the fixed app.
type Scheme struct{}

func (Scheme) Describe() schemes.Description {
	return schemes.Description{
		ID:     "acme",
		Shim:   "com.example.ExampleShim",
		Claims: schemes.Claims{API: []apilevel.Range{{Min: 19}}, Changes: fixtures.CodeChanges()},
	}
}

func (Scheme) Prepare(_ context.Context, base schemes.Build) ([]byte, error) {
	base, err := base.WithLibrary(shim)
	if err != nil {
		return nil, err
	}
	return base.APK()
}

func (Scheme) Patch(_ context.Context, fix schemes.Fix) (schemes.Patch, error) {
	dexFiles, err := fix.Fixed.AppDex()
	if err != nil || len(dexFiles) > 1 {
		return schemes.Patch{Unsupported: "multidex"}, err
	}
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	entry, _ := archive.Create("classes.dex")
	_, err = entry.Write(dexFiles[0])
	err = errors.Join(err, archive.Close())
	return schemes.Patch{Extension: ".jar", Data: jar.Bytes()}, err
}
