package mutation

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/schemes"
)

//go:generate go run ../../android/javac/gen --uses ../../../fixtures/probe testdata/decorators.dex testdata/decorators

//go:embed testdata/decorators.dex
var decoratorsDex []byte

func TestDecoratorsAreUpToDate(t *testing.T) {
	testutil.Check(t, javac.CheckUpToDate("testdata/decorators.dex"))
}

var loadDecorators = sync.OnceValue(func() dex.Classes {
	classes := testutil.Must(dex.Read(decoratorsDex))
	for _, class := range classes {
		class.Annotations = nil // they reference the enclosing class, and through it every other decorator
	}
	return classes
})

func (m mutant) getDecoratorName() string {
	return "patchproof.mutation." + strings.ReplaceAll(cmp.Or(m.decorator, "Decorator"), ".", "$")
}

// addDecorator returns build with the mutant's decorator, the classes that it references, and its Settings.
func (m mutant) addDecorator(build schemes.Build) (schemes.Build, error) {
	var classes dex.Classes
	for queue := []string{dex.ToDescriptor(m.getDecoratorName())}; len(queue) > 0; queue = queue[1:] {
		if class := loadDecorators().FindClass(queue[0]); class != nil && classes.FindClass(class.Name) == nil {
			class = class.Clone()
			classes = append(classes, class)
			class.Rewrite(dex.Rewriter{Type: func(descriptor string) string {
				queue = append(queue, descriptor)
				return descriptor
			}})
		}
	}
	if classes == nil {
		return build, fmt.Errorf("testdata/decorators has no class %s", m.decorator)
	}
	files, err := readDexFiles(build.Dex)
	if err != nil {
		return build, err
	}
	var appClassNames []string
	for _, class := range slices.Concat(files...).Select(isAppClass) {
		appClassNames = append(appClassNames, dex.ToJavaName(class.Name))
	}
	settings := strings.NewReplacer("{flawed}", strconv.FormatBool(m.isFlawed),
		"{shim}", soundSchemes[m.technique].Describe().Shim, "{classes}", strings.Join(appClassNames, " "))
	classes.FindClass("Lpatchproof/mutation/Settings;").Rewrite(dex.Rewriter{String: settings.Replace})
	build.Dex = slices.Clone(build.Dex)
	build.Dex[0], err = dex.Write(append(files[0], classes...))
	return build, err
}
