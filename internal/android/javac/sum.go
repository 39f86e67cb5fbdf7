package javac

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/activity"
	"github.com/patchproof/patchproof/internal/fsutil"
)

// minAPIFormat is the line of a .sum file that records Job.MinAPI.
const minAPIFormat = "--min-api %d"

// Target is a job and the path of its dex file.
type Target struct {
	Job
	Output string
}

// UpdateDex builds all of targets, unless all are up to date. The targets are versions of one app: they get the same
// dexer, and the resource ids of the first. Beside each dex it writes DEX.sum, which lists the source directories and
// one digest of their files and of the outputs, and a resource archive if the sources have a res directory.
func UpdateDex(ctx context.Context, targets ...Target) error {
	if !slices.ContainsFunc(targets, Target.isStale) {
		return nil
	}
	defer activity.Begin(ctx, "Compiling "+filepath.Dir(targets[0].Output))()
	tempDir, err := os.MkdirTemp("", "patchproof-res-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tempDir)
	jobs, archives := make([]Job, len(targets)), make([][]byte, len(targets))
	linker := resourceLinker{tempDir: tempDir}
	for i, target := range targets {
		jobs[i], archives[i], err = linker.linkResources(ctx, target.Job)
		if err != nil {
			return err
		}
	}
	dexFiles, err := buildDexFiles(ctx, jobs)
	if err != nil {
		return err
	}
	for i, target := range targets {
		if err := target.writeOutputs(dexFiles[i], archives[i]); err != nil {
			return err
		}
	}
	return nil
}

func (t Target) isStale() bool {
	stored, _ := readNormalizedFile(t.Output + ".sum")
	sum, err := computeChecksum(t.Job, t.Output)
	return err != nil || !bytes.Equal(sum, stored)
}

// writeOutputs writes dex, resourceArchive and their checksum. A nil resourceArchive removes an earlier one.
func (t Target) writeOutputs(dex, resourceArchive []byte) error {
	archivePath := GetResourceArchivePath(t.Output)
	err := fsutil.WriteOutput(t.Output, dex) // the processes of `ginkgo -p` compile the same cases at once
	if err == nil && resourceArchive != nil {
		err = fsutil.WriteOutput(archivePath, resourceArchive)
	} else if err == nil {
		err = os.RemoveAll(archivePath)
	}
	if err != nil {
		return err
	}
	sum, err := computeChecksum(t.Job, t.Output)
	if err != nil {
		return err
	}
	return fsutil.WriteOutput(t.Output+".sum", sum)
}

// CheckUpToDate returns an error if the dex file out, or one of its sources, has changed since out.sum was written.
func CheckUpToDate(out string) error {
	stored, err := readNormalizedFile(out + ".sum")
	if err != nil {
		return err
	}
	var job Job
	for _, dir := range strings.Split(strings.TrimSpace(string(stored)), "\n")[1:] {
		if _, err := fmt.Sscanf(dir, minAPIFormat, &job.MinAPI); err != nil {
			job.Sources = append(job.Sources, filepath.Join(filepath.Dir(out), dir))
		}
	}
	sum, err := computeChecksum(job, out)
	if err != nil {
		return err
	}
	if !bytes.Equal(sum, stored) {
		return fmt.Errorf("%s is older than its sources: run go generate", out)
	}
	return nil
}

// readNormalizedFile reads the file name, and converts CRLF to LF if it is a .java or .sum file, or an XML resource.
func readNormalizedFile(name string) ([]byte, error) {
	content, err := os.ReadFile(name)
	extension := filepath.Ext(name)
	isResource := extension == ".xml" && filepath.Base(filepath.Dir(filepath.Dir(name))) == resourceDirectory
	if extension == ".java" || extension == ".sum" || isResource {
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	return content, err
}

func computeChecksum(job Job, out string) ([]byte, error) {
	files, err := findFiles(job.Sources)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(GetResourceArchivePath(out)); err == nil {
		files = append(files, GetResourceArchivePath(out))
	}
	digest := sha256.New()
	for _, file := range append(files, out) {
		content, err := readNormalizedFile(file)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(digest, "%s %d\n%s", filepath.Base(file), len(content), content)
	}
	sum := fmt.Appendf(nil, "%x\n", digest.Sum(nil))
	for _, dir := range job.Sources {
		relative, err := filepath.Rel(filepath.Dir(out), dir)
		if err != nil {
			return nil, err
		}
		sum = fmt.Appendln(sum, filepath.ToSlash(relative))
	}
	if job.MinAPI != 0 {
		sum = fmt.Appendf(sum, minAPIFormat+"\n", job.MinAPI)
	}
	return sum, nil
}
