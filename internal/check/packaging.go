package check

import (
	"bytes"
	"debug/elf"
	"errors"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
)

// runCommonChecks runs the checks whose result does not depend on the API level.
func (l *levelChecker) runCommonChecks() {
	for _, api := range filterSlice(l.apis, func(api int) bool { return api > apilevel.Max() }) {
		l.addNote("API %d is newer than this patchproof, and is checked by the rules of API %d.", api, apilevel.Max())
	}
	builds := l.checkPackaging()
	if len(l.patchFile.Mismatches) > 0 {
		return
	}
	if builds != nil {
		builds.checkResourceIDs()
	} else {
		l.checkNewResourceIDs()
	}
	l.checkConstants()
	l.checkServices()
	l.checkR8Inlining()
	l.checkHotPatch()
	l.checkLinkage()
	l.checkNewCode()
}

// checkPackaging runs the checks that do not depend on the patch's code, and returns the result of compareBuilds.
func (l *levelChecker) checkPackaging() *buildComparer {
	l.notes = append(l.notes, listBaseNotes(l.base.File)...)
	l.checkBase()
	l.checkSigner()
	if len(l.patchFile.Mismatches) > 0 {
		return nil
	}
	l.checkLibraries()
	return l.compareBuilds()
}

func (l *levelChecker) addPatchFinding(kind Kind, format string, args ...any) *Finding {
	return l.addFinding(kind, symbolName{}, noCaller, format, args...)
}

func (l *levelChecker) checkBase() {
	for _, mismatch := range l.patchFile.Mismatches {
		l.addPatchFinding(WrongBase, "the patch does not match the base: %s", mismatch)
	}
	for _, target := range l.patchFile.Targets {
		isTarget := func(m link.MethodDef) bool { return m.Name == target.Name && m.Sig == string(target.Proto) }
		switch def := l.base.findDef(target.Class); {
		case def == nil:
			l.addFinding(WrongBase, l.nameClass(target.Class), noCaller, "the base does not have this target class")
		case target.Name != "" && !slices.ContainsFunc(def.MethodDefs, isTarget):
			l.addFinding(WrongBase, l.nameMethod(target), noCaller, "the base does not have this target method")
		case l.patchFile.Format == patchfile.Robust && !slices.ContainsFunc(def.FieldDefs, isRedirectField):
			l.addFinding(WrongBase, l.nameClass(target.Class), noCaller,
				"the base's class has no ChangeQuickRedirect field, so Robust cannot patch it")
		}
	}
	replaces := slices.ContainsFunc(l.patch.Classes(), l.base.Defines)
	if l.patchFile.Format == patchfile.Plain && l.Technique != Redirect && len(l.patch.Dex) > 0 && !replaces {
		l.addPatchFinding(WrongBase, "the patch replaces no class of the base")
	}
	if l.patchFile.Protected {
		l.addNote("The patch is for a packed app, so Tinker prepends it. A packer may change what the device compiles.")
	}
	for _, d := range l.base.Dex {
		if d.Asset {
			l.addNote("The patch replaces classes of the base's %s, which is treated as a secondary dex file.", d.Name)
		}
	}
	if len(l.edits) == 0 && len(l.patchFile.Libraries) == 0 && len(l.patchFile.Mismatches) == 0 {
		l.addNote("The patch changes no class.")
	}
}

// isRedirectField matches Robust's package only, because ProGuard may rename the field and its type.
func isRedirectField(f link.FieldDef) bool {
	return f.Flags&link.Static != 0 && strings.HasPrefix(f.Type, "Lcom/meituan/robust/")
}

func (l *levelChecker) checkSigner() {
	if l.patchFile.Archive == nil || l.isFixing { // Fix writes an unsigned jar
		return
	}
	if l.patchFile.Archive.Layout == apk.BundleLayout { // its upload key signs no patch
		return
	}
	signer, err := verifySigner(l.patchFile.File)
	switch unsigned := errors.Is(err, apk.ErrUnsigned); {
	case unsigned && !l.patchFile.RequiresSignature():
		return
	case unsigned:
		l.addPatchFinding(WrongSigner, "the patch is not signed, and its loader requires the app's signature")
		return
	case errors.Is(err, errors.ErrUnsupported):
		l.addNote("The patch's signer was not checked: %v.", err)
		return
	case err != nil:
		l.addPatchFinding(WrongSigner, "the patch's signature is invalid: %v", err)
		return
	}
	switch app, err := verifySigner(l.base.File); {
	case err != nil:
		l.addNote("The signers were not compared, because of the base: %v.", err)
	case app.SHA256 != signer.SHA256:
		l.addPatchFinding(WrongSigner, "the patch is signed by %s, and the app by %s", signer, app)
	}
}

var abiMachines = map[string]elf.Machine{
	"armeabi": elf.EM_ARM, "armeabi-v7a": elf.EM_ARM, "arm64-v8a": elf.EM_AARCH64, "x86": elf.EM_386,
	"x86_64": elf.EM_X86_64, "mips": elf.EM_MIPS, "mips64": elf.EM_MIPS, "riscv64": elf.EM_RISCV,
}

func listABIs(libraries []patchfile.Library) []string {
	return mergeSorted(mapSlice(libraries, func(library patchfile.Library) string { return library.ABI }))
}

// indexLibraries returns the set of "ABI/name" of libraries.
func indexLibraries(libraries []patchfile.Library) map[string]bool {
	return newSet(mapSlice(libraries, func(library patchfile.Library) string { return library.ABI + "/" + library.Name }))
}

func (l *levelChecker) checkLibraries() {
	// The installer ignores a directory whose name is not an ABI.
	abis := filterSlice(listABIs(l.base.ListNativeLibraries()), func(abi string) bool { return abiMachines[abi] != 0 })
	installed, inPatch := indexLibraries(l.base.ListNativeLibraries()), indexLibraries(l.patchFile.Libraries)
	for _, library := range l.patchFile.Libraries {
		report := func(format string, args ...any) {
			l.addFinding(WrongABI, symbolName{member: library.Name}, noCaller, format, args...)
		}
		if len(abis) > 0 && !slices.Contains(abis, library.ABI) {
			if l.patchFile.Build != nil && l.base.Archive.Layout == apk.SplitLayout {
				continue // a device has only the split of its own ABI
			}
			report("the patch has the library for %s, and the app runs only as %s", library.ABI, strings.Join(abis, " or "))
		}
		for _, abi := range abis {
			if !inPatch[abi+"/"+library.Name] && (installed[abi+"/"+library.Name] || !installed[library.ABI+"/"+library.Name]) {
				report("the app also runs as %s, for which the patch has no such library", abi)
			}
		}
		if library.Entry == "" {
			continue
		}
		data, err := l.patchFile.Archive.ReadEntry(library.Entry)
		if err != nil {
			report("%v", err)
			continue
		}
		switch object, err := elf.NewFile(bytes.NewReader(data)); {
		case err != nil:
			report("%s is not a valid ELF library", library.Entry)
		case abiMachines[library.ABI] != object.Machine && abiMachines[library.ABI] != elf.EM_NONE:
			report("%s contains code for %s", library.Entry, object.Machine)
		}
	}
}

func (l *levelChecker) checkDexVersion() {
	for _, d := range l.patch.Dex {
		if !l.SupportsDexVersion(d.Version) {
			l.addPatchFinding(DexVersion, "%s has dex version 0%d, which this runtime refuses to open, so the old code runs",
				d.Name, d.Version)
		}
	}
	switch {
	case !l.Dalvik || len(l.patch.Dex) < 2:
	case l.isFixing:
		l.addPatchFinding(Unsupported, "the jar needs %d dex files, and Dalvik opens only its classes.dex", len(l.patch.Dex))
	case !l.patchFile.IsFullBuild():
		l.addNote("Dalvik opens only the classes.dex of a jar. The loader must add each of the patch's %d dex files itself.",
			len(l.patch.Dex))
	}
}
