//go:build unix

package manifest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

func listArtifactPaths(text string) []string {
	paths := regexp.MustCompile(`libs/[\w.-]+\.[ja]ar`).FindAllString(text, -1)
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

func TestAdapterListsEveryArtifactThatItNeeds(t *testing.T) {
	for _, sdk := range ListSDKs() {
		dir := t.TempDir()
		listed := listArtifactPaths(testutil.Must(WriteAdapter(dir, sdk)))
		needed := listArtifactPaths(string(testutil.Must(os.ReadFile(filepath.Join(dir, FileName)))))
		if diff := cmp.Diff(needed, listed); diff != "" || len(listed) == 0 {
			t.Errorf("%s (-%s +%s):\n%s", sdk, FileName, artifactListName, diff)
		}
		_, err := Load(t.Context(), dir)
		expectError(t, err, FileName, "hooks.uses", "libs")
	}
}

func TestUnknownSDKWritesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "scheme")
	_, err := WriteAdapter(dir, "../example")
	expectError(t, err, `"../example"`, "robust and tinker")
	if _, err := os.Stat(dir); err == nil {
		t.Errorf("%s was created", dir)
	}
}

func TestAdapterBuildsPatchWithRealSDK(t *testing.T) {
	artifacts := os.Getenv("PATCHPROOF_SDK_ARTIFACTS")
	if artifacts == "" {
		t.Skip("set PATCHPROOF_SDK_ARTIFACTS to a directory with the files that the adapters list")
	}
	for _, sdk := range ListSDKs() {
		dir := t.TempDir()
		for _, path := range listArtifactPaths(testutil.Must(WriteAdapter(dir, sdk))) {
			data := testutil.Must(os.ReadFile(filepath.Join(artifacts, filepath.Base(path))))
			testutil.Check(t, os.WriteFile(filepath.Join(dir, path), data, 0o644))
		}
		patch := mustBuild(t, loadScheme(t, dir), "platform/obfuscated").patch
		if archive, err := apk.Open(patch.Data); err != nil || !archive.HasEntry("classes.dex") {
			t.Errorf("%s: expected a patch with classes.dex, got the refusal %q and the error %v", sdk, patch.Unsupported, err)
		}
	}
}

// listMethodsByDex returns the sorted methods of each dex file of the APK data.
func listMethodsByDex(data []byte) (all [][]string) {
	for _, entry := range testutil.Must(testutil.Must(apk.Open(data)).ReadDexFiles()) {
		var methods []string
		for _, class := range testutil.Must(dex.Read(entry.Data)) {
			for _, method := range class.Methods {
				methods = append(methods, method.ToRef(class).String())
			}
		}
		all = append(all, slices.Sorted(slices.Values(methods)))
	}
	return all
}

func TestClassFilesOfBaseHookKeepMappingAndDexLayout(t *testing.T) {
	requireJava(t)
	unmodified := loadScheme(t, newSchemeDirectory(t, minimal+packHook, nil))
	dir, _ := newScriptScheme(t, `cp -R "$1/../base/classes" "$1/c"; echo '{"classes": "c"}' > "$1/answer.json"`, anyPatch,
		"  class_files: true", nil)
	for _, id := range []string{"platform/obfuscated", "inlining/other-dex"} {
		expected := listMethodsByDex(mustBuild(t, unmodified, id).fix.BaseAPK)
		if diff := cmp.Diff(expected, listMethodsByDex(mustBuild(t, loadScheme(t, dir), id).fix.BaseAPK)); diff != "" {
			t.Errorf("%s (-expected +actual):\n%s", id, diff)
		}
	}
}
