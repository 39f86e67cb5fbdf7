package javac

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// FilesDirectory is the directory of a resource archive that contains the APK's entries.
const FilesDirectory = "files"

const (
	resourceDirectory = "res"
	// rPackage is the Java package of the generated class R.
	rPackage         = "app"
	resourceManifest = `<manifest package="dev.patchproof.app"/>`
)

// GetResourceArchivePath returns the path of the resource archive that belongs to the dex file at dexPath. The
// archive contains R.java, and the resource table and the compiled files below FilesDirectory.
func GetResourceArchivePath(dexPath string) string {
	return strings.TrimSuffix(dexPath, ".dex") + ".resources.zip"
}

// resourceLinker links the resources of the versions of one app. A resource of the first version keeps its id.
type resourceLinker struct {
	tempDir string
	idsFile string // written by the first link
}

// linkResources returns job with R.java among its sources, and its resource archive. If job has no resources, it
// returns job unchanged and nil.
func (l *resourceLinker) linkResources(ctx context.Context, job Job) (Job, []byte, error) {
	dir, err := os.MkdirTemp(resolvePaths(l.tempDir)[0], "")
	if err != nil {
		return job, nil, err
	}
	merged, generated := filepath.Join(dir, resourceDirectory), filepath.Join(dir, "java")
	fileCount, err := mergeResources(job.Sources, merged)
	if err != nil || fileCount == 0 {
		return job, nil, err
	}
	aapt2, err := findBuildTool("aapt2", "compiles the res directory")
	if err != nil {
		return job, nil, err
	}
	platform, err := findAndroidJar()
	if err != nil {
		return job, nil, err
	}
	manifest := filepath.Join(dir, "AndroidManifest.xml")
	if err := os.WriteFile(manifest, []byte(resourceManifest), 0o644); err != nil {
		return job, nil, err
	}
	compiled, linked := filepath.Join(dir, "compiled.zip"), filepath.Join(dir, "linked.apk")
	if err := runTool(ctx, aapt2, "compile", "--dir", merged, "-o", compiled); err != nil {
		return job, nil, err
	}
	idsFlag := "--stable-ids"
	if l.idsFile == "" {
		idsFlag, l.idsFile = "--emit-ids", filepath.Join(dir, "ids.txt")
	}
	err = runTool(ctx, aapt2, "link", "-I", platform, "--manifest", manifest, idsFlag, l.idsFile, "--java", generated,
		"--custom-package", rPackage, "--min-sdk-version", strconv.Itoa(apilevel.Min()), "-o", linked, compiled)
	if err != nil {
		return job, nil, err
	}
	job.Sources = append(slices.Clone(job.Sources), generated)
	archive, err := packResources(linked, filepath.Join(generated, rPackage, "R.java"))
	return job, archive, err
}

// mergeResources copies the res directory of each of sources to out, later files replacing earlier ones.
func mergeResources(sources []string, out string) (fileCount int, err error) {
	for _, source := range sources {
		root := filepath.Join(source, resourceDirectory)
		files, err := findFiles([]string{root})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
		for _, file := range files {
			if filepath.Ext(file) == ".java" { // a Java package named res
				continue
			}
			content, err := readNormalizedFile(file)
			if err != nil {
				return 0, err
			}
			target := filepath.Join(out, strings.TrimPrefix(file, root))
			if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, content, 0o644)); err != nil {
				return 0, err
			}
			fileCount++
		}
	}
	return fileCount, nil
}

// packResources returns a reproducible resource archive of the APK at apkPath and the R.java at rPath.
func packResources(apkPath, rPath string) ([]byte, error) {
	linked, err := zip.OpenReader(apkPath)
	if err != nil {
		return nil, err
	}
	defer linked.Close()
	entries := map[string][]byte{}
	entries["R.java"], err = readNormalizedFile(rPath)
	for _, file := range linked.File {
		if err == nil && file.Name != "AndroidManifest.xml" {
			entries[path.Join(FilesDirectory, file.Name)], err = fs.ReadFile(linked, file.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry, err := writer.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(entries[name]); err != nil {
			return nil, err
		}
	}
	err = writer.Close()
	return archive.Bytes(), err
}
