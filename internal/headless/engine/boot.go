package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/patchproof/patchproof/internal/android/apk"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/guest/framework"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
)

const (
	// bootImageVersion must change whenever the output of buildBootImage changes for the same framework.
	bootImageVersion = 1
	frameworkJar     = "framework.jar"
	// bootImageLocation is the boot image's path without its instruction-set directory.
	bootImageLocation = "/system/framework/boot.art"
	// runTimeout bounds a program that builds or validates a tree. The slowest takes about a minute.
	runTimeout = 20 * time.Minute
)

func computeBootKey() string {
	return fmt.Sprintf("boot%d-%.8x", bootImageVersion, sha256.Sum256(framework.Dex))
}

func listBootClassPath(t systemtree.Info) (paths []string) {
	for _, name := range append(slices.Clip(t.BootJars), frameworkJar) {
		if !path.IsAbs(name) {
			name = "/system/framework/" + name
		}
		paths = append(paths, name)
	}
	return paths
}

// buildBootImage fills dir, a device's /system/framework, with the boot jars. The output of the
// tree's compiler goes to a subdirectory that is named after the instruction set.
func buildBootImage(ctx context.Context, t systemtree.Tree, dir string) error {
	frameworkDex, err := framework.BuildDex(t.API)
	if err != nil {
		return err
	}
	images := filepath.Join(dir, t.ISA())
	err = errors.Join(
		os.WriteFile(filepath.Join(dir, frameworkJar), buildJar(frameworkDex), 0o644), os.Mkdir(images, 0o755))
	if !t.HasAPEXLayout() {
		err = errors.Join(err, os.CopyFS(dir, os.DirFS(t.HostPath("/system/framework"))))
	}
	if err != nil {
		return err
	}
	e, err := startEngine(ctx, t, dir)
	if err != nil {
		return err
	}
	defer e.Close()
	out, err := e.compileBootImage(ctx)
	if err != nil {
		return err
	}
	built, err := e.files.ReadDir(out)
	if err != nil {
		return err
	}
	for _, file := range built {
		data, err := e.files.ReadFile(path.Join(out, file.Name()))
		if err == nil {
			err = os.WriteFile(filepath.Join(images, strings.TrimPrefix(file.Name(), cachePrefix)), data, 0o444)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// compileBootImage returns the device directory that contains only the compiled files.
func (e *Engine) compileBootImage(ctx context.Context) (string, error) {
	const tempDir = "/data/local/tmp"
	if e.tree.API >= apilevel.ART {
		_, err := e.runCommand(ctx, &engine.Command{Args: buildImageCommand(e.tree, tempDir)})
		return tempDir, err
	}
	// Dalvik optimizes the boot jars as it starts, so any program will do.
	const jar = tempDir + "/smoke.jar"
	if err := e.files.WriteFile(jar, buildJar(smokeDex), 0o644); err != nil {
		return "", err
	}
	if _, err := e.runCommand(ctx, &engine.Command{Args: []string{"dalvikvm", "-cp", jar, smokeClass}}); err != nil {
		return "", err
	}
	return getCacheDirectory(e.tree), e.files.Remove(getCachePath(e.tree, jar))
}

func buildImageCommand(t systemtree.Info, out string) []string {
	args := []string{
		"dex2oat", "--runtime-arg", "-Xms64m", "--runtime-arg", "-Xmx256m", "--base=0x70000000",
		"--image=" + out + "/boot.art", "--oat-file=" + out + "/boot.oat",
		"--oat-location=/system/framework/" + t.ISA() + "/boot.oat",
		"--no-watch-dog", fmt.Sprintf("-j%d", min(runtime.NumCPU(), 8)),
	}
	for _, jar := range listBootClassPath(t) {
		args = append(args, "--dex-file="+jar, "--dex-location="+jar)
	}
	if t.HasAPEXLayout() {
		// A device compiles only the methods of a profile. Compiling all of them would take minutes.
		return append(args, "--compiler-filter=verify", "--multi-image")
	}
	args = append(args, "--compiler-filter=speed")
	if t.API >= apilevel.Nougat {
		args = append(args, "--image-classes=/system/etc/preloaded-classes", "--multi-image", "--no-inline-from=core-oj.jar")
	}
	if t.API >= apilevel.Nougat && t.API < apilevel.Pie {
		args = append(args, "--compile-pic")
	}
	return args
}

func buildJar(dex []byte) []byte {
	jar, _ := apk.PackJar(apk.NewDexEntries(dex), nil) // one unsigned entry with a valid name cannot fail
	return jar
}

// compileJar compiles a jar as installd does.
func (e *Engine) compileJar(ctx context.Context, jar, output string) error {
	cmd := &engine.Command{
		Args:  []string{"dexopt", "--zip", "3", "4", jar, "m=y"},
		Files: []engine.Descriptor{{Path: jar}, {Path: output, Write: true}},
	}
	if e.tree.API >= apilevel.ART {
		cmd.Args = []string{
			"dex2oat", "--zip-fd=3", "--zip-location=" + jar, "--oat-fd=4", "--oat-location=" + output,
			"--runtime-arg", "-Xms64m", "--runtime-arg", "-Xmx512m",
		}
	}
	if e.tree.API >= apilevel.Oreo {
		cmd.Args = append(cmd.Args, "--input-vdex-fd=-1", "--output-vdex-fd=5", "--compiler-filter=speed")
		vdex := strings.TrimSuffix(output, path.Ext(output)) + ".vdex"
		cmd.Files = append(cmd.Files, engine.Descriptor{Path: vdex, Write: true})
	}
	_, err := e.runCommand(ctx, cmd)
	return err
}

// runCommand runs cmd until it exits, and returns its log followed by its output.
func (e *Engine) runCommand(ctx context.Context, cmd *engine.Command) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	var log, output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.Log = func(priority byte, tag, message string) { fmt.Fprintf(&log, "%c/%s: %s\n", priority, tag, message) }
	status := 0
	process, err := e.startProcess(ctx, cmd)
	if err == nil {
		status, err = process.Wait()
	}
	combined := log.String() + output.String()
	switch {
	case ctx.Err() != nil:
		err = fmt.Errorf("%s: %w", cmd.Args[0], ctx.Err())
	case errors.Is(err, fs.ErrPermission):
		err = fmt.Errorf("%w; PATCHPROOF_HOME must be on a file system that is mounted without noexec", err)
	case errors.Is(err, syscall.ENOEXEC) && !e.tree.HasAPEXLayout():
		err = fmt.Errorf("%w; this kernel does not run 32-bit programs", err)
	case err == nil && status != 0:
		err = fmt.Errorf("%s ended with status %d:\n%s", cmd.Args[0], status, truncateOutput(combined))
	}
	return combined, err
}

// truncateOutput keeps both ends of a long output: an abort prints its reason before the thread dump.
func truncateOutput(output string) string {
	const maxLines = 15
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if len(lines) > 2*maxLines {
		lines = slices.Replace(lines, maxLines, len(lines)-maxLines, "...")
	}
	return strings.Join(lines, "\n")
}
