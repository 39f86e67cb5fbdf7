package manifest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/pavlo-v-chernykh/keystore-go/v4"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/schemes"
)

// The names in a request's directory.
const (
	requestName  = "request.json"
	outName      = "out"
	responseName = "answer.json"
	keepName     = "keep"
)

// hookRequest is what a hook reads on its standard input. Paths are absolute.
type hookRequest struct {
	Version   int    `json:"version"`
	Hook      string `json:"hook"`
	Package   string `json:"package"`
	TargetSDK int    `json:"target_sdk"`
	// Base is the app to prepare or, for a patch, the one that is installed.
	Base     *buildFiles       `json:"base"`
	Fixed    *buildFiles       `json:"fixed,omitempty"`
	Changes  []fixtures.Change `json:"changes,omitempty"`
	Changed  *changeSet        `json:"changed,omitempty"`
	Keystore keyFiles          `json:"keystore"`
	// Keep is a directory that the base hook may fill and the patch hook then finds.
	Keep     string `json:"keep"`
	Out      string `json:"out"`
	Response string `json:"answer"`
}

// buildFiles is one version of the app in the forms that tools take.
type buildFiles struct {
	VersionCode int    `json:"version_code"`
	Application string `json:"application"`
	APK         string `json:"apk"`
	// Dex contains only the app's own classes, as they were before any hook.
	Dex     []string `json:"dex"`
	Sources string   `json:"sources"`
	// Classes and ClassPath are empty unless the manifest asks for class files.
	Classes   string `json:"classes"`
	ClassPath string `json:"class_path"`
	Mapping   string `json:"mapping"`
}

// keyFiles is a key in the forms that jarsigner and apksigner take.
type keyFiles struct {
	Path        string `json:"path"`
	Password    string `json:"password"`
	Alias       string `json:"alias"`
	Key         string `json:"key"`
	Certificate string `json:"certificate"`
}

// newRequest writes the signing key of b to dir, and keepFiles to its subdirectory keepDir.
func newRequest(dir, hook string, b schemes.Build, keepDir string, keepFiles map[string][]byte) (*hookRequest, error) {
	key, err := writeKey(filepath.Join(dir, "key"), b.Key)
	if err != nil {
		return nil, fmt.Errorf("write the keystore: %w", err)
	}
	r := &hookRequest{
		Version: version, Hook: hook, Package: b.Package, TargetSDK: b.TargetSDK, Keystore: key,
		Keep: filepath.Join(dir, keepDir), Out: filepath.Join(dir, outName),
		Response: filepath.Join(dir, outName, responseName),
	}
	return r, errors.Join(writeFiles(r.Out, nil), writeFiles(r.Keep, keepFiles))
}

func (s *Scheme) writeBaseRequest(
	ctx context.Context, dir string, base schemes.Build, packed []byte,
) (*hookRequest, error) {
	r, err := newRequest(dir, BaseHook, base, filepath.Join(outName, keepName), nil)
	if err == nil {
		r.Base, err = s.writeBuild(ctx, filepath.Join(dir, "base"), base, packed)
	}
	return r, err
}

func (s *Scheme) writePatchRequest(ctx context.Context, dir string, fix schemes.Fix) (*hookRequest, error) {
	stored, _ := s.keepFiles.Load(sha256.Sum256(fix.BaseAPK))
	keepFiles, _ := stored.(map[string][]byte)
	r, err := newRequest(dir, PatchHook, fix.Fixed, keepName, keepFiles)
	if err != nil {
		return nil, err
	}
	if r.Base, err = s.writeBuild(ctx, filepath.Join(dir, "base"), fix.Base, fix.BaseAPK); err != nil {
		return nil, err
	}
	fixed, err := s.library.buildAPK(fix.Fixed)
	if err != nil {
		return nil, err
	}
	if r.Fixed, err = s.writeBuild(ctx, filepath.Join(dir, "fixed"), fix.Fixed, fixed); err != nil {
		return nil, err
	}
	r.Changes = fix.Changes
	r.Changed, err = compareBuilds(fix.Base, fix.Fixed)
	return r, err
}

// writeBuild writes a build's files, with the APK that was made of it.
func (s *Scheme) writeBuild(ctx context.Context, dir string, b schemes.Build, packed []byte) (*buildFiles, error) {
	written := &buildFiles{
		VersionCode: b.VersionCode, Application: b.Application,
		APK: filepath.Join(dir, "app.apk"), Sources: filepath.Join(dir, "sources"),
		Mapping: filepath.Join(dir, "mapping.txt"),
	}
	files := map[string][]byte{"app.apk": packed, "mapping.txt": []byte(b.Mapping)}
	own, err := b.AppDex()
	if err != nil {
		return nil, err
	}
	for _, entry := range apk.NewDexEntries(own...) {
		files[entry.Name], written.Dex = entry.Data, append(written.Dex, filepath.Join(dir, entry.Name))
	}
	if err := writeFiles(dir, files); err != nil {
		return nil, err
	}
	if err := writeFiles(written.Sources, b.Sources); err != nil || !s.file.Hooks.ClassFiles {
		return written, err
	}
	written.Classes, written.ClassPath = filepath.Join(dir, "classes"), filepath.Join(dir, "class-path")
	return written, compileClasses(ctx, written)
}

func writeKey(dir string, key schemes.Key) (keyFiles, error) {
	written := keyFiles{
		Path: filepath.Join(dir, "keystore.jks"), Password: "patchproof", Alias: "patchproof",
		Key: filepath.Join(dir, "key.pk8"), Certificate: filepath.Join(dir, "certificate.pem"),
	}
	private, err := x509.MarshalPKCS8PrivateKey(key.Signer)
	if err != nil {
		return written, err
	}
	store := keystore.New()
	err = store.SetPrivateKeyEntry(written.Alias, keystore.PrivateKeyEntry{
		CreationTime: key.Certificate.NotBefore, PrivateKey: private,
		CertificateChain: []keystore.Certificate{{Type: "X.509", Content: key.Certificate.Raw}},
	}, []byte(written.Password))
	var jks bytes.Buffer
	if err == nil {
		err = store.Store(&jks, []byte(written.Password))
	}
	if err != nil {
		return written, err
	}
	return written, writeFiles(dir, map[string][]byte{
		"keystore.jks": jks.Bytes(), "key.pk8": private,
		"certificate.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: key.Certificate.Raw}),
	})
}

// encodeJSON returns value as indented JSON, without HTML escapes.
func encodeJSON(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // it is plain data
	return text.Bytes()
}

// readResponse reads the answer in an output directory. PowerShell writes UTF-16 with a byte order mark.
func readResponse(out string, response any) error {
	data, err := readFile(filepath.Join(out, responseName))
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(textutil.NewReader(bytes.NewReader(data)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(response); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is empty, expected a JSON object", responseName)
	} else if err != nil {
		return fmt.Errorf("%s: %w", responseName, err)
	} else if decoder.More() {
		return fmt.Errorf("%s holds more than one value", responseName)
	}
	return nil
}
