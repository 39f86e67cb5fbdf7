package link

import (
	"fmt"
	"slices"
	"sync"
)

// Profile is what speed-profile compiles and preloads.
type Profile struct {
	Classes []string // descriptors
	Methods []string // the hot ones, as "Lapp/C;->m(I)I"
}

// Options are the settings of one run of dexopt or dex2oat.
type Options struct {
	Filter               string // a compiler filter; Dalvik ignores it
	NoVerify, NoOptimize bool   // dexopt's v=n and o=n
	Debuggable           bool
	InlineMaxCodeUnits   *int
	Profile              *Profile
	// Trusting plans a method without verifying the rest of its class, as if that had passed.
	Trusting bool `json:",omitempty"`
}

// filterLevel orders the compiler filters by the work that they do.
type filterLevel uint8

const (
	assumeVerified filterLevel = iota
	extract
	verify
	quicken
	compileHot
	compileAll
)

var filters = map[string]filterLevel{
	"verify-none": assumeVerified, "assume-verified": assumeVerified,
	"verify-at-runtime": extract, "extract": extract,
	"verify": verify, "verify-profile": verify,
	"interpret-only": quicken, "quicken": quicken,
	"space-profile": compileHot, "speed-profile": compileHot, "everything-profile": compileHot,
	"space": compileAll, "balanced": compileAll, "time": compileAll, "speed": compileAll, "everything": compileAll,
}

// GeneratesCode reports whether the filter generates machine code.
func (o Options) GeneratesCode() bool { return filters[o.Filter] >= compileHot }

// IsEmpty reports whether p is nil or lists nothing.
func (p *Profile) IsEmpty() bool { return p == nil || len(p.Classes)+len(p.Methods) == 0 }

// Status is what a compilation established about a class.
type Status uint8

// The statuses.
const (
	Unverified Status = iota // verified at run time, which loads the classes that it references
	Verified                 // on Dalvik, pre-verified
	Rejected
	NeedsAccessChecks // not verified again; its instructions make the checks that failed
	NeedsTypeChecks   // like NeedsAccessChecks, if the runtime finds that ListAssignments is satisfied
)

// Compilation models an odex or oat file: dex files that are linked against the boot classes only.
type Compilation struct {
	Options
	Dex []*Dex
	// Considers, if set before the first Plan, limits the callees that the outermost method may inline. It
	// saves the work for the other callees, and must not call the Compilation.
	Considers func(callee *Method) bool

	linker *Linker
	level  filterLevel
	hot    map[string]bool

	mu          *sync.Mutex
	verifies    verifierRules
	classes     map[string]*Class
	verdicts    map[*Method]*methodVerdict
	statuses    map[*Class]Status
	assignments map[*Class][]Assignment
	plans       map[*MethodDef]*Plan
	image       func() []*Class
}

// Compile returns a compilation of files, which is evaluated lazily. On Dalvik, files has one element.
func (l *Linker) Compile(files []*Dex, options Options) (*Compilation, error) {
	c := &Compilation{
		Options: options, Dex: files, linker: l, level: quicken, hot: map[string]bool{},
		mu: new(sync.Mutex), verifies: l.getVerifierRules(), classes: map[string]*Class{}, statuses: map[*Class]Status{},
		verdicts: map[*Method]*methodVerdict{}, plans: map[*MethodDef]*Plan{}, assignments: map[*Class][]Assignment{},
	}
	if level, ok := filters[options.Filter]; ok && !l.Dalvik {
		c.level = level
	} else if !l.Dalvik {
		return nil, fmt.Errorf("unknown compiler filter %q", options.Filter)
	}
	if options.Profile != nil {
		for _, m := range options.Profile.Methods {
			c.hot[m] = true
		}
	}
	c.image = sync.OnceValue(func() []*Class {
		if !l.AppImages || c.Profile == nil {
			return nil
		}
		if l.CompletesImages {
			return c.SelectImageClasses(c.addImageDependencies(c.Profile.Classes))
		}
		return c.SelectImageClasses(c.Profile.Classes)
	})
	return c, nil
}

// Reuse shares the cached results of earlier, a compilation of the same dex files by the same linker. The
// linker's rules may have changed in between, except for the class layout.
func (c *Compilation) Reuse(earlier *Compilation) {
	c.mu, c.classes = earlier.mu, earlier.classes
	if c.verifies == earlier.verifies {
		c.verdicts = earlier.verdicts
	}
}

// FindClass returns a class as the compiler saw it, or nil if it is missing or could not be linked.
func (c *Compilation) FindClass(descriptor string) *Class {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.findClass(descriptor)
}

// MaxHierarchy limits the depth of a class hierarchy that is being loaded.
const MaxHierarchy = 512

func (c *Compilation) findClass(descriptor string) *Class { return c.findClassAtDepth(descriptor, 0) }

func (c *Compilation) findClassAtDepth(descriptor string, depth int) *Class {
	class, seen := c.classes[descriptor]
	if seen || descriptor == "" || depth > MaxHierarchy {
		return class
	}
	c.classes[descriptor] = nil // ends a circular hierarchy
	if descriptor[0] == '[' {
		class = c.linker.GetArrayClass(c.findClassAtDepth(descriptor[1:], depth+1))
	} else {
		class = c.defineClass(descriptor, depth+1)
	}
	c.classes[descriptor] = class
	return class
}

func (c *Compilation) defineClass(descriptor string, depth int) *Class {
	if class := c.linker.FindBootClass(descriptor); class != nil {
		return class
	}
	for _, d := range c.Dex {
		def := d.FindDef(descriptor)
		if def == nil {
			continue
		}
		super := c.findClassAtDepth(def.SuperName, depth)
		var interfaces []*Class
		for _, name := range def.InterfaceNames {
			interfaces = append(interfaces, c.findClassAtDepth(name, depth))
		}
		if super == nil || slices.Contains(interfaces, nil) {
			return nil
		}
		class, _ := c.linker.Link(def, super, interfaces, super.IsBoot)
		return class
	}
	return nil
}

// findClassByDef returns the class linked from def, or nil if linking failed or another definition shadows def.
func (c *Compilation) findClassByDef(def *Def) *Class {
	if class := c.findClass(def.Name); class != nil && class.Def == def {
		return class
	}
	return nil
}

// compilerScope is the Scope of one dex file at compile time.
type compilerScope struct {
	*Compilation
	dex *Dex
}

// Type fails on Dalvik for a boot class that the dex defines too (CLASS_MULTIPLE_DEFS).
func (s compilerScope) Type(index uint32) *Class {
	class := s.findClass(s.dex.File.Type(index))
	if s.linker.Dalvik && class != nil && class.IsBoot && s.dex.FindDef(class.Name) != nil {
		return nil
	}
	return class
}

func (s compilerScope) Find(_ *Class, descriptor string) *Class { return s.findClass(descriptor) }
func (s compilerScope) HasIncompatibleClassChange() bool        { return false }
func (s compilerScope) HasSameLoader(c *Class) bool             { return !c.IsBoot }

// GetStatus returns what the compilation recorded for a class of its dex files.
func (c *Compilation) GetStatus(def *Def) Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	if class := c.findClassByDef(def); class != nil {
		return c.getStatus(class)
	}
	return Unverified
}

func (c *Compilation) getStatus(class *Class) Status {
	return getOrCompute(c.statuses, class, c.verifyClass)
}

func getOrCompute[K comparable, V any](cache map[K]V, key K, compute func(K) V) V {
	value, ok := cache[key]
	if !ok {
		value = compute(key)
		cache[key] = value
	}
	return value
}

// getPlanningStatus is like getStatus, but honors Options.Trusting.
func (c *Compilation) getPlanningStatus(class *Class) Status {
	if c.Trusting && !c.NoVerify {
		return Verified
	}
	return c.getStatus(class)
}

// verifyClass follows verifyAndOptimizeClass and ClassLinker::VerifyClass.
func (c *Compilation) verifyClass(class *Class) Status {
	switch {
	case class.IsBoot, c.level == assumeVerified:
		return Verified
	case c.NoVerify, c.level == extract:
		return Unverified
	}
	inherited := Verified
	if !c.linker.Dalvik {
		inherited = c.getStatus(class.Super)
	}
	if inherited == Rejected {
		return Rejected
	}
	var all methodVerdict
	for i := range class.Methods {
		switch verdict := c.getVerdict(&class.Methods[i]); {
		case verdict.rejected != "" && !c.linker.Dalvik:
			return Rejected
		case verdict.rejected != "":
			inherited = Unverified
		default:
			all.faults = append(all.faults, verdict.faults...)
		}
	}
	isRetried := inherited == Unverified || inherited == NeedsTypeChecks
	switch deferred := c.linker.DeferredChecks; {
	case len(all.faults) == 0 && !isRetried:
		return Verified
	case deferred == DeferAllChecks && !all.hasFault(badType):
		if isRetried || all.hasFault(NoClass) {
			return NeedsTypeChecks
		}
		return NeedsAccessChecks
	case deferred == DeferAccessChecks && len(all.faults) > 0 && !all.hasFault(NoClass) && c.canCompile(&all):
		return NeedsAccessChecks
	}
	return Unverified
}

// canCompile is CanCompilerHandleVerificationFailure.
func (c *Compilation) canCompile(verdict *methodVerdict) bool {
	return !verdict.hasFault(badType, NoField) &&
		(c.linker.DeferredChecks == DeferAllChecks || !verdict.hasFault(NoMethod, ClassChange, NoInstance))
}

// assignmentScope collects the assignments of a verification.
type assignmentScope struct {
	compilerScope
	assignments []Assignment
}

func (s *assignmentScope) recordAssignment(a Assignment) {
	if !slices.Contains(s.assignments, a) {
		s.assignments = append(s.assignments, a)
	}
}

// ListAssignments returns what the vdex records for def, whose status is NeedsTypeChecks. To initialize the class,
// VdexFile::ComputeClassStatus loads both classes of each assignment.
func (c *Compilation) ListAssignments(def *Def) []Assignment {
	c.mu.Lock()
	defer c.mu.Unlock()
	return getOrCompute(c.assignments, c.findClassByDef(def), func(class *Class) []Assignment {
		scope := &assignmentScope{compilerScope: compilerScope{c, def.Dex}}
		for i := range class.Methods {
			c.linker.verifyMethod(&class.Methods[i], scope, true)
		}
		return scope.assignments
	})
}

func (c *Compilation) getVerdict(m *Method) *methodVerdict {
	return getOrCompute(c.verdicts, &m.Owner.Methods[m.Pos], func(m *Method) *methodVerdict {
		return new(*c.linker.verifyMethod(m, compilerScope{c, m.Owner.Dex}, true)) // copied, to free the verifier
	})
}

// isInitialized reports whether dex2oat can initialize class, which it does only if no code has to run.
func (c *Compilation) isInitialized(class *Class) bool {
	return class.IsBoot ||
		c.getStatus(class) == Verified && class.FindDeclaredMethod("<clinit>", "()V") == nil && c.isInitialized(class.Super)
}

// ListImageClasses returns the classes of the app image, if one is written, supertypes first.
func (c *Compilation) ListImageClasses() []*Class { return c.image() }

// addImageDependencies follows CompilerDriver::LoadImageClasses. It returns descriptors with, transitively, their
// supertypes and the types that their methods catch.
func (c *Compilation) addImageDependencies(descriptors []string) (all []string) {
	seen := map[*Class]bool{}
	for pending := slices.Clone(descriptors); len(pending) > 0; pending = pending[1:] {
		class := c.FindClass(pending[0])
		if class == nil || class.IsBoot || class.Elem != nil || seen[class] {
			continue
		}
		seen[class], all = true, append(all, class.Name)
		pending = append(append(pending, class.SuperName), class.InterfaceNames...)
		for i := range class.Methods {
			if code := class.Methods[i].Code(); code != nil && code.Err == nil {
				code.VisitCatchTypes(func(index uint32) { pending = append(pending, class.Dex.File.Type(index)) })
			}
		}
	}
	return all
}

// SelectImageClasses follows ImageWriter::PruneAppImageClass: a class in descriptors is retained only if its supertypes
// are. Supertypes come first in the result.
func (c *Compilation) SelectImageClasses(descriptors []string) (image []*Class) {
	c.mu.Lock()
	defer c.mu.Unlock()
	listed, decided := map[string]bool{}, map[*Class]bool{}
	for _, name := range descriptors {
		listed[name] = true
	}
	var pruned func(class *Class) bool
	pruned = func(class *Class) bool {
		return !class.IsBoot && getOrCompute(decided, class, func(class *Class) bool {
			if !listed[class.Name] || class.Elem != nil || c.getStatus(class) == Rejected ||
				pruned(class.Super) || slices.ContainsFunc(class.Interfaces, pruned) {
				return true
			}
			image = append(image, class)
			return false
		})
	}
	for _, name := range descriptors {
		if class := c.findClass(name); class != nil {
			pruned(class)
		}
	}
	return image
}
