package link

import "github.com/patchproof/patchproof/devices/apilevel"

// Layout names an algorithm that gives fields their offsets.
type Layout uint8

// The layouts.
const (
	LayoutSwapped Layout = iota // Dalvik's computeFieldOffsets
	LayoutByName                // references, wide fields, other fields; at least a word each
	LayoutBySize                // as LayoutByName, but other fields are ordered by size and type
	LayoutPacked                // fields take their own size, and fill gaps
)

// Backend names the compiler that turns a method into machine code.
type Backend uint8

// The backends.
const (
	NoBackend       Backend = iota
	Quick                   // inlines a few fixed shapes
	EarlyOptimizing         // inlines what cannot throw, and delegates unsupported methods to Quick
	Optimizing              // inlines calls and loops too, and finds inlined frames by index
)

// AcceptancePolicy selects the check that an up-to-date oat file must pass before a loader uses it.
type AcceptancePolicy uint8

// The tests.
const (
	AcceptAlways       AcceptancePolicy = iota
	AcceptByClassPath                   // a matching class path, or no duplicate class
	AcceptByContext                     // a matching or unknown loader context, or no duplicate class
	AcceptMatchingOnly                  // a matching loader context
)

// ThrowPruning selects the calls of an always-throwing method after which the compiler emits no code.
type ThrowPruning uint8

// The extents of SimplifyAlwaysThrows.
const (
	PruneNothing    ThrowPruning = iota
	PruneLoneCalls               // a call that is alone in its branch, in a method without a try block
	PruneOutsideTry              // any call outside a try block, even if only its constant arguments make it throw
)

// DeferredChecks selects the verification failures that dex2oat leaves to the instructions, so that the runtime does
// not verify their class again.
type DeferredChecks uint8

// The extents of CanRuntimeHandleVerificationFailure.
const (
	DeferNothing      DeferredChecks = iota
	DeferAccessChecks                // inaccessible members and missing classes
	DeferAllChecks                   // also missing methods; the vdex lists the assignments of missing classes
)

// FrameLookup selects the dex file in which the runtime looks up the method index of an inlined frame.
type FrameLookup uint8

// The variants of GetResolvedMethod.
const (
	ResolveInOwnDex   FrameLookup = iota // the one that it was compiled from; the class is loaded if necessary
	LookUpInCallerDex                    // that of the method found for the enclosing frame
	LookUpInOwnDex                       // the one that it was compiled from; the class must be loaded
)

// InlineLimits bounds an optimizing compiler's inliner. Zero means no limit.
type InlineLimits struct {
	CodeUnits         int  // of the callee
	CallerCodeUnits   int  // of the caller
	Depth             int  // levels of inlining
	Instructions      int  // of the callee's own graph
	TotalInstructions int  // of the outermost graph, with all that it has inlined
	Registers         int  // summed over the callers, for a callee that calls the runtime
	Recursion         int  // copies of one method in a chain
	Throws            bool // a callee may have a branch that throws
	InterfaceCalls    bool // a callee may make an interface call
	SmallInstructions int  // a callee with fewer is inlined even beyond TotalInstructions
	TryBlocks         bool // a callee may have a try block, unless the call is in one; and may throw inside a try block
	SkipsThrowBlocks  bool // a call in a basic block that ends with a throw is not inlined
	PatternsFirst     bool // a callee of a fixed trivial shape is exempt from the other limits
	RegistersLimitAll bool // Registers also applies to a callee that does not call the runtime
	FaultyCallees     bool // a callee may have verification failures that the compiler can handle
	ResolvedCallsOnly bool // a callee may not make a call that the compiler could not resolve
	NeverInline       bool // the annotation dalvik.annotation.optimization.NeverInline is honored
	InexactReceivers  bool // a call has a known target if that is final in the receiver's declared type
	AnyDex            bool // a callee from another dex of the oat file may call the runtime
	OtherDexTypes     bool // a callee from another dex may load classes by its own indexes
}

// Rules describes the behavior that differs between releases.
type Rules struct {
	API           int
	Dalvik        bool // pre-verifies at install, and checks for an unexpected dex
	MaxDexVersion int

	Layout             Layout
	SmallestGapFirst   bool // FieldGapsComparator sorts in reverse
	BestFitGaps        bool // a field takes the smallest gap that it fits (FieldGaps::ReleaseGap)
	PointerSize        int  // that of the recorded devices, in bytes; it is the size of a vtable entry
	ClassHeader        int  // bytes of a class object before its embedded vtable
	IMTSize            int
	IMTByName          bool // a slot comes from a hash of the method's name, not from its dex index
	IMTDefaultsByIndex bool // the slot of a default method is its index in the interface
	StructuralCheck    bool // CheckSuperClassChange
	FinalSuperError    string
	DefaultMethods     bool

	MissingClassIsSoft  bool // a reference to a missing class defers verification to run time
	MissingNewIsSoft    bool // constructing a missing class defers verification to run time
	WrongHolderIsHard   bool // using a field on an object of another class rejects the class
	AbstractNewIsHard   bool // using a new object of an abstract class rejects the class
	StickyThrow         bool // the verifier stops after the first instruction that must throw
	MissingReturnIsHard bool // returning a missing class as another rejects the class, from target SDK 30
	VerifiesPastFaults  bool // the run-time verifier continues after an instruction that must throw
	DeferredChecks      DeferredChecks

	Quickens            bool
	QuickensNarrowGets  bool // iget-boolean, -byte, -char and -short
	QuickenNeedsCast    bool // VerificationResults keeps no record of other uncompiled methods
	QuickensUnverified  bool // under verify-none
	KeepsStoredDex      bool // an uncompressed dex is used in place, and so is not quickened
	Backend             Backend
	Inline              InlineLimits
	ThrowPruning        ThrowPruning
	PrunesAfterCatchers bool // a callee with a try block may be found to throw for its constant arguments
	Devirtualizes       bool // a call with a known target that is not inlined becomes direct (HInliner::TryDevirtualize)
	ChecksOwnClassInit  bool // an instance method checks that its class is initialized, unless that runs no code
	FoldsStringLength   bool
	FrameLookup         FrameLookup
	SeparatesClassInit  bool // compiled code initializes a cached class without resolving its index again
	LinksBootMethods    bool // compiled code calls a boot method without resolving it
	LinksImageClasses   bool // likewise for the classes and methods of its app image
	UsesNterp           bool // compiled code calls an interpreted method without artQuickToInterpreterBridge

	BSS                 bool // compiled code caches strings, types and methods apart from the dex cache
	CrossDexIsFatal     bool // for target SDK 28, when an inlined frame resolves into another dex
	LenientInterpreter  bool // verified code skips the check of a method's kind
	ChecksFieldReads    bool // the interpreter checks access for every iget that is not quickened
	ChecksStatics       bool // the interpreter checks access for every sget, and every sput of a number
	ChecksNew           bool // the interpreter refuses to instantiate an abstract class, even in verified code
	CheckedTrampoline   bool // compiled code checks access when it resolves a method
	TrampolineNeedsCode bool // it aborts if that method is abstract
	RecordsInitiators   bool // a loader records the classes that it delegated to other loaders
	RethrowsFailure     bool // a failed class throws its first error again, not a new one
	FindsFailedClasses  bool // a class that failed after linking can still be looked up
	CodeByLocation      bool // the first oat file opened for a dex location is reused, and supplies its code
	OneLoaderPerDex     bool
	FaultsThrow         bool // any bad address in compiled code becomes a NullPointerException

	OatVersion       string
	OatDirectory     bool // an odex is in oat/ISA beside its dex, not in ISA
	ReusesOpenOat    bool // any oat file that is open in the process is reused, whatever its path
	LeavesEmptyOat   bool // after a failed dex2oat
	ReadsSections    bool // an oat file must be complete, including its section table
	NeedsOutput      bool // a loader that names no output does not compile
	SkipsOutputCheck bool // a loader starts dex2oat without checking that it can create the output file
	AppImages        bool
	CompletesImages  bool // the image also has the supertypes and the catch types of the profile's classes
	Vdex             bool
	Acceptance       AcceptancePolicy
	LoaderFilter     string // what a class loader compiles with; empty if it never does

	StandaloneVdex       bool // a vdex is used even if its oat file is missing or was compiled for another context
	EmptyProfileVerifies bool // speed-profile with an empty profile is verify
	RuntimeImages        bool // the runtime writes an app image for an app that has no machine code
	ExtendsRuntimeImage  bool // it does so again in a process that loaded one
}

const (
	errChange = "Ljava/lang/IncompatibleClassChangeError;"
	errVerify = "Ljava/lang/VerifyError;"
	errAccess = "Ljava/lang/IllegalAccessError;"
)

// byLevel maps each API level that changed a setting to its new value.
type byLevel[T any] map[int]T

// get returns the value in effect at api, which is zero before the first entry.
func (values byLevel[T]) get(api int) T {
	if value, ok := values[api]; ok || api < apilevel.Min() {
		return value
	}
	return values.get(api - 1)
}

// GetRules returns the rules of api, or false if it is out of range. The rules of the levels in apilevel.Recorded
// are checked against recordings; the others are derived from the runtime's source.
func GetRules(api int) (*Rules, bool) {
	if api < apilevel.Min() || api > apilevel.Max() {
		return nil, false
	}
	isIn := func(first, end int) bool { return api >= first && api < end }
	return &Rules{
		API:    api,
		Dalvik: api < apilevel.ART,
		MaxDexVersion: byLevel[int]{
			apilevel.KitKat: 36, apilevel.ART: 35, apilevel.Nougat: 37, apilevel.Oreo: 38, apilevel.Pie: 39, apilevel.R: 40,
		}.get(api),

		Layout: byLevel[Layout]{
			apilevel.ART: LayoutByName, apilevel.LollipopMR1: LayoutBySize, apilevel.Marshmallow: LayoutPacked,
		}.get(api),
		SmallestGapFirst: api == apilevel.Marshmallow,
		BestFitGaps:      api >= apilevel.S,
		PointerSize:      byLevel[int]{apilevel.KitKat: 4, apilevel.Q: 8}.get(api),
		ClassHeader: byLevel[int]{
			apilevel.ART: 108 + 64*4 + 4, apilevel.Marshmallow: 136 + 64*4 + 4, apilevel.Nougat: 128 + 8, apilevel.Oreo: 120 + 8,
			apilevel.Q: 120 + 16,
		}.get(api),
		IMTSize:            byLevel[int]{apilevel.ART: 64, apilevel.Oreo: 43}.get(api),
		IMTByName:          api >= apilevel.Oreo,
		IMTDefaultsByIndex: api >= apilevel.S,
		StructuralCheck:    isIn(apilevel.LollipopMR1, apilevel.OreoMR1),
		FinalSuperError:    byLevel[string]{apilevel.KitKat: errChange, apilevel.Oreo: errVerify}.get(api),
		DefaultMethods:     api >= apilevel.Nougat,

		MissingClassIsSoft:  api >= apilevel.Pie,
		MissingNewIsSoft:    isIn(apilevel.ART, apilevel.Nougat),
		WrongHolderIsHard:   api >= apilevel.Nougat,
		AbstractNewIsHard:   isIn(apilevel.ART, apilevel.Nougat),
		StickyThrow:         isIn(apilevel.ART, apilevel.Marshmallow),
		MissingReturnIsHard: api == apilevel.R,
		VerifiesPastFaults:  api >= apilevel.Tiramisu,
		DeferredChecks:      byLevel[DeferredChecks]{apilevel.R: DeferAccessChecks, apilevel.S: DeferAllChecks}.get(api),

		Quickens:           api < apilevel.NoQuickening,
		QuickensNarrowGets: !isIn(apilevel.ART, apilevel.Marshmallow),
		QuickenNeedsCast:   api == apilevel.LollipopMR1,
		QuickensUnverified: api == apilevel.Lollipop,
		KeepsStoredDex:     api >= apilevel.Pie,
		Backend: byLevel[Backend]{
			apilevel.ART: Quick, apilevel.Marshmallow: EarlyOptimizing, apilevel.Nougat: Optimizing,
		}.get(api),
		Inline: getInlineLimits(api),
		ThrowPruning: byLevel[ThrowPruning]{
			apilevel.Pie: PruneLoneCalls, apilevel.UpsideDownCake: PruneOutsideTry,
		}.get(api),
		PrunesAfterCatchers: api == apilevel.UpsideDownCake,
		Devirtualizes:       api >= apilevel.S,
		ChecksOwnClassInit:  api >= apilevel.Q,
		FoldsStringLength:   api >= apilevel.UpsideDownCake,
		FrameLookup: byLevel[FrameLookup]{apilevel.Oreo: LookUpInCallerDex,
			apilevel.Tiramisu: LookUpInOwnDex}.get(api),
		SeparatesClassInit: api >= apilevel.Q,
		LinksBootMethods:   api >= apilevel.Q,
		LinksImageClasses:  api >= apilevel.VanillaIceCream,
		UsesNterp:          api >= apilevel.R,

		BSS:                 api >= apilevel.Oreo,
		CrossDexIsFatal:     isIn(apilevel.Pie, apilevel.Tiramisu),
		LenientInterpreter:  api >= apilevel.Pie,
		ChecksFieldReads:    isIn(apilevel.Nougat, apilevel.R),
		ChecksStatics:       isIn(apilevel.Nougat, apilevel.Oreo),
		ChecksNew:           api >= apilevel.Oreo,
		CheckedTrampoline:   api >= apilevel.Pie,
		TrampolineNeedsCode: api >= apilevel.Tiramisu,
		RecordsInitiators:   !isIn(apilevel.ART, apilevel.Oreo),
		RethrowsFailure:     api >= apilevel.Nougat,
		FindsFailedClasses:  api >= apilevel.Oreo,
		CodeByLocation:      isIn(apilevel.ART, apilevel.Marshmallow),
		OneLoaderPerDex:     api >= apilevel.Oreo,
		FaultsThrow:         isIn(apilevel.ART, apilevel.Oreo),

		OatVersion: byLevel[string]{
			apilevel.ART: "039", apilevel.LollipopMR1: "045", apilevel.Marshmallow: "064", apilevel.Nougat: "088",
			apilevel.Pie: "138", apilevel.R: "183", apilevel.S: "199", apilevel.UpsideDownCake: "230",
			apilevel.VanillaIceCream: "254",
		}.get(api),
		OatDirectory:     api >= apilevel.Marshmallow,
		ReusesOpenOat:    api == apilevel.Marshmallow,
		LeavesEmptyOat:   api == apilevel.Lollipop,
		ReadsSections:    api == apilevel.LollipopMR1,
		NeedsOutput:      isIn(apilevel.Nougat, apilevel.Oreo),
		SkipsOutputCheck: api == apilevel.Marshmallow, // ended by OatFileAssistant::GenerateOatFile
		AppImages:        api >= apilevel.Profiles,
		CompletesImages:  api >= apilevel.VanillaIceCream,
		Vdex:             api >= apilevel.Oreo,
		Acceptance: byLevel[AcceptancePolicy]{
			apilevel.Nougat: AcceptByClassPath, apilevel.OreoMR1: AcceptByContext, apilevel.S: AcceptMatchingOnly,
		}.get(api),
		LoaderFilter: byLevel[string]{
			apilevel.KitKat: apilevel.Dexopt, apilevel.ART: "speed", apilevel.Oreo: "quicken", apilevel.Q: "",
		}.get(api),

		StandaloneVdex:       api >= apilevel.S,
		EmptyProfileVerifies: api >= apilevel.S,
		RuntimeImages:        api >= apilevel.UpsideDownCake,
		ExtendsRuntimeImage:  api == apilevel.UpsideDownCake,
	}, true
}

func getInlineLimits(api int) InlineLimits {
	if api < apilevel.Oreo {
		return byLevel[InlineLimits]{
			apilevel.Marshmallow: {CodeUnits: 100, Depth: 5},
			apilevel.Nougat:      {CodeUnits: 32, CallerCodeUnits: 4096, Depth: 3, Instructions: 32, Registers: 64},
		}.get(api)
	}
	inclusive := byLevel[int]{apilevel.S: 1}.get(api) // a budget may be used up, not only approached
	return InlineLimits{
		CodeUnits: 32, Recursion: 4,
		TotalInstructions: 1024 + inclusive, SmallInstructions: 3 + inclusive, Registers: 32 + inclusive,
		Throws: true, InterfaceCalls: true, OtherDexTypes: true,
		AnyDex:            api >= apilevel.Tiramisu,
		FaultyCallees:     api >= apilevel.Tiramisu,
		TryBlocks:         api >= apilevel.UpsideDownCake,
		SkipsThrowBlocks:  api >= apilevel.UpsideDownCake,
		ResolvedCallsOnly: api >= apilevel.UpsideDownCake,
		NeverInline:       api >= apilevel.UpsideDownCake,
		PatternsFirst:     api >= apilevel.VanillaIceCream,
		InexactReceivers:  api >= apilevel.VanillaIceCream,
		RegistersLimitAll: api >= apilevel.Baklava,
	}
}

// SupportsDexVersion reports whether the runtime opens a dex file of version. ART skipped 036, which Dalvik accepted by
// mistake.
func (r *Rules) SupportsDexVersion(version int) bool {
	return version <= r.MaxDexVersion && (r.Dalvik || version != 36)
}
