package mutation

import (
	"crypto/rsa"
	"encoding/binary"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/schemes"
)

func removeReceivers(build *schemes.Build) error {
	receiver := regexp.MustCompile(`(?s)<receiver[^>]*/>|<receiver.*?</receiver>`)
	build.Manifest = slices.Clone(build.Manifest)
	for i, addition := range build.Manifest {
		build.Manifest[i] = receiver.ReplaceAllString(addition, "")
	}
	return nil
}

func removeServiceDescriptors(build *schemes.Build) error {
	build.Files = maps.Clone(build.Files)
	maps.DeleteFunc(build.Files, func(name string, _ []byte) bool { return strings.HasPrefix(name, "META-INF/") })
	return nil
}

func removeAllHandlers(build *schemes.Build) error {
	files, err := readDexFiles(build.Dex)
	if err != nil {
		return err
	}
	for _, class := range slices.Concat(files...).Select(isAppClass) {
		for _, method := range class.Methods {
			removeHandlers(method)
		}
	}
	build.Dex, err = writeDexFiles(files)
	return err
}

func makeDebuggable(build *schemes.Build) error {
	*build = build.WithManifest(`<manifest xmlns:android="http://schemas.android.com/apk/res/android">
		<application android:debuggable="true"/></manifest>`)
	return nil
}

// encloseKey stores the signer's RSA modulus as the comment of patch, a zip that has none.
func encloseKey(fix schemes.Fix, patch *schemes.Patch) error {
	comment := "modulus=" + fix.Fixed.Key.Signer.Public().(*rsa.PublicKey).N.Text(16)
	const lengthFieldSize = 2
	data := slices.Clone(patch.Data[:len(patch.Data)-lengthFieldSize])
	patch.Data = append(binary.LittleEndian.AppendUint16(data, uint16(len(comment))), comment...)
	return nil
}
