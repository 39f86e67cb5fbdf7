package check

// Kind is a type of finding. JSON has only its name.
type Kind struct {
	name, hazard, advice string
	effect               Effect
	addsCaller           bool // adding the caller's class to the patch fixes it
}

// Effect is the worst result of a kind of finding. A report lists the smaller values first.
type Effect int

// The effects.
const (
	Unusable Effect = iota
	Crash
	WrongResult
	OldCode
	NotDelivered
)

func (e Effect) String() string {
	return [...]string{"unusable", "crash", "wrong result", "old code", "not delivered"}[e]
}

// MarshalText implements encoding.TextMarshaler.
func (e Effect) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// allKinds are the results of newKind and newCallerKind.
var allKinds []Kind

func newKind(name, hazard string, effect Effect, advice string) Kind {
	allKinds = append(allKinds, Kind{name: name, hazard: hazard, advice: advice, effect: effect})
	return allKinds[len(allKinds)-1]
}

// newCallerKind returns a kind whose findings are fixed by adding the caller's class to the patch.
func newCallerKind(name, hazard string, effect Effect, advice string) Kind {
	allKinds = append(allKinds, Kind{name, hazard, advice, effect, true})
	return allKinds[len(allKinds)-1]
}

// MarshalText implements encoding.TextMarshaler.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.name), nil }

const (
	shipCaller    = "Ship the caller's class in the patch too (--fix does)"
	shipSubclass  = "Ship the subclass in the patch too (--fix does)"
	orPreResolve  = ", or have the loader resolve the patched classes first (pre-resolve)."
	keepLayout    = shipCaller + ", or leave the class's fields and virtual methods unchanged."
	shipResources = "Use a technique that ships resources and assets (merged-dex), or ship a new APK."
	rebuild       = "Rebuild the patch against this base and ship every class that changed"
)

// The kinds, which docs/check.md describes.
var (
	PreverifiedCaller   = newCallerKind("preverified-caller", "preverify", Crash, shipCaller+orPreResolve)
	PreverifiedSubclass = newCallerKind("preverified-subclass", "preverify", Crash, shipSubclass+orPreResolve)
	InlinedCopy         = newCallerKind("inlined-copy", "inlining", OldCode, shipCaller+".")
	InlinedIndex        = newCallerKind("inlined-index", "inlining", WrongResult, shipCaller+".")
	PrunedCaller        = newCallerKind("pruned-caller", "inlining", Crash, shipCaller+".")
	InlineCache         = newCallerKind("inline-cache", "inlining", OldCode, shipCaller+".")
	Devirtualized       = newCallerKind("devirtualised", "inlining", OldCode, shipCaller+".")
	TypeTest            = newCallerKind("type-test", "inlining", WrongResult, shipCaller+".")
	FieldOffset         = newCallerKind("field-offset", "layout", WrongResult, keepLayout)
	StaticOffset        = newCallerKind("static-offset", "layout", WrongResult, keepLayout)
	VTableSlot          = newCallerKind("vtable-slot", "layout", WrongResult, keepLayout)
	InterfaceSlot       = newCallerKind("interface-slot", "layout", WrongResult,
		shipCaller+", or omit the interface.")
	StructuralChange = newCallerKind("structural-change", "layout", Crash,
		shipSubclass+", or keep the superclass's member counts.")
	SwappedShape = newKind("swapped-shape", "layout", WrongResult,
		"Change method bodies only, or use a technique that replaces classes at a restart.")
	InAppImage = newKind("app-image", "appimage", OldCode,
		"From API 24 load the patch and the entire app in a new class loader "+
			"(merged-dex). Up to API 33 the app's --profile can rule this out.")
	LoadedEarly = newKind("loaded-early", "loading", OldCode,
		"Move the fix to a class that loads later, or ship a new APK that installs the patch earlier.")
	PlatformClass      = newKind("platform-class", "loading", OldCode, "Make the fix in the class's callers.")
	Dangling           = newKind("dangling", "loading", Crash, rebuild+", or keep what the caller references.")
	Unlinkable         = newKind("unlinkable", "loading", Crash, rebuild+", or leave the supertype unchanged.")
	Unverifiable       = newKind("unverifiable", "loading", Crash, rebuild+".")
	FailingInitializer = newKind("failing-initialiser", "loading", Crash,
		"Catch every exception in the static initializer, or load the patch with the entire app (merged-dex).")
	DuplicateClass = newKind("duplicate-class", "loading", Crash,
		"Leave the classes that load before the patch to the app's original loader, or do not share their state.")
	SwappedAccess = newKind("swapped-access", "loading", Crash,
		"Use only public classes and methods in the replacement, or access the others by reflection.")
	RenumberedLambda = newKind("renumbered-lambda", "loading", WrongResult,
		"Add a lambda or an anonymous class only after the existing ones, or ship all of them and restart the app.")
	SerialVersion = newKind("serial-version", "loading", Crash,
		"Declare the base's serialVersionUID in the class, so that stored objects stay readable.")
	MissingNative = newKind("native-method", "native", Crash, "Ship the library that implements the method.")
	TooNewAPI     = newKind("too-new-api", "platform", Crash, "Check Build.VERSION.SDK_INT before the call.")
	NewComponent  = newKind("manifest", "loading", NotDelivered,
		"A patch cannot change the manifest. Ship a new APK.")
	DexVersion  = newKind("dex-version", "platform", Unusable, "Build the patch with the app's own --min-api.")
	Unsupported = newKind("unsupported", "platform", Unusable, "Do not offer the patch to these devices.")
	WrongBase   = newKind("wrong-base", "integrity", Unusable,
		"Build the patch against the installed APK, with its mapping.")
	WrongSigner = newKind("wrong-signer", "integrity", Unusable,
		"Sign the patch with the app's key, as the last step.")
	WrongABI = newKind("abi", "native", Crash,
		"Ship the library for each ABI that the app has, and for no other.")
	ResourceID = newKind("resource-id", "resources", Crash,
		"Build the fix with the base's resource ids (aapt2 --stable-ids), or ship the resources too.")
	MovedName = newKind("moved-name", "integrity", Unusable,
		"Build the fix with R8's -applymapping and the base's mapping. The code is not checked further until then.")
	R8Inlined = newKind("r8-inlined", "inlining", OldCode,
		"Build the entire fix with R8 and -applymapping, and ship every class that differs (--fix does, from its APK).")
	ServiceProvider = newKind("service-provider", "loading", Crash,
		"Keep the names of services and providers (-applymapping), or put the new META-INF/services in a prepended jar.")
	ChangedResource     = newKind("resource", "resources", NotDelivered, shipResources)
	ChangedAsset        = newKind("asset", "resources", NotDelivered, shipResources)
	ChangedJavaResource = newKind("java-resource", "resources", NotDelivered,
		"Make the fix in code, or ship a new APK.")
)
