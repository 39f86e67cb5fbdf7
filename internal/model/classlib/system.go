package classlib

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/model/vm"
)

// uptime is the initial value of System.nanoTime. It is not zero, which apps use to mean "never".
const uptime = time.Minute

var commonProperties = map[string]string{
	"file.encoding": "UTF-8", "file.separator": "/", "line.separator": "\n", "path.separator": ":",
	"java.class.path": ".", "java.home": "/system", "java.io.tmpdir": "/tmp", "java.library.path": "/system/lib",
	"java.runtime.name": "Android Runtime", "java.vendor": "The Android Project", "java.version": "0",
	"java.specification.version": "0.9", "java.vm.name": "Dalvik", "java.vm.vendor": "The Android Project",
	"os.name": "Linux", "user.language": "en", "user.region": "US",
}

func getIdentityHash(t *vm.Thread, a []vm.Value) vm.Value {
	if a[0].Ref == nil {
		return vm.Int(0)
	}
	return vm.Int(t.GetIdentityHash(a[0].Ref))
}

var systemNatives = classTable{
	"java.lang.Object": {
		"getClass": func(_ *vm.Thread, a []vm.Value) vm.Value { return vm.Ref(a[0].Ref.Class.Object()) },
		"hashCode": getIdentityHash,
		"clone": func(t *vm.Thread, a []vm.Value) vm.Value {
			if o := a[0].Ref; !isInstance(t, o, "java.lang.Cloneable") {
				throwException(t, "CloneNotSupportedException", "Class %s doesn't implement Cloneable", vm.ToJavaName(o.Class.Name))
			}
			return vm.Ref(t.Clone(a[0].Ref))
		},
	},
	"patchproof.builtin.Host": {
		"api":   func(t *vm.Thread, _ []vm.Value) vm.Value { return toInt(t.Process.API) },
		"lacks": adaptVoid(func(t *vm.Thread, a []vm.Value) { t.ExitForMissingAPI(a[0].Ref.GetText()) }),
		"log": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			t.Process.Host.Log(byte(a[0].Int()), a[1].Ref.GetText(), a[2].Ref.GetText())
		}),
		"properties":  func(t *vm.Thread, _ []vm.Value) vm.Value { return newKeyValueArray(t, getProperties(t)) },
		"environment": func(t *vm.Thread, _ []vm.Value) vm.Value { return newKeyValueArray(t, t.Process.Env) },
		"setenv": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			if a[1].Ref == nil {
				delete(t.Process.Env, a[0].Ref.GetText())
			} else {
				t.Process.Env[a[0].Ref.GetText()] = a[1].Ref.GetText()
			}
		}),
		"mixHash": func(_ *vm.Thread, a []vm.Value) vm.Value { return vm.Int(int32(mixHash(uint32(a[0].Int())))) },
		"checkRange": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			checkRange(t, int(a[0].Int()), a[1].Int(), a[2].Int())
		}),
	},
	"java.lang.System": {
		"setIn": newStreamSetter("in"), "setOut": newStreamSetter("out"), "setErr": newStreamSetter("err"),
		"identityHashCode": getIdentityHash,
		"nanoTime":         func(t *vm.Thread, _ []vm.Value) vm.Value { return vm.Long(int64(uptime + readClock(t))) },
		"currentTimeMillis": func(t *vm.Thread, _ []vm.Value) vm.Value {
			return vm.Long(getState(t).Epoch.Add(readClock(t)).UnixMilli())
		},
		"getenv":          func(t *vm.Thread, a []vm.Value) vm.Value { return lookUpString(t, t.Process.Env, a[0]) },
		"initialProperty": func(t *vm.Thread, a []vm.Value) vm.Value { return lookUpString(t, getProperties(t), a[0]) },
	},
	"java.lang.Runtime": {
		"halt": adaptVoid(func(t *vm.Thread, a []vm.Value) { t.Exit(int(uint8(a[1].Int()))) }),
		"maxMemory": func(t *vm.Thread, _ []vm.Value) vm.Value {
			_, limit := t.Process.MeasureHeap()
			return vm.Long(int64(limit))
		},
		"freeMemory": func(t *vm.Thread, _ []vm.Value) vm.Value {
			used, limit := t.Process.MeasureHeap()
			return vm.Long(int64(limit - used))
		},
	},
	"java.lang.ChildProcess": {"run": runChildProcess},
	"dalvik.system.VMRuntime": {
		"setTargetSdkVersion":      adaptVoid(func(t *vm.Thread, a []vm.Value) { t.Process.TargetSDK = int(a[1].Int()) }),
		"getTargetSdkVersion":      func(t *vm.Thread, _ []vm.Value) vm.Value { return toInt(t.Process.TargetSDK) },
		"getCurrentInstructionSet": func(t *vm.Thread, _ []vm.Value) vm.Value { return newString(t, t.Process.ISA) },
		"setProcessDataDirectory": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			t.Process.DataDir = readOptionalString(a[0])
		}),
		"setPrimaryApk":          adaptVoid(func(t *vm.Thread, a []vm.Value) { t.Process.PrimaryAPK = a[0].Ref.GetText() }),
		"notifyStartupCompleted": adaptVoid(func(t *vm.Thread, _ []vm.Value) { t.CompleteStartup() }),
	},
}

func newStreamSetter(name string) vm.Func {
	return func(t *vm.Thread, a []vm.Value) vm.Value {
		t.RequireBootClass("Ljava/lang/System;").SetStatic(name, a[0])
		return vm.Void
	}
}

// getProperties are the system properties that the process started with.
func getProperties(t *vm.Thread) map[string]string {
	all := maps.Clone(commonProperties)
	all["java.vm.version"], all["os.arch"], all["user.dir"] = "2.1.0", "armv7l", getState(t).WorkingDirectory
	if t.Process.API < apilevel.ART {
		all["java.vm.version"] = "1.6.0"
	}
	maps.Copy(all, getState(t).Properties)
	return all
}

func lookUpString(t *vm.Thread, table map[string]string, name vm.Value) vm.Value {
	if value, ok := table[name.Ref.GetText()]; ok {
		return newString(t, value)
	}
	return vm.Void
}

func newKeyValueArray(t *vm.Thread, table map[string]string) vm.Value {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(table)) {
		list = append(list, name, table[name])
	}
	return newStringArray(t, list)
}

func runChildProcess(t *vm.Thread, a []vm.Value) vm.Value {
	const stopped = -1 // ChildProcess.STOPPED
	command := readStringArray(a[1].Ref)
	if len(command) == 0 {
		throwException(t, "ArrayIndexOutOfBoundsException", "length=0; index=0")
	}
	var env []string
	if a[2].Ref != nil {
		env = readStringArray(a[2].Ref)
	} else {
		for name, value := range t.Process.Env {
			env = append(env, name+"="+value)
		}
	}
	var output bytes.Buffer
	status, err := getState(t).System.RunCommand(command, env, &output)
	switch {
	case errors.Is(err, engine.ErrStopped):
		status = stopped
	case err != nil:
		throwException(t, "java.io.IOException", "Error running exec(). Command: %v: %v", command, err)
	case status > 128 && t.Process.API < apilevel.Nougat: // ProcessManager reports the bare signal.
		status -= 128
	}
	a[0].Ref.SetField("status", toInt(status))
	return vm.Ref(t.NewBytes(output.Bytes()))
}

// mixHash is the single-word Wang/Jenkins hash function, which Android's hash tables used before API 26.
func mixHash(hash uint32) uint32 {
	hash += hash<<15 ^ 0xffffcd7d
	hash ^= hash >> 10
	hash += hash << 3
	hash ^= hash >> 6
	hash += hash<<2 + hash<<14
	return hash ^ hash>>16
}
