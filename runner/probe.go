package runner

import (
	"sync"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
)

// probeCode is the probe as it goes into an app, in two forms. It is shared, and must not be changed.
type probeCode struct {
	classes dex.Classes
	file    *dex.File
}

type probeKey struct {
	suiteVersion int
	application  string
}

// probeLoaders has the function that builds each probeCode once, by probeKey.
var probeLoaders sync.Map

// loadProbe returns the probe of c, whose Application extends that of scheme if it has one.
func loadProbe(c *fixtures.Case, scheme schemes.Description) (probeCode, error) {
	load, _ := probeLoaders.LoadOrStore(probeKey{c.SuiteVersion(), scheme.Application},
		sync.OnceValues(func() (probeCode, error) { return buildProbe(c.ProbeDex(), scheme.Application) }))
	return load.(func() (probeCode, error))()
}

func buildProbe(data []byte, superclass string) (probe probeCode, err error) {
	if probe.classes, err = dex.Read(data); err != nil {
		return probe, err
	}
	if superclass != "" {
		replaceSuperclass(probe.classes.FindClass(dex.ToDescriptor(fixtures.ProbeApplication)), dex.ToDescriptor(superclass))
		if data, err = dex.Write(probe.classes); err != nil {
			return probe, err
		}
	}
	probe.file, err = dex.Parse(data)
	return probe, err
}

func replaceSuperclass(class *dex.Class, superclass string) {
	previous := class.Super
	class.Super = superclass
	class.Rewrite(dex.Rewriter{Method: func(method dex.MethodRef) dex.MethodRef {
		if method.Class == previous {
			method.Class = superclass
		}
		return method
	}})
}
