package classlib

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/model/vm"
)

// trackWording is Throwable.trackWording. The messages of java.* differ between releases, and the library does not
// reproduce them all. Those of class loading and linking follow the release.
func trackWording(t *vm.Thread, a []vm.Value) vm.Value {
	frames, _ := a[0].Ref.Data.([]vm.Frame)
	if a[1].Ref == nil || len(frames) == 0 || frames[0].Method == nil ||
		!strings.HasPrefix(frames[0].Method.Class.Name, "Ljava/") || !isCalledByApp(t, "Ljava/lang/Throwable;") ||
		isInstance(t, a[0].Ref, "LinkageError") || isInstance(t, a[0].Ref, "ClassNotFoundException") {
		return a[1]
	}
	state := getState(t)
	if state.approximate == nil {
		state.approximate = map[*vm.Object]bool{}
	}
	message := t.NewStringChars(slices.Clone(a[1].Ref.Chars())) // the original may be interned
	state.approximate[message] = true
	return vm.Ref(message)
}

// isCalledByApp reports whether the innermost frame of t outside the class descriptor is not of a boot class.
func isCalledByApp(t *vm.Thread, descriptor string) bool {
	for _, frame := range t.GetStackTrace() {
		if frame.Method.Class.Name != descriptor {
			return frame.Method.Class.Loader != t.Process.Boot
		}
	}
	return false
}

// checkWording ends the process if the app compares the strings x and y, of which one is a tracked message. The
// probe and the loaders search messages for single characters in order to escape them, which is allowed.
func checkWording(t *vm.Thread, x, y *vm.Object) {
	approximate := getState(t).approximate
	if len(approximate) == 0 || y == nil || y.Class != x.Class || !approximate[x] && !approximate[y] {
		return
	}
	if min(len(x.Chars()), len(y.Chars())) > 1 && isCalledByApp(t, stringType) {
		t.ExitForMissingAPI("the exact wording of an exception's message")
	}
}
