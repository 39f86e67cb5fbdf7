package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// maxScriptSize bounds the files of hooks.uses that are searched for the paths of tools.
const maxScriptSize = 1 << 20

var absolutePath = regexp.MustCompile(`(?:[A-Za-z]:\\|/)[\w./\\+@-]+`)

// listReachableTools returns the path, size and modification time of each program and jar that the hook args could
// run: those on the PATH and in JAVA_HOME/bin, and those that its arguments, variables and scripts name.
func (h *hookRunner) listReachableTools(args []string) (tools []string) {
	var paths []string
	dirs := append(filepath.SplitList(h.getVariable("PATH")), filepath.Join(h.getVariable("JAVA_HOME"), "bin"))
	for _, name := range h.secretVariables {
		paths, dirs = append(paths, h.getVariable(name)), append(dirs, h.getVariable(name))
	}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // what cannot be listed has no tools
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	texts := slices.Concat(args, h.env)
	for name := range h.uses {
		if data, err := readFile(resolvePath(h.directory.dir, name)); err == nil && len(data) <= maxScriptSize {
			texts = append(texts, string(data))
		}
	}
	paths = append(paths, absolutePath.FindAllString(strings.Join(texts, "\n"), -1)...)
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if info, err := os.Stat(path); err == nil && isTool(info) {
			tools = append(tools, fmt.Sprint(path, " ", info.Size(), info.ModTime().UnixNano()))
		}
	}
	return tools
}

func isTool(info os.FileInfo) bool {
	extension := strings.ToLower(filepath.Ext(info.Name()))
	return info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || extension == ".jar" ||
		runtime.GOOS == "windows" && slices.Contains([]string{".exe", ".bat", ".cmd"}, extension))
}
