package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/loader"
)

// Technique defines a reference scheme by a few functions. It implements schemes.Scheme.
type Technique struct {
	ID, Summary string
	Claims      schemes.Claims
	// Shim is a class of package loader, and Library lists any that only edited code or a patch uses.
	Shim    string
	Library []string
	// Edit, if set, changes the base before it is packed.
	Edit func(*App) error
	// Accept, if set, declines the fixes that the technique has no way to deliver.
	Accept func(Fix) error
	// Pack makes the patch. It may decline as well.
	Pack func(Fix) (schemes.Patch, error)
}

// NewClaims claims every API level, every change to code, and others.
func NewClaims(others ...fixtures.Change) schemes.Claims {
	return schemes.Claims{
		API:     []apilevel.Range{{Min: apilevel.KitKat}},
		Changes: slices.Concat(fixtures.CodeChanges(), []fixtures.Change{fixtures.EarlyCode}, others),
	}
}

// unsupportedError is a scheme's reason for declining a fix.
type unsupportedError string

func (d unsupportedError) Error() string { return string(d) }

// NewUnsupportedError returns an error that Technique.Patch converts to schemes.Patch.Unsupported.
func NewUnsupportedError(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf(format, args...))
}

// Describe implements schemes.Scheme.
func (t *Technique) Describe() schemes.Description {
	return schemes.Description{ID: t.ID, Summary: t.Summary, Claims: t.Claims, Shim: loader.Package + t.Shim}
}

// IsTargetIndependent implements schemes.TargetIndependentScheme.
func (*Technique) IsTargetIndependent() bool { return true }

// Prepare implements schemes.Scheme.
func (t *Technique) Prepare(_ context.Context, base schemes.Build) ([]byte, error) {
	a, err := loadApp(base, func(string) bool { return true })
	if err == nil && t.Edit != nil {
		err = t.Edit(a)
	}
	if err == nil {
		a.Dex[0], err = loader.AddClasses(a.Dex[0], base, append([]string{t.Shim}, t.Library...)...)
	}
	if err != nil {
		return nil, err
	}
	a.Build.Dex = make([][]byte, len(a.Dex))
	for i, classes := range a.Dex {
		if a.Build.Dex[i], err = dex.Write(classes); err != nil {
			return nil, err
		}
	}
	return a.Build.APK()
}

// Patch implements schemes.Scheme.
func (t *Technique) Patch(_ context.Context, fix schemes.Fix) (patch schemes.Patch, err error) {
	opened, err := loadFix(fix)
	if err == nil && t.Accept != nil {
		err = t.Accept(opened)
	}
	if err == nil {
		patch, err = t.Pack(opened)
	}
	if reason, ok := errors.AsType[unsupportedError](err); ok {
		return schemes.Patch{Unsupported: string(reason)}, nil
	}
	return patch, err
}
