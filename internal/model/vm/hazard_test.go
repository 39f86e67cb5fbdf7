package vm_test

import (
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/testutil"
)

func writeDex(t *testing.T, classes ...*dex.Class) []byte {
	t.Helper()
	return testutil.Must(dex.Write(classes))
}

// newCartClass returns a class whose main exits with what an int method of a new object returns.
func newCartClass(op dex.Opcode, class string, method dex.MethodRef) *dex.Class {
	c := dex.NewClass("LCart;", link.Object)
	c.AddMethod("main", "([Ljava/lang/String;)V", dex.AccPublic|dex.AccStatic, 1, func(b *dex.Builder) {
		b.EmitRef(dex.OpNewInstance, 0, dex.TypeRef(class))
		b.EmitInvoke(dex.OpInvokeDirect, dex.MethodRef{Class: class, Name: "<init>", Proto: "()V"}, 0)
		b.EmitInvoke(op, method, 0)
		b.EmitMoveResult("I", 0)
		b.EmitInvoke(dex.OpInvokeStatic, dex.MethodRef{Class: "Ljava/lang/System;", Name: "exit", Proto: "(I)V"}, 0)
		b.EmitReturn("V", 0)
	})
	return c
}

// newConstantClass returns a class with a virtual method for each name, which returns its number.
func newConstantClass(name string, methods map[string]int32, interfaces ...string) *dex.Class {
	c := dex.NewClass(name, link.Object)
	c.Interfaces = interfaces
	for method, n := range methods {
		c.AddMethod(method, "()I", dex.AccPublic, 1, func(b *dex.Builder) {
			b.EmitConst(0, n)
			b.EmitReturn("I", 0)
		})
	}
	return c
}

func addConstructor(c *dex.Class) *dex.Class {
	c.AddConstructor()
	return c
}

func TestStaleCodeLogsExplanation(t *testing.T) {
	caller := newCartClass(dex.OpInvokeVirtual, "LPrice;", dex.MethodRef{Class: "LPrice;", Name: "tax", Proto: "()I"})
	classPath := [][]byte{
		writeDex(t, addConstructor(newConstantClass("LPrice;", map[string]int32{"tax": 12}))),
		writeDex(t, caller, addConstructor(newConstantClass("LPrice;", map[string]int32{"tax": 11}))),
	}
	inlined := "`Cart.main` contains an inlined copy of `Price.tax` from app1.dex"
	for _, api := range apilevel.Recorded() {
		status, explanation := 11, inlined
		if api == apilevel.KitKat {
			status = 1
			explanation = "`Cart` was pre-verified against the `Price` of app1.dex, but resolves to the one in app0.dex"
		}
		p, h := startWithClassPath(t, api, classPath, "Cart")
		exit := h.runToExit(p)
		if exit == nil || exit.Status != status || !strings.Contains(h.String(), probelog.ExplanationTag+": "+explanation) {
			t.Errorf("API %d ends with %+v, expected status %d and %q:\n%s", api, exit, status, explanation, h)
		}
	}
}

func TestDefaultMethods(t *testing.T) {
	newInterface := func(name string, n int32, supers ...string) *dex.Class {
		c := newConstantClass(name, map[string]int32{"rate": n}, supers...)
		c.Access |= dex.AccInterface | dex.AccAbstract
		return c
	}
	for _, test := range []struct {
		name       string
		own        map[string]int32
		interfaces []string
		status     int
		log        string
	}{
		{"inherited", nil, []string{"LGeneral;"}, 11, ""},
		{"the most specific", nil, []string{"LGeneral;", "LSpecial;"}, 12, ""},
		{"the class's own", map[string]int32{"rate": 14}, []string{"LSpecial;", "LOther;"}, 14, ""},
		{"conflicting", nil, []string{"LSpecial;", "LOther;"}, 1, "IncompatibleClassChangeError"},
	} {
		data := writeDex(t, newInterface("LGeneral;", 11), newInterface("LSpecial;", 12, "LGeneral;"),
			newInterface("LOther;", 13),
			addConstructor(newConstantClass("LPrice;", test.own, test.interfaces...)),
			newCartClass(dex.OpInvokeInterface, "LPrice;", dex.MethodRef{Class: "LGeneral;", Name: "rate", Proto: "()I"}))
		for _, api := range []int{apilevel.NougatMR1, apilevel.Pie} {
			p, h := startWithClassPath(t, api, [][]byte{data}, "Cart")
			if exit := h.runToExit(p); exit == nil || exit.Status != test.status || !strings.Contains(h.String(), test.log) {
				t.Errorf("API %d, %s: ends with %+v, expected status %d:\n%s", api, test.name, exit, test.status, h)
			}
		}
	}
}
