package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
)

type startupEventKind uint8

const (
	loadsClass startupEventKind = iota
	initializesClass
	sharesInstance // an instance of the class, or of a subtype, outlives the method that creates it
	writesStatic   // outside a static initializer
)

// startupEvent is an effect of the code that runs before the patch. field has only a Class unless kind is writesStatic.
type startupEvent struct {
	kind  startupEventKind
	field dex.FieldRef
}

// startupState is what the app has done when the patch is installed.
type startupState struct {
	events  []startupEvent
	methods map[dex.MethodRef]int // that have run, with len(events) at their entry
}

func (s startupState) hasRun(method dex.MethodRef) bool {
	_, ok := s.methods[method]
	return ok
}

// listClasses returns the sorted classes of the events of kind.
func (s startupState) listClasses(kind startupEventKind) []string {
	events := filterSlice(s.events, func(event startupEvent) bool { return event.kind == kind })
	return mergeSorted(mapSlice(events, func(event startupEvent) string { return event.field.Class }))
}

// startupTracer follows an app's start in execution order, up to the code that loads a patch. A virtual call goes to
// the classes that have been instantiated. Each trace method reports whether it reached that code.
type startupTracer struct {
	*levelChecker
	recorded  map[startupEvent]bool
	instances map[string][]*link.Class   // the instantiated classes, under their own names and their supertypes'
	calls     map[string][]dex.MethodRef // the virtual calls so far, by the app's class that they name
	depth     int

	// A dex file that is loaded before the Application has its Context may be a secondary dex or the patch. So that
	// does not end the trace, but is where the patch is assumed to be installed if no later code loads one.
	hasContext, hasLoadedDex bool
	assumedEventCount        int // len(startup.events) where the patch is assumed to be installed

	usesReflection  bool // an object of an unknown class has been instantiated
	isInsideLibrary bool // the code loads dex files that are not patches
}

const (
	maxStartupDepth    = 200
	attachContextProto = "(Landroid/content/Context;)V"
)

// findStartupClasses fills l.startup. If it finds no code that loads a dex file, it assumes that the patch is installed
// as soon as the Application has a Context.
func (l *levelChecker) findStartupClasses() {
	l.startup = startupState{methods: map[dex.MethodRef]int{}}
	s := startupTracer{levelChecker: l, recorded: map[startupEvent]bool{}, instances: map[string][]*link.Class{},
		calls: map[string][]dex.MethodRef{}}
	if l.traits.shadowsClasses && l.base.Manifest != nil && !s.traceApp(l.base.Manifest) {
		l.startup.events, s.recorded = l.startup.events[:s.assumedEventCount], map[startupEvent]bool{}
		maps.DeleteFunc(l.startup.methods, func(_ dex.MethodRef, count int) bool { return count > s.assumedEventCount })
	}
	for _, name := range l.Loaded {
		s.recordInitialization(l.before.resolveClass(name))
		s.record(loadsClass, name)
		s.record(sharesInstance, name)
	}
}

// traceApp follows ActivityThread.handleBindApplication.
func (s *startupTracer) traceApp(manifest *apk.Manifest) bool {
	app := s.before.resolveClass(dex.ToDescriptor(manifest.Application))
	s.traceComponent(app)
	s.assumedEventCount = len(s.startup.events)
	if s.traceMethod(app.FindVirtual("attachBaseContext", attachContextProto)) {
		return true
	}
	s.hasContext = true
	// Tinker installs its patch in attachBaseContext, by reflection.
	if s.hasLoadedDex || s.patchFile.Format == patchfile.Tinker || !s.mayContainInstaller() {
		return false
	}
	for _, component := range manifest.Components {
		if component.Kind == "provider" && component.Enabled && component.Process == manifest.Process &&
			s.traceProvider(component) {
			return true
		}
	}
	return s.traceMethod(app.FindVirtual("onCreate", "()V"))
}

// mayContainInstaller reports whether the base names what an installer of the technique must change. Libraries, such as
// those for ads, create class loaders without replacing any class of the app.
func (s *startupTracer) mayContainInstaller() bool {
	return s.base.containsText("dexElements", "pathList", "mClassLoader") ||
		s.traits.isolated && s.base.containsText("Ldalvik/system/")
}

// traceProvider also instantiates the classes that the provider's meta-data names, as androidx.startup does.
func (s *startupTracer) traceProvider(component apk.Component) bool {
	for _, name := range append([]string{component.Name}, slices.Sorted(maps.Keys(component.MetaData))...) {
		if s.traceComponent(s.before.resolveClass(dex.ToDescriptor(name))) {
			return true
		}
	}
	provider := s.before.resolveClass(dex.ToDescriptor(component.Name))
	return s.traceMethod(provider.FindVirtual("attachInfo",
		"(Landroid/content/Context;Landroid/content/pm/ProviderInfo;)V")) ||
		s.traceMethod(provider.FindVirtual("onCreate", "()Z"))
}

// traceComponent follows the reflective instantiation of class, which may be nil.
func (s *startupTracer) traceComponent(class *link.Class) bool {
	return class != nil && (s.traceInstantiation(class, true) || s.traceMethod(class.FindDeclaredMethod("<init>", "()V")))
}

func (s *startupTracer) record(kind startupEventKind, class string) bool {
	return s.recordEvent(startupEvent{kind, dex.FieldRef{Class: class}})
}

// recordEvent reports whether event is new.
func (s *startupTracer) recordEvent(event startupEvent) bool {
	if s.recorded[event] {
		return false
	}
	s.recorded[event], s.startup.events = true, append(s.startup.events, event)
	return true
}

// recordInitialization returns class and those of its superclasses that were not yet initialized, in the order in
// which their initializers run.
func (s *startupTracer) recordInitialization(class *link.Class) (classes []*link.Class) {
	for ; class != nil && !class.IsBoot && s.record(initializesClass, class.Name); class = class.Super {
		s.record(loadsClass, class.Name)
		classes = append(classes, class)
	}
	slices.Reverse(classes)
	return classes
}

func (s *startupTracer) traceInitializer(class *link.Class) bool {
	return slices.ContainsFunc(s.recordInitialization(class), func(class *link.Class) bool {
		return s.traceMethod(class.FindDeclaredMethod("<clinit>", "()V"))
	})
}

// traceInstantiation also follows the earlier virtual calls that can reach class, because each method is traced once.
func (s *startupTracer) traceInstantiation(class *link.Class, isShared bool) bool {
	if class.IsBoot {
		return false
	}
	types, isFirst := append(listAllSupertypes(class), class), !slices.Contains(s.instances[class.Name], class)
	for _, super := range types {
		if isShared && !super.IsBoot {
			s.record(sharesInstance, super.Name)
		}
		if isFirst {
			s.instances[super.Name] = append(s.instances[super.Name], class)
		}
	}
	return s.traceInitializer(class) || isFirst && slices.ContainsFunc(types, func(super *link.Class) bool {
		return slices.ContainsFunc(s.calls[super.Name], func(ref dex.MethodRef) bool {
			return s.traceMethod(class.FindVirtual(ref.Name, string(ref.Proto)))
		})
	})
}

func (s *startupTracer) traceMethod(m *link.Method) bool {
	if m != nil && m.Owner.IsBoot && m.Name == "attachBaseContext" && !s.hasContext {
		s.hasContext, s.assumedEventCount = true, len(s.startup.events)
	}
	if m == nil || m.Owner.IsBoot || s.startup.hasRun(m.Ref()) || s.depth > maxStartupDepth {
		return false
	}
	s.startup.methods[m.Ref()] = len(s.startup.events)
	code, file := decodeInsns(m.MethodDef), m.Owner.Dex.File
	defer func(wasInside bool) { s.depth, s.isInsideLibrary = s.depth-1, wasInside }(s.isInsideLibrary)
	s.depth++
	s.isInsideLibrary = s.isInsideLibrary || strings.Contains(m.Owner.Name, "/multidex/") ||
		slices.ContainsFunc(code, func(in link.Insn) bool {
			return in.Op == dex.OpConstString && slices.Contains(dexLoadingLogTags, file.String(in.Index))
		})
	for i := range code {
		loadsDex := !s.isInsideLibrary && isDexLoad(file, &code[i])
		if loadsDex && s.hasContext || s.traceInsn(m, code, i) {
			return true
		}
		if loadsDex {
			s.hasLoadedDex, s.assumedEventCount = true, len(s.startup.events)
		}
	}
	return false
}

// dexLoadingLogTags identify, even in an obfuscated app, the libraries that load dex files other than patches.
var dexLoadingLogTags = []string{"MultiDex", "DynamiteModule"}

func isDexLoad(file *dex.File, in *link.Insn) bool {
	if in.Op == dex.OpConstString {
		return file.String(in.Index) == "dexElements" || file.String(in.Index) == "pathList"
	}
	return in.Op == dex.OpNewInstance && strings.HasPrefix(file.Type(in.Index), "Ldalvik/system/") ||
		in.IsInvoke() && file.Method(in.Index).Name == "loadDex"
}

// traceInsn follows instruction i of code, the body of m.
func (s *startupTracer) traceInsn(m *link.Method, code []link.Insn, i int) bool {
	in, file := &code[i], m.Owner.Dex.File
	class := s.before.resolveClass(strings.TrimLeft(file.Type(getOwnerType(file, in.Op.Info().Index, in.Index)), "["))
	if class == nil {
		return false
	}
	if !class.IsBoot {
		s.record(loadsClass, class.Name)
	}
	switch {
	case in.Op == dex.OpNewInstance:
		return s.traceInstantiation(class, !class.IsBoot && escapes(code[i+1:], in.A))
	case in.IsFieldAccess() && in.Op >= dex.OpSget:
		field := s.before.resolveField(file.Field(in.Index))
		if field != nil && in.IsPut() && m.Name != "<clinit>" {
			s.recordEvent(startupEvent{writesStatic, dex.FieldRef{Class: field.Owner.Name, Name: field.Name, Type: field.Type}})
		}
		return field != nil && s.traceInitializer(field.Owner)
	case !in.IsInvoke():
		return false
	}
	ref := file.Method(in.Index)
	switch {
	case class.IsBoot && slices.Contains([]string{"forName", "loadClass", "newInstance"}, ref.Name):
		return s.traceReflection(ref.Name, file, code[:i])
	case in.Op == dex.OpInvokeVirtual, in.Op == dex.OpInvokeInterface:
		return s.traceVirtualCall(class, ref)
	}
	callee := s.before.resolveMethod(ref)
	if in.Op == dex.OpInvokeSuper && !class.IsInterface() {
		callee = m.Owner.Super.FindVirtual(ref.Name, string(ref.Proto))
	}
	return callee != nil && (callee.IsStatic() && s.traceInitializer(callee.Owner) || s.traceMethod(callee))
}

// escapes reports whether code stores, returns or passes on the object in register, other than as a receiver.
func escapes(code []link.Insn, register uint16) bool {
	for i := range code {
		switch in := &code[i]; {
		case in.Op == dex.OpInvokeStatic && slices.Contains(in.Args, register),
			len(in.Args) > 0 && slices.Contains(in.Args[1:], register),
			in.Op == dex.OpMoveObject && in.B == register,
			in.A == register && slices.Contains(objectStores, in.Op):
			return true
		case writesRegister(in) && in.A == register:
			return false
		}
	}
	return false
}

var objectStores = []dex.Opcode{dex.OpAputObject, dex.OpIputObject, dex.OpSputObject, dex.OpReturnObject}

// traceReflection follows a call of the platform's method name, for the class whose name or literal is the nearest in
// the preceding code.
func (s *startupTracer) traceReflection(name string, file *dex.File, preceding []link.Insn) bool {
	var class *link.Class
	for i := len(preceding) - 1; i >= 0 && class == nil; i-- {
		if in := &preceding[i]; in.Op == dex.OpConstString {
			class = s.before.resolveClass(dex.ToDescriptor(file.String(in.Index)))
		} else if in.Op == dex.OpConstClass && name == "newInstance" && s.base.Defines(file.Type(in.Index)) {
			class = s.before.resolveClass(file.Type(in.Index))
		}
	}
	switch {
	case class == nil:
		s.usesReflection = s.usesReflection || name == "newInstance"
	case name == "newInstance":
		return s.traceComponent(class)
	case name == "forName":
		return s.traceInitializer(class)
	case !class.IsBoot:
		s.record(loadsClass, class.Name)
	}
	return false
}

// traceVirtualCall follows a call of ref, which names class.
func (s *startupTracer) traceVirtualCall(class *link.Class, ref dex.MethodRef) bool {
	traceOverride := func(receiver *link.Class) bool {
		return s.traceMethod(receiver.FindVirtual(ref.Name, string(ref.Proto)))
	}
	if !class.IsBoot && !slices.Contains(s.calls[class.Name], ref) {
		s.calls[class.Name] = append(s.calls[class.Name], ref)
	}
	if receivers := s.instances[class.Name]; len(receivers) > 0 || class.IsBoot {
		// A call through Object would reach every instance, though its receiver is usually the platform's.
		return class.Name != link.Object && slices.ContainsFunc(receivers, traceOverride)
	}
	// The receiver was not instantiated by visible code. Its class is known if there is only one candidate.
	candidates := filterSlice(mapSlice(s.addSubtypes(class.Name), s.before.resolveClass), isConcrete)
	if s.usesReflection && len(candidates) == 1 {
		return s.traceComponent(candidates[0]) || traceOverride(candidates[0])
	}
	return traceOverride(class)
}
