package classlib

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/model/vm"
)

// jarAPI is an API level that verifies only the JAR signature, as JarFile does on every level.
const jarAPI = apilevel.KitKat

func getJarSigner(t *vm.Thread, a []vm.Value) vm.Value {
	certificate, err := verifyJarEntry(vm.GetData[*zipArchive](a[0].Ref).reader, a[1].Ref.GetText())
	if errors.Is(err, apk.ErrUnsigned) {
		return vm.Void
	} else if err != nil {
		throwException(t, "SecurityException", "%v", err)
	}
	return vm.Ref(t.NewBytes(certificate))
}

// verifyJarEntry returns the signer of the entry name. Like JarFile, it ignores the other entries.
func verifyJarEntry(jar *zip.Reader, name string) ([]byte, error) {
	manifest, _ := fs.ReadFile(jar, "META-INF/MANIFEST.MF")
	unfolded := strings.NewReplacer("\r\n ", "", "\n ", "", "\r\n", "\n").Replace(string(manifest))
	if !strings.Contains(unfolded, "\nName: "+name+"\n") {
		return nil, apk.ErrUnsigned
	}
	var alone bytes.Buffer
	w := zip.NewWriter(&alone)
	for _, file := range jar.File {
		if file.Name == name || strings.HasPrefix(file.Name, "META-INF/") {
			if err := w.Copy(file); err != nil {
				return nil, err
			}
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	part, err := apk.Open(alone.Bytes())
	if err != nil {
		return nil, err
	}
	signer, err := part.Verify(jarAPI)
	if err != nil {
		return nil, err
	}
	return bytes.Clone(signer.Raw), nil
}
