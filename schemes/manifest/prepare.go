package manifest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
)

// baseResponse is the response of a base hook. Paths start from its output directory.
type baseResponse struct {
	Dex      []string          `json:"dex"`
	Classes  string            `json:"classes"`
	Files    map[string]string `json:"files"`
	Manifest string            `json:"manifest"`
	APK      string            `json:"apk"`
}

// baseHookOutput is a baseResponse with the files that it names.
type baseHookOutput struct {
	Dex         [][]byte
	Files, Keep map[string][]byte
	Manifest    string
	APK         []byte
}

// listContents returns the files, their names and the manifest in p, in a fixed order.
func (p *baseHookOutput) listContents() [][]byte {
	contents := append([][]byte{p.APK, []byte(p.Manifest)}, p.Dex...)
	for _, files := range []map[string][]byte{p.Files, p.Keep} {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			contents = append(contents, []byte(name), files[name])
		}
	}
	return contents
}

func (p *baseHookOutput) computeDigest() string {
	var sums []string
	for _, content := range p.listContents() {
		sums = append(sums, hashBytes(content))
	}
	return digestJSON(sums, len(p.Dex), len(p.Files))
}

// read loads a base hook's output from the directory out. Without a response, the only APK there is the base.
func (p *baseHookOutput) read(ctx context.Context, out string, base schemes.Build) error {
	var response baseResponse
	err := readResponse(out, &response)
	if errors.Is(err, os.ErrNotExist) {
		if response.APK, err = findOnlyFile(out, ".apk"); errors.Is(err, errNoPatch) {
			err = fmt.Errorf("the output directory has neither %s nor an APK", responseName)
		}
	}
	if err != nil {
		return err
	}
	var failures []error
	read := func(name string) []byte {
		data, err := readFile(resolvePath(out, name))
		failures = append(failures, err)
		return data
	}
	p.Files, p.Keep = map[string][]byte{}, map[string][]byte{}
	for _, name := range response.Dex {
		p.Dex = append(p.Dex, read(name))
	}
	if response.Classes != "" {
		if len(response.Dex) > 0 {
			return fmt.Errorf("%s has both dex and classes", responseName)
		}
		p.Dex, err = convertClassFiles(ctx, resolvePath(out, response.Classes), base)
		failures = append(failures, err)
	}
	for entry, name := range response.Files {
		p.Files[entry] = read(name)
		failures = append(failures, checkEntry(entry))
	}
	if response.Manifest != "" {
		root, err := parseAddition([]byte(response.Manifest))
		if err != nil {
			return fmt.Errorf("%s: manifest: %w", responseName, err)
		}
		p.Manifest = formatXML(root)
	}
	if response.APK != "" {
		p.APK = read(response.APK)
		if len(p.Dex)+len(p.Files)+len(p.Manifest) > 0 {
			return fmt.Errorf("%s: apk is the whole app, and does not go with dex, files or manifest", responseName)
		} else if len(p.APK) == 0 {
			failures = append(failures, fmt.Errorf("%s is empty", response.APK))
		}
	}
	err = walkFiles(out, keepName, func(name string) error {
		p.Keep[strings.TrimPrefix(name, keepName+"/")] = read(name)
		return nil
	})
	return errors.Join(append(failures, err)...)
}

// buildAPK makes the prepared APK, with the probe as it was before the hook.
func (p *baseHookOutput) buildAPK(base schemes.Build, l *library) ([]byte, error) {
	first, err := dex.Read(base.Dex[0])
	if err != nil {
		return nil, err
	}
	probe := first.Select(isProbe)
	if p.APK != nil {
		return restoreProbeInAPK(p.APK, probe, base.Key)
	}
	if p.Dex != nil {
		if base.Dex, _, err = restoreProbe(p.Dex, probe); err != nil {
			return nil, err
		}
	}
	for name, data := range p.Files {
		base = base.WithFile(name, data)
	}
	if p.Manifest != "" {
		base = addToManifest(base, p.Manifest)
	}
	return l.buildAPK(base)
}

// restoreProbe puts probe into the first of files, and removes its classes from the others.
func restoreProbe(files [][]byte, probe dex.Classes) (restored [][]byte, changed bool, err error) {
	restored = slices.Clone(files)
	for i, data := range files {
		classes, err := dex.Read(data)
		if err != nil {
			return nil, false, fmt.Errorf("dex %d: %w", i+1, err)
		}
		if found := classes.Select(isProbe); len(found) != len(probe) || len(dex.FindChangedClasses(found, probe)) > 0 {
			changed = true
			if restored[i], err = dex.Write(slices.Concat(classes.Remove(isProbe), probe)); err != nil {
				return nil, false, err
			}
		}
		probe = nil
	}
	return restored, changed, nil
}

// restoreProbeInAPK changes no byte of an APK whose probe is intact and whose signer is the app's.
func restoreProbeInAPK(data []byte, probe dex.Classes, key schemes.Key) ([]byte, error) {
	archive, err := apk.Open(data)
	if err != nil {
		return nil, err
	}
	entries, err := archive.ReadDexFiles()
	if err != nil {
		return nil, err
	} else if len(entries) == 0 {
		return nil, errors.New("the APK has no classes.dex")
	}
	var files [][]byte
	for _, entry := range entries {
		files = append(files, entry.Data)
	}
	files, changed, err := restoreProbe(files, probe)
	if err != nil {
		return nil, err
	}
	if !changed && isSignedBy(archive, key) {
		return data, nil
	}
	return archive.Repack(nil, apk.NewDexEntries(files...), &apk.Key{Signer: key.Signer, Certificate: key.Certificate})
}

// isSignedBy verifies archive as the oldest API level does, by its v1 signature, and as the newest does.
func isSignedBy(archive *apk.Archive, key schemes.Key) bool {
	return !slices.ContainsFunc([]int{1, maxLevel}, func(api int) bool {
		signer, err := archive.Verify(api)
		return err != nil || !signer.Equal(key.Certificate)
	})
}
