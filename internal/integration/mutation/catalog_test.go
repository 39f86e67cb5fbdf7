package mutation

import (
	"math"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// mutationsByKind is the catalog. A mutation's source is the public report or the SDK behavior that suggested it. The
// flaw is a variation of it, and says nothing about that SDK.
var mutationsByKind = map[string][]mutation{
	"components":      componentMutations,
	"identity":        identityMutations,
	"retained":        retainedMutations,
	"user data":       userDataMutations,
	"code shapes":     codeShapeMutations,
	"integrity":       integrityMutations,
	"life cycle":      lifecycleMutations,
	"unpatched app":   unpatchedAppMutations,
	"hidden crash":    hiddenCrashMutations,
	"hotness":         hotnessMutations,
	"runtime hazards": runtimeHazardMutations,
}

var componentMutations = []mutation{{
	name: "skips-activities", appliesTo: both, source: "Meituan-Dianping/Robust#123",
	description: "Treats Activities as loader classes and omits their changes.",
	editFix:     skipChanges(matchSupertype("android.app.Activity")),
}, {
	name: "skips-services", appliesTo: both, source: "Meituan-Dianping/Robust#123",
	description: "Omits the changes to Services.",
	editFix:     skipChanges(matchSupertype("android.app.Service", "android.app.IntentService")),
}, {
	name: "skips-receivers", appliesTo: both, source: "Meituan-Dianping/Robust#123",
	description: "Omits the changes to broadcast receivers.",
	editFix:     skipChanges(matchSupertype("android.content.BroadcastReceiver")),
}, {
	name: "declines-providers", appliesTo: both, source: "Meituan-Dianping/Robust#170",
	description: "Declines a change to a content provider.",
	editFix:     declineChanges(matchSupertype("android.content.ContentProvider")),
}, {
	name: "skips-views", appliesTo: both, source: "Meituan-Dianping/Robust#123",
	description: "Omits the changes to custom Views.",
	editFix:     skipChanges(matchSupertype("android.view.View", "android.view.ViewGroup", "android.widget.TextView")),
}, {
	name: "declines-parcelables", appliesTo: both, source: "Meituan-Dianping/Robust#170",
	description: "Declines a change to a Parcelable.",
	editFix:     declineChanges(matchSupertype("android.os.Parcelable")),
}, {
	name: "crashes-activities", appliesTo: both, source: "Tencent/tinker#1657",
	description: "Its Instrumentation hook expects an extra that only a stub Activity's Intent has.",
	decorator:   "Components.CrashesActivities",
}, {
	name: "unparcels-with-boot-loader", appliesTo: both, source: "Tencent/tinker#1657",
	description: "Its Instrumentation hook reads an Intent's extras without the app's class loader.",
	decorator:   "Components.UnparcelsWithBootLoader",
}, {
	name: "keeps-package-loader", appliesTo: cold, source: "Tencent/tinker#457",
	description: "Replaces the class loader of the base context, but not the one that creates components.",
	api:         apilevel.Pie, decorator: "Components.KeepsPackageLoader",
}, {
	name: "attaches-after-providers", appliesTo: hot, source: "Robust's PatchExecutor",
	description: "Loads the stored patch after the providers and Application.onCreate have run.",
	decorator:   "Components.AttachesAfterProviders",
}, {
	name: "patches-main-process-only", appliesTo: hot, source: "Robust's PatchExecutor",
	description: "Loads the patch only in the main process.",
	decorator:   "Components.PatchesMainProcessOnly",
}}

var identityMutations = []mutation{{
	name: "returns-proxy-application", appliesTo: both, source: "Tencent/tinker#1366",
	description: "getApplicationContext returns the SDK's proxy Application.",
	decorator:   "Identity.ReturnsProxyApplication",
}, {
	name: "keeps-context-loader", appliesTo: cold, source: "Tencent/tinker#457",
	description: "Leaves the replaced class loader as the context class loader.",
	api:         apilevel.NougatMR1, decorator: "Identity.KeepsContextLoader",
}, {
	name: "sets-boot-context-loader", appliesTo: both, source: "Tencent/tinker#457",
	description: "Restores the wrong context class loader after loading a patch.",
	decorator:   "Identity.SetsBootContextLoader",
}, {
	name: "changes-loader-type", appliesTo: cold, source: "Tencent/tinker#1445",
	description: "The app's class loader is no longer a PathClassLoader.",
	api:         apilevel.NougatMR1, decorator: "Identity.ChangesLoaderType",
}, {
	name: "inserts-parent-loader", appliesTo: cold, source: "the parent-loader scheme",
	description: "The parent of the app's class loader finds the app's classes.",
	decorator:   "Identity.InsertsParentLoader",
}, {
	name: "initializes-classes-early", appliesTo: both, source: "the method-swap scheme",
	description: "Preloads the app's classes and runs their static initializers.",
	decorator:   "Identity.InitializesClassesEarly",
}, {
	name: "removes-annotations", appliesTo: cold, source: "Tencent/tinker#428",
	description: "A changed class and method lose their runtime annotations.",
	editFix:     removeAnnotations(false),
}, {
	name: "removes-class-metadata", appliesTo: cold, source: "Tencent/tinker#428",
	description: "A changed class loses its generic signature and its enclosing class.",
	editFix:     removeAnnotations(true),
}}

var retainedMutations = []mutation{{
	name: "loses-java-resources", appliesTo: cold, source: "Tencent/Shadow#591",
	description: "The patched class loader finds none of the APK's Java resources.",
	decorator:   "Retained.LosesJavaResources",
}, {
	name: "loses-service-descriptors", appliesTo: cold, source: "Tencent/Shadow#591",
	description: "The replacement class loader cannot list the APK's Java resources, which breaks ServiceLoader.",
	api:         apilevel.NougatMR1, editLoader: removeOverride(getJavaResources),
}, {
	name: "loses-native-libraries", appliesTo: cold, source: "the parent-loader scheme",
	description: "The patched class loader has no library directory of the app.",
	decorator:   "Retained.LosesNativeLibraries",
}, {
	name: "loses-assets", appliesTo: cold, source: "Tencent/tinker#614",
	description: "Installs an empty AssetManager after a code-only patch.",
	decorator:   "Retained.LosesAssets",
}, {
	name: "loses-shared-libraries", appliesTo: cold, source: "Tencent/tinker#957",
	description: "Rebuilds the class path without the <uses-library> jars.",
	decorator:   "Retained.LosesSharedLibraries",
}, {
	name: "loses-splits", appliesTo: cold, source: "Tencent/tinker#957",
	description: "Rebuilds the class path without the split APKs.",
	api:         apilevel.Marshmallow, decorator: "Retained.LosesSplits",
}, {
	name: "skips-secondary-dex", appliesTo: both, source: "Meituan-Dianping/Robust#123",
	description: "Compares only classes.dex.",
	editFix:     skipChanges(matchDexFrom(1)),
}, {
	name: "skips-third-dex", appliesTo: both, source: "Meituan-Dianping/Robust#123",
	description: "Compares only classes.dex and classes2.dex.",
	api:         apilevel.Marshmallow, editFix: skipChanges(matchDexFrom(2)),
}}

var userDataMutations = []mutation{{
	name: "rollback-deletes-files", appliesTo: both, source: "Tinker's cleanPatch",
	description: "A rollback empties the app's files directory.",
	decorator:   "UserData.RollbackDeletesFiles",
}, {
	name: "rollback-deletes-preferences", appliesTo: both, source: "Tinker's cleanPatch",
	description: "A rollback deletes every preferences file.",
	decorator:   "UserData.RollbackDeletesPreferences",
}, {
	name: "rollback-deletes-databases", appliesTo: cold, source: "Tinker's cleanPatch",
	description: "A rollback deletes the app's databases.",
	decorator:   "UserData.RollbackDeletesDatabases",
}, {
	name: "second-patch-deletes-files", appliesTo: both, source: "Tinker's cleanPatch",
	description: "The cleanup of an earlier patch deletes the user's files.",
	decorator:   "UserData.SecondPatchDeletesFiles",
}, {
	name: "refusal-deletes-files", appliesTo: both, source: "Tinker's cleanPatch",
	description: "The cleanup of a refused patch deletes the user's files.",
	decorator:   "UserData.RefusalDeletesFiles",
}, {
	name: "upgrade-deletes-files", appliesTo: both, source: "AndFix's PatchManager",
	description: "The cleanup after an upgrade deletes the user's files.",
	decorator:   "UserData.UpgradeDeletesFiles",
}, {
	name: "crash-guard-deletes-files", appliesTo: cold, source: "Tinker's safe mode",
	description: "Deletes the user's files when it drops a patch.",
	decorator:   "UserData.CrashGuardDeletesFiles",
}, {
	name: "overwrites-default-preferences", appliesTo: both, source: "AndFix's PatchManager",
	description: "Clears the app's default preferences to store its own state.",
	decorator:   "UserData.OverwritesDefaultPreferences",
}, {
	name: "changes-serial-version", appliesTo: cold, source: "Instant Run's $change field",
	description: "Adds a field to each changed class, so that its stored objects no longer deserialize.",
	editFix:     editChanges(addMarkerField),
}}

var codeShapeMutations = []mutation{{
	name: "declines-nested-classes", appliesTo: both, source: "Tencent/tinker#1670",
	description: "Declines a change to a named nested class.",
	editFix:     declineChanges(matchName(`\$[A-Z]\w*;->`)),
}, {
	name: "skips-anonymous-classes", appliesTo: both, source: "Meituan-Dianping/Robust#128",
	description: "Omits the changes to anonymous classes.",
	editFix:     skipChanges(matchName(`\$\d+;->`)),
}, {
	name: "declines-lambdas", appliesTo: both, source: "Meituan-Dianping/Robust#472",
	description: "Declines a change to the body of a lambda.",
	editFix:     declineChanges(matchName(`->lambda\$`)),
}, {
	name: "skips-synthetic-methods", appliesTo: both, source: "Meituan-Dianping/Robust#357",
	description: "Omits the changes to synthetic methods.",
	editFix:     skipChanges(matchAccess(dex.AccSynthetic)),
}, {
	name: "declines-default-methods", appliesTo: both, source: "Meituan-Dianping/Robust#446",
	description: "Declines a change to a default method.",
	editFix:     declineChanges(isDefaultMethod),
}, {
	name: "declines-companion-objects", appliesTo: both, source: "Meituan-Dianping/Robust#472",
	description: "Declines a change to a Kotlin companion object.",
	editFix:     declineChanges(matchName(`\$Companion;->`)),
}, {
	name: "skips-default-arguments", appliesTo: both, source: "Meituan-Dianping/Robust#357",
	description: "Omits the changes to Kotlin's methods for default arguments.",
	editFix:     skipChanges(matchName(`\$default\(`)),
}, {
	name: "declines-enums", appliesTo: both, source: "Meituan-Dianping/Robust#170",
	description: "Declines a change to an enum.",
	editFix:     declineChanges(matchSupertype("java.lang.Enum")),
}, {
	name: "declines-switches", appliesTo: both, source: "Meituan-Dianping/Robust#170",
	description: "Declines a changed method that has a switch.",
	editFix:     declineChanges(matchOpcode(dex.OpPackedSwitch, dex.OpSparseSwitch)),
}, {
	name: "declines-wide-parameters", appliesTo: hot, source: "Meituan-Dianping/Robust#170",
	description: "Declines a changed method with a long or double parameter.",
	editFix:     declineChanges(matchName(`\((\[*L[^;]*;|\[+[JD]|\[*[ZBSCIF])*[JD]`)),
}, {
	name: "skips-overloads", appliesTo: both, source: "Meituan-Dianping/Robust#89",
	description: "Identifies methods by name, and omits the changes to overloaded ones.",
	editFix:     skipChanges(isOverloaded),
}, {
	name: "skips-private-methods", appliesTo: both, source: "alibaba/AndFix#307",
	description: "Omits the changes to private methods.",
	editFix:     skipChanges(matchAccess(dex.AccPrivate)),
}, {
	name: "skips-constructors", appliesTo: both, source: "Robust's README",
	description: "Omits the changes to constructors.",
	editFix:     skipChanges(matchName(`-><init>`)),
}, {
	name: "skips-static-initializers", appliesTo: both, source: "Robust's README",
	description: "Omits the changes to static initializers.",
	editFix:     skipChanges(matchName(`-><clinit>`)),
}, {
	name: "skips-changed-payloads", appliesTo: both, source: "Tencent/tinker#428",
	description: "Compares instructions, but not switch tables and array data.",
	editFix:     skipChanges(hasSameInstructions),
}, {
	name: "omits-new-classes", appliesTo: both, source: "Meituan-Dianping/Robust#303",
	description: "Ships only the classes that the base has.",
	editFix:     omitNewClasses,
}, {
	name: "removes-synchronization", appliesTo: both, source: "Robust's method copies",
	description: "A changed method no longer locks its monitor.",
	editFix:     editChanges(removeSynchronization),
}, {
	name: "removes-exception-handlers", appliesTo: both, source: "Tencent/tinker#428",
	description: "A changed method loses its catch clauses.",
	editFix:     editChanges(func(c change) { removeHandlers(c.method) }),
}, {
	name: "makes-super-calls-virtual", appliesTo: both, source: "Robust's method copies",
	description: "A super call in a changed method becomes a virtual call.",
	editFix:     replaceOpcodes(map[dex.Opcode]dex.Opcode{dex.OpInvokeSuper: dex.OpInvokeVirtual}),
}}

var integrityMutations = []mutation{{
	name: "accepts-unsigned", appliesTo: both, source: "Robust's patch.jar",
	description: "Verifies a signature only if the patch has one.",
	decorator:   "Integrity.AcceptsUnsigned", intercepts: verifySignature,
}, {
	name: "checks-signature-presence-only", appliesTo: both, source: "AndFix in a debuggable app",
	description: "Accepts any patch that has a signature entry.",
	decorator:   "Integrity.ChecksSignaturePresenceOnly", intercepts: verifySignature,
}, {
	name: "trusts-enclosed-key", appliesTo: both, source: "AndFix in a debuggable app",
	description: "Verifies a patch with the key that the patch contains.",
	decorator:   "Integrity.TrustsEnclosedKey", intercepts: getModulus, editPatch: encloseKey,
}, {
	name: "checks-signer-on-host-only", appliesTo: both, source: "Robust's PatchManipulate",
	description: "Only the patch tool compares the signer with the app's.",
	decorator:   "Integrity.TrustsEnclosedKey",
	intercepts:  getModulus,
	editPatch:   encloseKey,
	editFix:     declineOtherSigner,
}, {
	name: "ignores-wrong-base", appliesTo: hot, source: "Tencent/tinker#807",
	description: "Accepts a patch for another base.",
	editLoader:  stubMethod(verifyBase),
}, {
	name: "trusts-stored-code", appliesTo: both, source: "Tencent/tinker#867",
	description: "Loads the stored dex and compiled code without verifying them again.",
	editLoader:  stubMethod(isIntact),
}, {
	name: "stores-world-writable-files", appliesTo: both, source: "Tencent/Shadow#1344",
	description: "Other apps can write the stored patch.",
	decorator:   "Integrity.StoresWorldWritableFiles",
}, {
	name: "stores-in-world-writable-directory", appliesTo: both, source: "Robust's demo app",
	description: "Other apps can replace the stored patch.",
	decorator:   "Integrity.StoresInWorldWritableDirectory",
}, {
	name: "loads-delivered-file", appliesTo: hot, source: "Robust's demo app",
	description: "Stores the path of the delivered file, and installs from it at every start.",
	decorator:   "Integrity.LoadsDeliveredFile",
}, {
	name: "removes-patch-before-verifying", appliesTo: both, source: "alibaba/AndFix#327",
	description: "Removes the current patch before it has verified the next.",
	decorator:   "Integrity.RemovesPatchBeforeVerifying",
}, {
	name: "crashes-on-malformed-patch", appliesTo: both, source: "eleme/Amigo#135",
	description: "Crashes on a file that is not a zip.",
	decorator:   "Integrity.CrashesOnMalformedPatch",
}, {
	name: "reports-refusal-as-success", appliesTo: both, source: "Meituan-Dianping/Robust#123",
	description: "Reports success for a patch that it did not apply.",
	decorator:   "Integrity.ReportsRefusalAsSuccess",
}, {
	name: "keeps-lock-after-kill", appliesTo: cold, source: "Tencent/tinker#617",
	description: "After a kill during a merge, it refuses every patch.",
	decorator:   "Integrity.KeepsLockAfterKill",
}, {
	name: "reads-base-into-heap", appliesTo: both, source: "Tencent/tinker#725",
	description: "Reads the whole base dex into the app's heap.",
	decorator:   "Integrity.ReadsBaseIntoHeap",
}}

var lifecycleMutations = []mutation{{
	name: "ignores-rollback", appliesTo: both, source: "Tencent/tinker#907",
	description: "Still loads a patch after its rollback.",
	decorator:   "Lifecycle.IgnoresRollback",
}, {
	name: "keeps-first-patch", appliesTo: both, source: "Tencent/tinker#1094",
	description: "Mistakes every later patch for the one that it has.",
	decorator:   "Lifecycle.KeepsFirstPatch",
}, {
	name: "skips-patch-after-its-rollback", appliesTo: both, source: "Tencent/tinker#170",
	description: "Ignores a patch that is published again after its rollback.",
	decorator:   "Lifecycle.SkipsPatchAfterItsRollback",
}, {
	name: "skips-replaced-patch", appliesTo: both, source: "Tencent/tinker#170",
	description: "Ignores a patch that is published again after a later one.",
	decorator:   "Lifecycle.SkipsReplacedPatch",
}, {
	name: "applies-one-patch-per-process", appliesTo: hot, source: "alibaba/AndFix#115",
	description: "Ignores the second patch in a process.",
	decorator:   "Lifecycle.AppliesOnePatchPerProcess",
}, {
	name: "counts-every-start-as-crash", appliesTo: both, source: "Tencent/tinker#1716",
	description: "Never resets its crash counter, and drops the patch at the third start.",
	decorator:   "Lifecycle.CountsEveryStartAsCrash",
}, {
	name: "outlives-cleared-data", appliesTo: hot, source: "Robust's demo app",
	description: "Reloads a patch from outside the app's data after that was cleared.",
	decorator:   "Lifecycle.OutlivesClearedData",
}, {
	name: "keeps-patch-after-upgrade", appliesTo: both, source: "Tencent/tinker#1327",
	description: "Loads the patch of the previous app version.",
	decorator:   "Lifecycle.KeepsPatchAfterUpgrade", intercepts: getBaseID,
}, {
	name: "queues-early-patch", appliesTo: both, source: "Robust's PatchExecutor",
	description: "Leaves a patch to the main looper, which an app that crashes at start never reaches.",
	decorator:   "Lifecycle.QueuesEarlyPatch",
}, {
	name: "needs-hidden-member", appliesTo: cold, source: "Tencent/tinker#847",
	description: "Reads a private field that the platform hides.",
	api:         apilevel.Pie, needsRealVM: true, preventsBaseline: true, decorator: "Lifecycle.NeedsHiddenMember",
}, {
	name: "rollback-unloads-running-patch", appliesTo: cold, source: "Tencent/tinker#208",
	description: "A rollback restores the class path of the running process, which then mixes builds.",
	decorator:   "Lifecycle.RollbackUnloadsRunningPatch",
}, {
	name: "rollback-deletes-running-patch", appliesTo: cold, source: "Tencent/tinker#208",
	description: "A rollback deletes the files that the running process still reads.",
	needsRealVM: true, decorator: "Lifecycle.RollbackDeletesRunningPatch",
}, {
	name: "rollback-restores-previous-patch", appliesTo: both, source: "AndFix's stacked patches",
	description: "A rollback withdraws only the last of several patches.",
	decorator:   "Lifecycle.RollbackRestoresPreviousPatch",
}, {
	name: "crashes-late", appliesTo: both, source: "Tencent/tinker#889",
	description: "Crashes two seconds into each patched start.",
	decorator:   "Crashes.CrashesLate",
}, {
	name: "has-no-crash-guard", appliesTo: both, source: "alibaba/AndFix#327",
	description: "Loads a crashing patch at every start.",
	editLoader:  stubMethod(watchCrashes),
}, {
	name: "guards-start-up-only", appliesTo: both, source: "Tencent/tinker#889",
	description: "Counts only the crashes before Application.onCreate has returned.",
	decorator:   "Crashes.GuardsStartUpOnly",
}, {
	name: "keeps-every-download", appliesTo: both, source: "AndFix's stacked patches",
	description: "Never deletes its copy of a delivered patch.",
	decorator:   "Budgets.KeepsEveryDownload",
}, {
	name: "keeps-every-version", appliesTo: both, source: "Tencent/tinker#582",
	description: "Never deletes the installed files of an earlier patch.",
	editLoader:  stubMethod(deleteUnused),
}, {
	name: "applies-slowly", appliesTo: both, source: "Tinker's wait for compiled code",
	description:      "Takes 100 seconds to apply a patch.",
	preventsBaseline: true, decorator: "Budgets.AppliesSlowly",
}, {
	name: "starts-slowly", appliesTo: both, source: "Tencent/tinker#1268",
	description:      "Adds eight seconds to attachBaseContext in each patched start.",
	preventsBaseline: true, decorator: "Budgets.StartsSlowly",
}, {
	name: "blocks-main-thread-after-attach", appliesTo: cold, source: "Tencent/tinker#505",
	description:      "Blocks the main thread for eight seconds after Application.onCreate in each patched start.",
	preventsBaseline: true, decorator: "Budgets.BlocksMainThreadAfterAttach",
}}

var unpatchedAppMutations = []mutation{{
	name: "crashes-without-patch", appliesTo: both, source: "aliyun/alicloud-android-demo#190",
	description:      "Crashes at start if there is no patch directory.",
	preventsBaseline: true, decorator: "Crashes.CrashesWithoutPatch",
}, {
	name: "crashes-second-process-without-patch", appliesTo: both, source: "Tencent/tinker#1327",
	description: "Crashes a second process of the unpatched app.",
	decorator:   "Crashes.CrashesSecondProcessWithoutPatch",
}, {
	name: "crashes-after-rollback", appliesTo: both, source: "Tencent/tinker#907",
	description: "Crashes at each start after a rollback.",
	decorator:   "Crashes.CrashesAfterRollback",
}, {
	name: "base-loses-receivers", appliesTo: cold, source: "Tinker's stub Application",
	description: "Its manifest merger drops the app's receivers.",
	editBase:    removeReceivers, startTimeout: 15 * time.Second,
}, {
	name: "base-loses-service-descriptors", appliesTo: cold, source: "Tencent/Shadow#591",
	description: "Signs the base again, and removes all of META-INF.",
	editBase:    removeServiceDescriptors,
}, {
	name: "base-loses-exception-handlers", appliesTo: hot, source: "Robust's bytecode plugin",
	description: "Its instrumentation drops the catch clauses of the base.",
	editBase:    removeAllHandlers,
}, {
	name: "makes-base-debuggable", appliesTo: cold, source: "Instant Run",
	description:      "Works only in a debuggable app.",
	preventsBaseline: true, editBase: makeDebuggable,
}}

var hiddenCrashMutations = []mutation{{
	name: "hides-out-of-memory", appliesTo: both, source: "Tencent/tinker#725",
	description: "Runs out of memory in apply, and its crash reporter exits without a log.",
	decorator:   "Crashes.HidesOutOfMemory", exits: true,
}, {
	name: "hides-crash-on-malformed-patch", appliesTo: cold, source: "eleme/Amigo#135",
	description: "Crashes on a file that is not a zip, and its crash reporter exits without a log.",
	decorator:   "Crashes.HidesCrashOnMalformedPatch", exits: true,
}, {
	name: "hides-late-crash", appliesTo: both, source: "Tencent/tinker#889",
	description: "Crashes two seconds into each patched start, and its crash reporter exits without a log.",
	decorator:   "Crashes.HidesLateCrash", exits: true,
}, {
	name: "hides-worker-crash", appliesTo: both, source: "Meituan-Dianping/Robust#123",
	description:      "A thread dies during apply, and its crash reporter lets the process continue.",
	preventsBaseline: true, decorator: "Crashes.HidesWorkerCrash",
}}

var hotnessMutations = []mutation{{
	name: "claims-hot", appliesTo: cold, source: "Sophix's choice for each patch",
	description:      "Claims to be hot, and reports each patch as cold.",
	preventsBaseline: true, claimsHot: true,
}, {
	name: "claims-hot-and-restarts", appliesTo: cold, source: "Tinker's result service",
	description:      "Claims to be hot, and ends the process after each patch.",
	preventsBaseline: true, claimsHot: true, exits: true, decorator: "Hotness.RestartsProcess",
}, {
	name: "forgets-patch-at-restart", appliesTo: hot, source: "Robust's PatchExecutor",
	description: "A patch lasts only as long as the process.",
	decorator:   "Hotness.ForgetsPatchAtRestart",
}}

var runtimeHazardMutations = []mutation{{
	name: "omits-preverified-callers", appliesTo: cold, source: "jasonross/Nuwa#30",
	description: "Ships only the changed classes to Dalvik, whose callers are pre-verified.",
	editFix:     omitUnchangedClasses(0),
}, {
	name: "omits-inlining-callers", appliesTo: cold, source: "Tencent/tinker#445",
	description: "Ships only the changed classes to ART, whose callers have inlined them.",
	api:         apilevel.Marshmallow, editFix: omitUnchangedClasses(0),
}, {
	name: "omits-indirect-callers", appliesTo: cold, source: "RocooFix's referring classes",
	description: "Ships the direct callers of a changed class, but not their callers.",
	api:         apilevel.NougatMR1, editFix: omitUnchangedClasses(1),
}, {
	name: "skips-throwing-methods", appliesTo: both, source: "dex2oat's SimplifyAlwaysThrows",
	description: "Omits the change to a method that always threw.",
	api:         apilevel.Pie, editFix: skipChanges(hasNoReturn),
}, {
	name: "keeps-app-image", appliesTo: cold, source: "Tencent/tinker#835",
	description: "Keeps the class loader that the app image has filled.",
	api:         apilevel.NougatMR1, editLoader: replaceConstant(loadMergedDex, apilevel.Nougat, math.MaxInt16),
}, {
	name: "trusts-compiler", appliesTo: cold, source: "Tencent/tinker#505",
	description: "Activates a patch whose compiler was killed.",
	editLoader:  stubMethod(verifyCompiled),
}, {
	name: "merges-during-start-up", appliesTo: cold, source: "Tencent/tinker#505",
	description: "Merges and compiles a patch at the next start, while the main thread waits.",
	api:         apilevel.Marshmallow, decorator: "Budgets.MergesDuringStartUp",
}, {
	name: "waits-for-recompilation", appliesTo: cold, source: "Tencent/tinker#867",
	description: "After a system update, start-up waits until the patch is compiled again.",
	api:         apilevel.Marshmallow, decorator: "Budgets.WaitsForRecompilation",
}}
