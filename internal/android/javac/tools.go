package javac

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// toolTimeout bounds one run of a tool.
const toolTimeout = 5 * time.Minute

// findTool returns the absolute path of the program name. purpose and remedy complete the error if it is missing.
func findTool(name, purpose, remedy string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("no %s, which %s: %s", filepath.Base(name), purpose, remedy)
	}
	return filepath.Abs(path)
}

// findBuildTool is like findTool, but prefers the newest build-tools package in $ANDROID_HOME to PATH.
func findBuildTool(name, purpose string) (string, error) {
	return findTool(cmp.Or(findInSDK("build-tools", name), name), purpose,
		"set ANDROID_HOME to an SDK that has build-tools, or put "+name+" on PATH")
}

// findAndroidJar returns $ANDROID_JAR, or else the android.jar of the newest platform in $ANDROID_HOME.
func findAndroidJar() (string, error) {
	jar := cmp.Or(os.Getenv("ANDROID_JAR"), findInSDK("platforms", "android.jar"))
	if jar == "" {
		return "", errors.New("no android.jar, which declares the platform's API: " +
			"set ANDROID_JAR to one, or ANDROID_HOME to an SDK that has a platform")
	}
	if _, err := os.Stat(jar); err != nil {
		return "", fmt.Errorf("no android.jar at ANDROID_JAR: %w", err)
	}
	return filepath.Abs(jar)
}

// IdentifyTools returns the path, size and modification time of javac, dx, d8 and android.jar, for a cache key.
func IdentifyTools() (identities []string) {
	compiler, _ := findTool("javac", "", "") // the path of a missing tool is empty
	dx, _ := findDx()
	d8, _ := findBuildTool("d8", "")
	platform, _ := findAndroidJar()
	for _, path := range []string{compiler, dx, d8, platform} {
		if info, err := os.Stat(path); err == nil {
			identities = append(identities, fmt.Sprint(path, " ", info.Size(), info.ModTime().UnixNano()))
		}
	}
	return identities
}

// findInSDK returns the path of file in the newest package under $ANDROID_HOME/kind, or "". On Windows the path of a
// tool omits the extension, which package exec adds.
func findInSDK(kind, file string) string {
	home := os.Getenv("ANDROID_HOME")
	found, _ := filepath.Glob(filepath.Join(home, kind, "*", file+"*"))
	if home == "" || len(found) == 0 {
		return ""
	}
	return filepath.Join(filepath.Dir(slices.Max(found)), file)
}

// resolvePaths returns paths as absolute paths. A path that cannot be resolved is left for the tool to report.
func resolvePaths(paths ...string) []string {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		absolute, _ := filepath.Abs(path)
		resolved[i] = cmp.Or(absolute, path)
	}
	return resolved
}

// runTool runs the program at path in a temporary directory, because a JVM tool that crashes writes files such as
// javac.*.args to its working directory. Paths in args must be absolute.
func runTool(ctx context.Context, path string, args ...string) error {
	workDir, err := os.MkdirTemp("", "patchproof-tool-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(workDir)
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.WaitDelay = workDir, time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(path), err, output)
	}
	return nil
}
