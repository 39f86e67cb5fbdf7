// Package policy says when a patch is compiled. It is an option of the reference schemes that
// leave compiling to a class loader.
package policy

import (
	"context"
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/loader"
)

// Policy is when a patch is compiled.
type Policy string

// The policies.
const (
	Blocking       Policy = "blocking"
	Background     Policy = "background"
	InterpretFirst Policy = "interpret-first"
	None           Policy = "none"
	PlainLoader    Policy = "plain-loader"
)

// policyInfo is a policy's Java class, and the sentence that it adds to the scheme's summary.
type policyInfo struct{ class, summary string }

var policyInfos = map[Policy]policyInfo{
	Background:     {"BackgroundPolicy", "The patch is compiled on a worker thread, and not loaded before."},
	InterpretFirst: {"InterpretFirstPolicy", "On API 21 to 25 start-up waits only for an interpret-only compile."},
	None:           {"NonePolicy", "ART is given no directory for compiled code."},
	PlainLoader:    {"PlainLoaderPolicy", "From API 31 ART verifies the patch in the loader that opened it."},
}

// All lists the policies, the default first.
func All() []Policy { return []Policy{Blocking, Background, InterpretFirst, None, PlainLoader} }

// With returns the scheme under a policy, with the id "ID+POLICY". Blocking leaves it as it is.
func With(scheme schemes.Scheme, policy Policy) (schemes.Scheme, error) {
	if _, known := policyInfos[policy]; !known && policy != Blocking {
		return nil, fmt.Errorf("there is no compile policy %q: choose from %v", policy, All())
	}
	description := scheme.Describe()
	if !loader.IsSubclass(strings.TrimPrefix(description.Shim, loader.Package), "ColdShim") {
		return nil, fmt.Errorf("scheme %s takes no compile policy", description.ID)
	}
	if policy == Blocking {
		return scheme, nil
	}
	return policyScheme{scheme, policy}, nil
}

type policyScheme struct {
	scheme schemes.Scheme
	policy Policy
}

func (w policyScheme) Describe() schemes.Description {
	description := w.scheme.Describe()
	description.ID += "+" + string(w.policy)
	description.Summary += " " + policyInfos[w.policy].summary
	return description
}

func (w policyScheme) Prepare(ctx context.Context, base schemes.Build) ([]byte, error) {
	base, err := w.addPolicyClass(base)
	if err != nil {
		return nil, err
	}
	return w.scheme.Prepare(ctx, base)
}

func (w policyScheme) Patch(ctx context.Context, fix schemes.Fix) (patch schemes.Patch, err error) {
	if fix.Base, err = w.addPolicyClass(fix.Base); err != nil {
		return patch, err
	}
	return w.scheme.Patch(ctx, fix)
}

// addPolicyClass adds the class that the loader's Policy.getSelected looks for.
func (w policyScheme) addPolicyClass(base schemes.Build) (schemes.Build, error) {
	name := policyInfos[w.policy].class
	chosen := dex.NewClass(loader.FormatDescriptor("ChosenPolicy"), loader.FormatDescriptor(name))
	chosen.AddConstructor()
	classes, err := loader.AddClasses(dex.Classes{chosen}, base, name)
	if err != nil {
		return base, err
	}
	library, err := dex.Write(classes)
	if err != nil {
		return base, err
	}
	return base.WithLibrary(library)
}
