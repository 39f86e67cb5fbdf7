package vm

import (
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/probelog"
)

const (
	errNull   = "Ljava/lang/NullPointerException;"
	errMemory = "Ljava/lang/OutOfMemoryError;"
)

// thrownException is the panic that carries an exception.
type thrownException struct{ o *Object }

// NewThrowable returns an exception of a boot class. An empty message is null.
func (t *Thread) NewThrowable(descriptor, message string) *Object {
	var text *Object
	if message != "" {
		text = t.NewString(message)
	}
	return t.Construct(descriptor, "(Ljava/lang/String;)V", Ref(text))
}

// Throw throws a new exception of a boot class. It never returns.
func (t *Thread) Throw(descriptor, format string, args ...any) Value {
	return t.ThrowObject(t.NewThrowable(descriptor, fmt.Sprintf(format, args...)))
}

// ThrowObject throws o. It never returns.
func (t *Thread) ThrowObject(o *Object) Value {
	o.checkNotNull()
	panic(thrownException{o})
}

func (t *Thread) throwWithCause(descriptor, message string, cause *Object) {
	o := t.NewThrowable(descriptor, message)
	o.SetField("cause", Ref(cause))
	t.ThrowObject(o)
}

// throwAtLimit throws the error for an exhausted limit, which it suspends to construct the error.
func (t *Thread) throwAtLimit(descriptor, message string) {
	t.limitsSuspended = true
	o := t.NewThrowable(descriptor, message)
	t.limitsSuspended = false
	t.ThrowObject(o)
}

// Try calls body, and returns the exception that it threw, or nil.
func (t *Thread) Try(body func()) *Object {
	depth, free := t.depth, t.free
	recovered := t.recoverPanic(body)
	if recovered == nil {
		return nil
	}
	o := t.convertPanic(recovered)
	t.depth, t.free = depth, free
	return o
}

func (t *Thread) recoverPanic(body func()) (recovered any) {
	defer func() {
		if t.Process.exit != nil {
			return
		}
		recovered = recover()
		switch recovered.(type) {
		case nil, thrownException, nullPointer, typeConfusion:
		default:
			t.Process.reportInternalError(recovered)
		}
	}()
	body()
	return nil
}

// convertPanic converts a panic to an exception, while the frames that raised it are still on the stack.
func (t *Thread) convertPanic(recovered any) *Object {
	switch recovered := recovered.(type) {
	case thrownException:
		return recovered.o
	case nullPointer:
		return t.NewThrowable(errNull, "")
	case typeConfusion:
		return t.Try(func() { t.failTypeConfusion(recovered.o) })
	}
	panic(processExit{})
}

// reportInternalError terminates the process after a Go panic. That is a defect of the model, and must not be
// reported as a crash of the app.
func (p *Process) reportInternalError(recovered any) {
	var callers [32]uintptr
	var where []string
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for frame, more := frames.Next(); more && len(where) < 3; frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, "runtime.") {
			where = append(where, fmt.Sprintf("%s:%d", path.Base(frame.Function), frame.Line))
		}
	}
	if m := p.current.GetCaller(0); m != nil {
		where = append(where, m.String())
	}
	name := fmt.Sprintf("recovery from an internal error: %v (in %s)", recovered, strings.Join(where, ", "))
	p.Host.Log('F', probelog.MissingAPITag, name)
	p.exit = &Exit{Status: statusMissingAPI, MissingAPI: name}
}

// Frame is an element of a stack trace.
type Frame struct {
	Method *Method
	PC     int
}

// Line returns the source line: -2 in a native method, and -1 if it is unknown.
func (f Frame) Line() int {
	code := f.Method.Code()
	if code == nil {
		return -2
	}
	return f.Method.Class.Dex.File.FindLine(code.Item, f.PC)
}

// File returns the name of the source file, or "".
func (f Frame) File() string {
	if def := f.Method.Class.Def(); def != nil && def.SourceFile != dex.NoIndex {
		return f.Method.Class.Dex.File.String(def.SourceFile)
	}
	return ""
}

// GetStackTrace returns the thread's frames, innermost first.
func (t *Thread) GetStackTrace() []Frame {
	t.Process.slice -= t.depth / 4
	stack := make([]Frame, 0, t.depth)
	for i := t.depth - 1; i >= 0; i-- {
		f := t.frames[i]
		entry := Frame{Method: f.method}
		if f.outer != nil {
			// Before 7.0 an inlined call leaves no frame.
			if !t.Process.rules.LooksUpInlinedFrames() {
				continue
			}
			entry.Method = t.Process.current.resolveInlinedMethod(f, false)
			if entry.Method == nil {
				continue
			}
		}
		if f.code != nil {
			entry.PC = int(f.code.Insns[f.at].PC)
		}
		stack = append(stack, entry)
	}
	return stack
}

// GetCaller returns the method n frames up from the running one, or nil.
func (t *Thread) GetCaller(n int) *Method {
	if n >= t.depth {
		return nil
	}
	return t.frames[t.depth-1-n].method
}
