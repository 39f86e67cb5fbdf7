package fsutil

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// hostDirectory replaces a directory of the host in text that is published.
const hostDirectory = "PATH/TO"

// RemoveHostDirectory returns path without the host's directories: relative to the working directory if it is below
// that, and otherwise as PATH/TO/NAME. It returns a relative path unchanged.
func RemoveHostDirectory(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	workingDirectory, _ := os.Getwd() // if it is unknown, Rel fails
	if relative, err := filepath.Rel(workingDirectory, path); err == nil && filepath.IsLocal(relative) {
		return "./" + filepath.ToSlash(relative)
	}
	return hostDirectory + "/" + filepath.Base(path)
}

// absolutePath captures the character before an absolute path, and the path. The path may be that of a file: URL.
var absolutePath = regexp.MustCompile(
	`(^|file://|[^\pL\pN_./\\~}-])((?:[A-Za-z]:)?(?:[/\\][\pL\pN_.+@~-]*[\pL\pN_])+)`)

// RemoveHostDirectories replaces the host's directories in text. The working directory and those that have a
// conventional name get that name. The others become PATH/TO. Paths that do not exist on the host, such as a device's,
// remain.
func RemoveHostDirectories(text string) string {
	if !strings.ContainsAny(text, `/\`) {
		return text
	}
	workingDirectory, _ := os.Getwd() // an unknown directory is "", which is skipped
	userHome, _ := os.UserHomeDir()
	cache, _ := HomeDirectory()
	names := map[string]string{userHome: "~"}
	names[cache], names[filepath.Clean(os.TempDir())], names[workingDirectory] = "$PATCHPROOF_HOME", "$TMPDIR", "."
	byLength := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, dir := range slices.SortedFunc(maps.Keys(names), byLength) {
		if filepath.IsAbs(dir) && dir != filepath.Dir(dir) {
			pattern := regexp.MustCompile(`(^|file://|[^\w./-])` + regexp.QuoteMeta(dir) + `($|[^\w.-])`)
			text = pattern.ReplaceAllString(text, "${1}"+strings.ReplaceAll(names[dir], "$", "$$")+"${2}")
		}
	}
	return absolutePath.ReplaceAllStringFunc(text, func(match string) string {
		groups := absolutePath.FindStringSubmatch(match)
		if !isOnHost(groups[2]) {
			return match
		}
		return groups[1] + hostDirectory + "/" + filepath.Base(groups[2])
	})
}

// isOnHost reports whether path is below an existing directory of the second level. A device shares the names of the
// first level with the host, as in /data and /dev.
func isOnHost(path string) bool {
	isRoot := func(dir string) bool { return dir == filepath.Dir(dir) }
	for dir := filepath.Dir(path); !isRoot(filepath.Dir(dir)); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); err == nil {
			return true
		}
	}
	return false
}
