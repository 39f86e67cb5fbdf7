package classlib

import "github.com/patchproof/patchproof/internal/model/vm"

var serialNatives = classTable{
	"java.io.SerialForm": {
		"allocate": adaptClassMethod(allocateSerializable),
		"bits":     func(_ *vm.Thread, a []vm.Value) vm.Value { return vm.Long(a[0].Ref.GetField("value").N) },
		"box": adaptClassMethod(func(t *vm.Thread, c *vm.Class, a []vm.Value) vm.Value {
			return boxValue(t, c.FindField("value").Type, a[0])
		}),
	},
	"java.io.SerialVersion": {
		"hasStaticInitializer": adaptClassMethod(func(_ *vm.Thread, c *vm.Class, _ []vm.Value) vm.Value {
			initializer := c.FindMethod("<clinit>()V")
			return vm.Bool(initializer != nil && initializer.Class == c)
		}),
	},
	"java.io.ObjectInputStream": {
		"callersLoader": func(t *vm.Thread, _ []vm.Value) vm.Value {
			for _, frame := range t.GetStackTrace() {
				if loader := frame.Method.Class.Loader; loader != t.Process.Boot {
					return vm.Ref(loader.Object)
				}
			}
			return vm.Void
		},
	},
}

func allocateSerializable(t *vm.Thread, c *vm.Class, _ []vm.Value) vm.Value {
	base := c
	for t.RequireBootClass("Ljava/io/Serializable;").IsAssignableFrom(base) {
		base = base.Super
	}
	constructor := base.FindMethod("<init>()V")
	if constructor == nil || constructor.Class != base {
		throwException(t, "java.io.IOException", "%s has no constructor without arguments", vm.ToJavaName(base.Name))
	}
	instance := vm.Ref(t.New(c))
	t.Call(constructor, instance)
	return instance
}
