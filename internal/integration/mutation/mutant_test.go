package mutation

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/dispatchtable"
	"github.com/patchproof/patchproof/schemes/mergeddex"
)

// technique is a set of the sound schemes.
type technique int

const (
	cold technique = 1 << iota
	hot
	both = cold | hot
)

var soundSchemes = map[technique]schemes.Scheme{cold: mergeddex.New(), hot: dispatchtable.New()}

// mutation is one flaw. Its zero value changes nothing.
type mutation struct {
	name, description, source string
	appliesTo                 technique
	// api is the API level that shows the flaw. Zero means KitKat.
	api         int
	needsRealVM bool
	// preventsBaseline is true if the flaw, by its nature, keeps even the baseline case from showing its fix.
	preventsBaseline bool

	// decorator is a class in testdata/decorators. Empty means Decorator.
	decorator string
	// intercepts is the static method of the sound scheme whose calls go to the decorator's intercept method.
	intercepts loaderMethod
	// editPatch runs in the control too.
	editPatch func(schemes.Fix, *schemes.Patch) error
	exits     bool
	// startTimeout replaces the runner's timeout, for a flaw that makes the app wait forever.
	startTimeout time.Duration

	// The remaining fields have no effect in the control.
	editBase   func(*schemes.Build) error
	editLoader loaderEdit
	editFix    func(*loadedFix)
	claimsHot  bool
}

// mutant is a sound scheme with a mutation. If isFlawed is false, it is the control of that mutant.
type mutant struct {
	mutation
	technique technique
	isFlawed  bool
}

func (m mutant) getID() string {
	return map[technique]string{cold: "cold/", hot: "hot/"}[m.technique] + m.name
}

func (m mutant) getAPI() int { return cmp.Or(m.api, apilevel.KitKat) }

func (m mutant) getDeviceSpec() string {
	if m.needsRealVM {
		return fmt.Sprintf("%s:%d", devices.Headless, m.getAPI())
	}
	return fmt.Sprintf("%s:%d", devices.Builtin, m.getAPI())
}

func (m mutant) newControl() mutant {
	m.isFlawed = false
	return m
}

// Describe claims the least that a certificate allows.
func (m mutant) Describe() schemes.Description {
	description := soundSchemes[m.technique].Describe()
	description.ID = fmt.Sprintf("%s.%s", description.ID, m.name)
	if !m.isFlawed {
		description.ID += ".control"
	}
	description.Claims = schemes.Claims{
		API:     []apilevel.Range{{Min: m.getAPI(), Max: m.getAPI()}},
		Changes: []fixtures.Change{fixtures.MethodBody},
		Hot:     m.technique == hot || m.claimsHot && m.isFlawed,
	}
	description.Shim, description.Exits, description.StartTimeout = m.getDecoratorName(), m.exits, m.startTimeout
	return description
}

func (m mutant) Prepare(ctx context.Context, base schemes.Build) ([]byte, error) {
	base, err := m.instrumentBuild(base)
	if err != nil {
		return nil, err
	}
	apk, err := soundSchemes[m.technique].Prepare(ctx, base)
	if err != nil {
		return nil, err
	}
	return m.mutateLoader(apk, base.Key)
}

func (m mutant) Patch(ctx context.Context, fix schemes.Fix) (patch schemes.Patch, err error) {
	if fix.Base, err = m.instrumentBuild(fix.Base); err != nil {
		return patch, err
	}
	if fix.Fixed, err = m.instrumentBuild(fix.Fixed); err != nil {
		return patch, err
	}
	if m.editFix != nil {
		loaded, err := loadFix(fix)
		if err != nil {
			return patch, err
		}
		if m.isFlawed {
			m.editFix(loaded)
		}
		if loaded.unsupported != "" {
			return schemes.Patch{Unsupported: loaded.unsupported}, nil
		}
		if fix.Fixed.Dex, err = writeDexFiles(loaded.fixed); err != nil {
			return patch, err
		}
	}
	patch, err = soundSchemes[m.technique].Patch(ctx, fix)
	if err == nil && patch.Unsupported == "" && m.editPatch != nil {
		err = m.editPatch(fix, &patch)
	}
	return patch, err
}

func (m mutant) instrumentBuild(build schemes.Build) (schemes.Build, error) {
	if m.isFlawed && m.editBase != nil {
		if err := m.editBase(&build); err != nil {
			return build, err
		}
	}
	return m.addDecorator(build)
}
