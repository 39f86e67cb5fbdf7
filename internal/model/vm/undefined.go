package vm

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/model/link"
)

// logUndefined logs that further execution depends on memory whose content the model does not know.
func (t *Thread) logUndefined(format string, args ...any) {
	p, message := t.Process, fmt.Sprintf(format, args...)
	if p.lastExplanation != "" {
		message += ": " + p.lastExplanation
	}
	p.slice -= 1000 // so that a loop reaches the step limit before it floods the log
	p.Host.Log('W', probelog.UndefinedTag, message)
}

// exitWithSignal logs as the runtime does for a fatal signal, and terminates the process.
func (t *Thread) exitWithSignal(status int, message string) {
	signal := "Fatal signal 11 (SIGSEGV), code 1"
	if status == statusAbort {
		t.Process.log('F', "%s", message)
		signal = "Fatal signal 6 (SIGABRT), code -6"
	}
	t.Process.Host.Log('F', "libc", signal)
	t.Exit(status)
}

// raiseSegfault terminates the process as an invalid read or jump does.
func (t *Thread) raiseSegfault(format string, args ...any) {
	t.logUndefined(format, args...)
	t.exitWithSignal(statusSegv, "")
}

// raiseAbort ends the process as a failed check of the runtime does.
func (t *Thread) raiseAbort(check, format string, args ...any) {
	t.logUndefined(format, args...)
	t.exitWithSignal(statusAbort, check)
}

// readMismatchedValue returns the result of reading v from a word that contains another kind of value, or none. A
// number that is read as a reference fails only when it is dereferenced.
func (t *Thread) readMismatchedValue(o *Object, v Value, f accessType) Value {
	p := t.Process
	if o != nil {
		t.checkPointer(o)
	}
	switch {
	case f == accessRef && v.N != 0:
		if p.invalidClass == nil {
			p.invalidClass = p.newClassWithBootSupertypes(p.linker.FindBootClass(link.Object))
		}
		return Ref(&Object{Class: p.invalidClass})
	case f != accessRef && v.Ref != outOfBounds && v != Void:
		t.logUndefined("an address is read as a number")
		return Int(0x12c00000)
	}
	t.logUndefined("memory outside the object is read")
	return Void
}

// The positions of string_ids_off and type_ids_off in a dex header.
const (
	stringIDsAt = 0x3c
	typeIDsAt   = 0x44
)

// failTypeOutOfRange handles a type index past the end of d's table. From 8.0 the dex cache accepts any index, so the
// runtime reads a word of the next table as a string index, and looks up a class by that name.
func (t *Thread) failTypeOutOfRange(d *Dex, index uint32) {
	data := d.File.Bytes()
	at := int64(binary.LittleEndian.Uint32(data[typeIDsAt:])) + 4*int64(index)
	if t.Process.rules.BSS && at+4 <= int64(len(data)) {
		name := d.File.String(binary.LittleEndian.Uint32(data[at:]))
		isPrimitive := len(name) == 1 && strings.ContainsAny(name, "ZBCSIJFDV")
		if isType := isPrimitive || strings.HasSuffix(name, ";") || strings.HasPrefix(name, "["); name != "" && !isType {
			t.Throw(errNoClass, "Invalid descriptor: %s.", name)
		}
	}
	t.raiseSegfault("type index %d is out of range in %s", index, d.getBaseName())
}

// loadStringOutOfRange handles a string index past the end of d's table. The runtime uses the word there as the
// string's offset. An offset inside the file fails only when the string is read; otherwise the effect depends
// on what is mapped after the file.
func (t *Thread) loadStringOutOfRange(d *Dex, index uint32) *Object {
	p, data := t.Process, d.File.Bytes()
	cause := fmt.Sprintf("string index %d is out of range in %s", index, d.getBaseName())
	at := int64(binary.LittleEndian.Uint32(data[stringIDsAt:])) + 4*int64(index)
	outside := at+4 > int64(len(data)) || int64(binary.LittleEndian.Uint32(data[at:])) >= int64(len(data))
	if outside {
		t.logUndefined("%s", cause)
	}
	return t.allocateString(stringData{garbage: func() {
		if outside && !p.rules.BSS {
			p.current.raiseSegfault("%s", cause)
		}
		p.current.logUndefined("%s", cause)
	}})
}

// readNonArrayElement handles an array read from o, which is not an array. A real VM reads its words as a length and
// elements, and does not crash.
func (t *Thread) readNonArrayElement(o *Object) Value {
	t.checkPointer(o)
	t.logUndefined("a %s is read as an array", o.Class)
	return Void
}

// checkPointer fails as a dereference of o does if o is null or invalid.
func (t *Thread) checkPointer(o *Object) {
	o.checkNotNull()
	if o.Class == t.Process.invalidClass {
		t.failTypeConfusion(o)
	}
}

func (t *Thread) failTypeConfusion(o *Object) {
	if o.Class != t.Process.invalidClass {
		t.raiseSegfault("a %s is used as an object of another class", o.Class)
	}
	t.failInvalidAccess("a number is dereferenced")
}

func (t *Thread) failInvalidAccess(cause string) {
	if f := t.frames[t.depth-1]; f.isCompiled() && t.Process.rules.FaultsThrow {
		t.logUndefined("%s", cause)
		panic(nullPointer{})
	}
	t.raiseSegfault("%s", cause)
}

// requireMethodTables crashes on a call through a slot of a class that a patch made abstract, because ART embeds no
// method tables in such a class.
func (t *Thread) requireMethodTables(c *Class) {
	if c.Flags&(Interface|Abstract) != 0 && c.Elem == nil && !t.Process.rules.Dalvik {
		t.raiseSegfault("a call goes through the method tables of %s, which is abstract and has none", c)
	}
}

func (t *Thread) failSlotOutOfRange(c *Class, slot int) {
	p := t.Process
	if c == p.invalidClass {
		t.failInvalidAccess("a number is dereferenced")
	}
	cause := fmt.Sprintf("a call goes through slot %d of %s, whose vtable has %d", slot, c, len(c.link.VTable))
	if f := t.frames[t.depth-1]; !f.isCompiled() && !p.rules.Dalvik && !p.rules.BSS {
		t.raiseAbort("Check failed: self->IsExceptionPending()", "%s", cause)
	}
	t.raiseSegfault("%s", cause)
}
