// Package prepend is the basic class-loader patch: the changed classes go first in dexElements.
// It guards against no hazard and declines nothing, which also makes it the harness's canary.
package prepend

import (
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/pack"
)

// New returns the reference scheme "prepend".
func New() schemes.Scheme {
	return &app.Technique{
		ID:      "prepend",
		Summary: "Puts the changed classes first in the class loader's dexElements.",
		Claims:  schemes.Claims{API: []apilevel.Range{{Min: apilevel.KitKat}}, Changes: fixtures.CodeChanges()},
		Shim:    "PrependShim",
		Pack:    func(fix app.Fix) (schemes.Patch, error) { return pack.BuildJar(fix.ListChangedClasses()) },
	}
}
