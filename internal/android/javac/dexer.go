package javac

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// dexer is an installed d8 or dx.
type dexer struct {
	path string
	isD8 bool
}

// ConvertToDex converts jars and directories of class files to one dex.
func ConvertToDex(ctx context.Context, inputs ...string) ([]byte, error) {
	return ConvertToDexForAPI(ctx, 0, inputs...)
}

// ConvertToDexForAPI is like ConvertToDex, but desugars only what minAPI lacks. Zero means the lowest supported level.
func ConvertToDexForAPI(ctx context.Context, minAPI int, inputs ...string) ([]byte, error) {
	dexer, err := selectDexer(inputs)
	if err != nil {
		return nil, err
	}
	return dexer.convertClasses(ctx, inputs, nil, minAPI)
}

// selectDexer returns d8 if a class in inputs needs desugaring. Otherwise it returns dx, or d8 if dx is missing.
func selectDexer(inputs []string) (dexer, error) {
	feature, err := findDesugaredFeature(inputs)
	if err != nil {
		return dexer{}, err
	}
	purpose := "must desugar " + feature + " (dx cannot)"
	if feature == "" {
		if path, err := findDx(); err == nil {
			return dexer{path: path}, nil
		}
		purpose = "converts class files to dex (dx on PATH does too)"
	}
	path, err := findBuildTool("d8", purpose)
	return dexer{path: path, isD8: true}, err
}

func findDx() (string, error) {
	return findTool("dx", "go generate uses for every source that needs no desugaring", "put dx on PATH")
}

// CheckGenerateTools returns an error if the dex file out is out of date and dx is missing. With dx installed, the
// sources alone determine the dexer, so a committed file does not depend on who generated it.
func CheckGenerateTools(out string) error {
	if _, err := findDx(); err != nil && CheckUpToDate(out) != nil {
		return fmt.Errorf("%s: %w", out, err)
	}
	return nil
}

// convertClasses converts inputs to one dex. libraries are the jars that inputs reference, and minAPI is
// Job.MinAPI.
func (d dexer) convertClasses(ctx context.Context, inputs, libraries []string, minAPI int) ([]byte, error) {
	tempDir, err := os.MkdirTemp("", "patchproof-dex-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(tempDir)
	out := resolvePaths(filepath.Join(tempDir, "classes.dex"))[0]
	args := []string{"--dex", "--core-library", "--output=" + out}
	if d.isD8 {
		args = []string{"--release", "--min-api", strconv.Itoa(max(minAPI, apilevel.Min())), "--output", filepath.Dir(out)}
		// Without the platform, d8 warns and assumes that its interfaces have no default methods.
		if platform, err := findAndroidJar(); err == nil {
			args = append(args, "--lib", platform)
		}
		for _, library := range slices.Compact(slices.Sorted(slices.Values(resolvePaths(libraries...)))) {
			args = append(args, "--classpath", library)
		}
		inputs, err = findFiles(inputs, ".class", ".jar")
		if err != nil {
			return nil, err
		}
	}
	if err := runTool(ctx, d.path, append(args, resolvePaths(inputs...)...)...); err != nil {
		return nil, err
	}
	return os.ReadFile(out)
}
