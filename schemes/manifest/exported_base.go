package manifest

import (
	"path"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/schemes"
)

// preferExportedBase returns the exported base APK that has the same entries as prepared and is signed with key,
// or else prepared. The two can differ in compression, and a prebuilt patch may depend on the exact bytes.
func (s *Scheme) preferExportedBase(prepared []byte, key schemes.Key) []byte {
	if fix, found := s.exportedBases()[digestEntries(prepared)]; found {
		data := s.readExportedBase(fix)
		if archive, err := apk.Open(data); err == nil && isSignedBy(archive, key) {
			return data
		}
	}
	return prepared
}

func (s *Scheme) indexExportedBases() map[string]exportedFix {
	bases := map[string]exportedFix{}
	for _, fix := range s.export.Patches {
		if key := digestEntries(s.readExportedBase(fix)); key != "" {
			bases[key] = fix
		}
	}
	return bases
}

// readExportedBase returns the base APK of fix, or nil if the file is unreadable or does not have its recorded hash.
func (s *Scheme) readExportedBase(fix exportedFix) []byte {
	data, err := readFile(resolvePath(s.directory.dir, path.Join(s.file.Exported, fix.Directory, "base/app.apk")))
	if err != nil || hashBytes(data) != fix.BaseAPK {
		return nil
	}
	return data
}

// digestEntries hashes the names and contents of an APK's entries, except signature files. It returns "" for
// an invalid APK.
func digestEntries(data []byte) string {
	archive, err := apk.Open(data)
	if err != nil {
		return ""
	}
	hashes := map[string]string{}
	for _, name := range archive.ListNames() {
		content, err := archive.ReadEntry(name)
		if err != nil {
			return ""
		} else if !signatureEntry.MatchString(name) {
			hashes[name] = hashBytes(content)
		}
	}
	return digestJSON(hashes)
}
