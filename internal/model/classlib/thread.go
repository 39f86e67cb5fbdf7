package classlib

import (
	"math"
	"slices"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/model/vm"
)

const (
	threadType    = "Ljava/lang/Thread;"
	throwableType = "Ljava/lang/Throwable;"
	frameType     = "Ljava/lang/StackTraceElement;"
)

// threadStates are the ordinals of Thread.State.
var threadStates = map[vm.State]int{vm.Runnable: 1, vm.Blocked: 2, vm.Waiting: 3, vm.TimedWaiting: 4, vm.Terminated: 5}

// terminatedMarker is the Thread.Data of a thread whose Java code has returned.
type terminatedMarker struct{}

var threadNatives = classTable{
	"java.lang.Object": {
		"notify":    adaptVoid(func(t *vm.Thread, a []vm.Value) { t.Notify(a[0].Ref, false) }),
		"notifyAll": adaptVoid(func(t *vm.Thread, a []vm.Value) { t.Notify(a[0].Ref, true) }),
		"wait": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			timeout := readTimeout(t, a[1:])
			if timeout == 0 {
				timeout = vm.Forever
			}
			t.Wait(a[0].Ref, timeout)
		}),
	},
	"java.lang.Thread": {
		"currentThread": func(t *vm.Thread, _ []vm.Value) vm.Value { return vm.Ref(t.Object) },
		"sleep":         adaptVoid(func(t *vm.Thread, a []vm.Value) { t.Sleep(readTimeout(t, a)) }),
		"yield":         func(t *vm.Thread, _ []vm.Value) vm.Value { t.Yield(); return vm.Void },
		"holdsLock":     func(t *vm.Thread, a []vm.Value) vm.Value { return vm.Bool(t.HoldsLock(a[0].Ref)) },
		"start":         startThread,
		"isAlive":       func(_ *vm.Thread, a []vm.Value) vm.Value { return vm.Bool(getLiveThread(a[0].Ref) != nil) },
		"interrupted": func(t *vm.Thread, _ []vm.Value) vm.Value {
			was := t.Interrupted
			t.Interrupted = false
			return vm.Bool(was)
		},
		"interrupt": adaptVoid(func(_ *vm.Thread, a []vm.Value) {
			if other := getLiveThread(a[0].Ref); other != nil {
				other.Interrupted = true
			}
		}),
		"isInterrupted": func(_ *vm.Thread, a []vm.Value) vm.Value {
			other := getLiveThread(a[0].Ref)
			return vm.Bool(other != nil && other.Interrupted)
		},
		"state": func(_ *vm.Thread, a []vm.Value) vm.Value {
			if other := getLiveThread(a[0].Ref); other != nil {
				return toInt(threadStates[other.State()])
			} else if a[0].Ref.Data != nil {
				return toInt(threadStates[vm.Terminated])
			}
			return toInt(0)
		},
		"getStackTrace": func(t *vm.Thread, a []vm.Value) vm.Value {
			other := getLiveThread(a[0].Ref)
			if other == nil {
				return newStackTrace(t, nil)
			}
			frames := getStackFrames(other)
			if other == t { // A real VM reaches the stack through one more call, and callers count frames.
				frames = slices.Insert(frames, 0, frames[0])
			}
			return newStackTrace(t, frames)
		},
		"live": func(t *vm.Thread, _ []vm.Value) vm.Value {
			isTerminated := func(other *vm.Thread) bool { return other.Data != nil }
			threads := slices.DeleteFunc(slices.Clone(t.Process.ListThreads()), isTerminated)
			return mapToArray(t, threadType, threads, func(other *vm.Thread) *vm.Object { return other.Object })
		},
	},
	"java.lang.Throwable": {
		"recordStack": recordStack, "trackWording": trackWording,
		"recordedStack": func(t *vm.Thread, a []vm.Value) vm.Value {
			frames, _ := a[0].Ref.Data.([]vm.Frame)
			return newStackTrace(t, frames)
		},
	},
}

// readTimeout reads milliseconds from a[0] and nanoseconds from a[1]. A value near overflow is vm.Forever.
func readTimeout(t *vm.Thread, a []vm.Value) time.Duration {
	millis, nanos := a[0].Long(), a[1].Int()
	if millis < 0 || nanos < 0 || nanos > 999999 {
		throwException(t, "IllegalArgumentException", "timeout arguments out of range: ms=%d ns=%d", millis, nanos)
	}
	if millis > math.MaxInt64/int64(2*time.Millisecond) {
		return vm.Forever
	}
	return time.Duration(millis)*time.Millisecond + time.Duration(nanos)
}

// getLiveThread returns the thread behind a java.lang.Thread that is alive, or nil.
func getLiveThread(o *vm.Object) *vm.Thread {
	if t, ok := o.Data.(*vm.Thread); ok && t.Data == nil {
		return t
	}
	return nil
}

func startThread(t *vm.Thread, a []vm.Value) vm.Value {
	o := a[0].Ref
	if o.Data != nil {
		throwException(t, "IllegalThreadStateException", "Thread already started")
	}
	child := t.Process.Spawn(func(t *vm.Thread) { runThread(t, func() { t.CallVirtual(o, "run()V") }) })
	child.Object, child.Daemon, o.Data = o, o.GetField("daemon").Bool(), child
	return vm.Void
}

// runThread runs body and terminates t. The process exits with its last non-daemon thread.
func runThread(t *vm.Thread, body func()) {
	s := getState(t)
	if thrown := t.Try(body); thrown != nil {
		if t == s.main {
			s.status = 1
		}
		// Dalvik logs such a line, and ART does not. A handler of the thread's own can hide every other trace.
		t.Process.Host.Log('W', logcat.UncaughtTag,
			"thread exiting with uncaught exception: "+vm.ToJavaName(thrown.Class.Name))
		dispatch := t.RequireBootClass(threadType).FindMethod("dispatchUncaught(" + throwableType + ")V")
		t.Try(func() { t.Call(dispatch, vm.Ref(t.Object), vm.Ref(thrown)) })
	}
	t.Data = terminatedMarker{}
	t.Lock(t.Object)
	t.Notify(t.Object, true)
	t.Unlock(t.Object)
	isLiveNonDaemon := func(other *vm.Thread) bool { return !other.Daemon && other.Data == nil }
	if !slices.ContainsFunc(t.Process.ListThreads(), isLiveNonDaemon) {
		t.Exit(s.status)
	}
}

// getStackFrames returns the stack of t. On Dalvik's main thread, an empty last frame represents NativeStart.main.
func getStackFrames(t *vm.Thread) []vm.Frame {
	if t.Process.API < apilevel.ART && t == getState(t).main {
		return append(t.GetStackTrace(), vm.Frame{})
	}
	return t.GetStackTrace()
}

// recordStack leaves out the frames that only build the Throwable.
func recordStack(t *vm.Thread, a []vm.Value) vm.Value {
	frames := getStackFrames(t)
	for len(frames) > 0 && frames[0].Method != nil && frames[0].Method.Class.IsInstance(a[0].Ref) {
		if name := frames[0].Method.Name; name != "<init>" && name != "fillInStackTrace" && name != "recordStack" {
			break
		}
		frames = frames[1:]
	}
	t.AccountAllocation(16 * len(frames))
	a[0].Ref.Data = frames
	return vm.Void
}

func newStackTrace(t *vm.Thread, frames []vm.Frame) vm.Value {
	return mapToArray(t, frameType, frames, func(frame vm.Frame) *vm.Object {
		class, method, file, line := "dalvik.system.NativeStart", "main", "NativeStart.java", -2
		if frame.Method != nil {
			class, method, file, line = vm.ToJavaName(frame.Method.Class.Name), frame.Method.Name, frame.File(), frame.Line()
		}
		o := t.New(t.RequireBootClass(frameType))
		o.SetField("declaringClass", newString(t, class))
		o.SetField("methodName", newString(t, method))
		o.SetField("lineNumber", toInt(line))
		if file != "" {
			o.SetField("fileName", newString(t, file))
		}
		return o
	})
}
