package replay

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
)

//go:embed java/desktop java/steps
var desktopSources embed.FS

// desktopTimeout applies to each program, and terminates one that loops.
const desktopTimeout = time.Minute

// baseSources are the directories under src that base.apk is compiled from, and of the classes that it omits.
var baseSources = []string{"base", "base2", "hack"}

// desktopJVM computes what runs would print if all patched code ran correctly. It uses a new class loader after each
// loader step, with the patches applied so far ahead of the base.
type desktopJVM struct {
	dir    string
	script strings.Builder // for Desktop.java
	// files maps each program's files to the lines of the script that define their classes.
	files map[*Program]map[string]string
}

func hasJDK() bool {
	_, noCompiler := exec.LookPath("javac")
	_, noVM := exec.LookPath("java")
	return noCompiler == nil && noVM == nil
}

func (p *Program) hasSources() bool { return fileExists(filepath.Join(p.Dir, "src", "base")) }

// computeExpectedLines returns the correct lines of each run. All runs share one JVM.
func computeExpectedLines(ctx context.Context, runs []*Run) (map[*Run][]string, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "patchproof-replay-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	d := &desktopJVM{dir: dir, files: map[*Program]map[string]string{}}
	for _, run := range runs {
		if err := d.addRun(run); err != nil {
			return nil, fmt.Errorf("%s: %w", run.Program.Dir, err)
		}
	}
	outputLines, err := d.run(ctx)
	if err != nil {
		return nil, err
	}
	expected := map[*Run][]string{}
	for _, run := range runs {
		n := len(run.listProbeIndexes())
		if n >= len(outputLines) {
			return nil, fmt.Errorf("%s: the desktop JVM ended early", run)
		}
		expected[run], outputLines = outputLines[:n], outputLines[n:]
	}
	return expected, nil
}

func (d *desktopJVM) addRun(run *Run) error {
	if d.files[run.Program] == nil {
		if err := d.addProgram(run.Program); err != nil {
			return err
		}
	}
	defines := d.files[run.Program]
	d.script.WriteString("clear\n" + defines[BaseFile])
	for _, step := range run.Steps {
		if step.IsProbe() {
			d.script.WriteString(formatScriptLine("probe", string(step)))
		}
		for _, name := range slices.Backward(step.ListFiles()) {
			if name != BaseFile {
				d.script.WriteString(defines[name])
			}
		}
	}
	return nil
}

func formatScriptLine(words ...string) string { return strings.Join(words, "\t") + "\n" }

// addProgram builds the base, and every other directory of sources against it.
func (d *desktopJVM) addProgram(p *Program) error {
	sources, err := listSources(p)
	if err != nil {
		return err
	}
	out := func(directory string) string { return filepath.Join(d.dir, strconv.Itoa(len(d.files)), directory) }
	patches := slices.DeleteFunc(slices.Sorted(maps.Keys(sources)),
		func(directory string) bool { return directory == "base" })
	for _, directory := range append([]string{"base"}, patches...) {
		if err := os.MkdirAll(out(directory), 0o700); err != nil {
			return err
		}
		d.script.WriteString(formatScriptLine(append([]string{
			"javac", "-source", "8", "-target", "8", "-encoding", "UTF-8", "-proc:none", "-g:none", "-nowarn", "-cp",
			out("base"), "-d", out(directory),
		}, sources[directory]...)...))
	}
	base, err := readClasses(p.files[BaseFile])
	if err != nil {
		return fmt.Errorf("%s: %w", BaseFile, err)
	}
	defines := map[string]string{}
	for name, data := range p.files {
		classes, err := readClasses(data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		changed := dex.FindChangedClasses(base, classes)
		// A directory that is named after the file comes first, then src/patch, then any other.
		directories := slices.Concat([]string{strings.TrimSuffix(name, filepath.Ext(name)), "patch"}, patches)
		for _, class := range classes {
			directory := "base"
			i := slices.IndexFunc(directories,
				func(directory string) bool { return containsSourceFile(sources[directory], class) })
			if i >= 0 && slices.Contains(changed, class) {
				directory = directories[i]
			}
			defines[name] += formatScriptLine("define", out(directory), dex.ToJavaName(class.Name))
		}
	}
	d.files[p] = defines
	return nil
}

// containsSourceFile reports whether files contains the source file of class.
func containsSourceFile(files []string, class *dex.Class) bool {
	name := strings.TrimSuffix(class.Name[1:], ";")
	outer, _, _ := strings.Cut(path.Base(name), "$")
	source := "/" + path.Join(path.Dir(name), cmp.Or(class.SourceFile, outer+".java"))
	return slices.ContainsFunc(files, func(file string) bool { return strings.HasSuffix(filepath.ToSlash(file), source) })
}

// listSources lists a program's Java files by their directory under src, with all of baseSources as "base".
func listSources(p *Program) (map[string][]string, error) {
	root, err := filepath.Abs(filepath.Join(p.Dir, "src"))
	if err != nil {
		return nil, err
	}
	sources := map[string][]string{}
	return sources, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.ContainsAny(root+name, "\t\r\n") {
			return fmt.Errorf("%q has a tab or a line break in its path", name)
		}
		if directory, _, nested := strings.Cut(name, "/"); nested && path.Ext(name) == ".java" {
			if slices.Contains(baseSources, directory) {
				directory = "base"
			}
			sources[directory] = append(sources[directory], filepath.Join(root, name))
		}
		return err
	})
}

func readClasses(data []byte) (dex.Classes, error) {
	archive, err := apk.Open(data)
	if err != nil {
		return dex.Read(data)
	}
	entries, err := archive.ReadDexFiles()
	if err != nil {
		return nil, err
	}
	var files [][]byte
	for _, entry := range entries {
		files = append(files, entry.Data)
	}
	return dex.Read(files...)
}

func (d *desktopJVM) run(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(1+len(d.files))*desktopTimeout)
	defer cancel()
	if err := errors.Join(os.CopyFS(d.dir, desktopSources),
		os.WriteFile(filepath.Join(d.dir, "script"), []byte(d.script.String()), 0o600)); err != nil {
		return nil, err
	}
	for _, args := range [][]string{
		{"javac", "-J-XX:TieredStopAtLevel=1", "-d", ".", "java/desktop/Desktop.java", "java/steps/Steps.java"},
		{"java", "-XX:TieredStopAtLevel=1", "-cp", ".", "patchproof.replay.Desktop", "script", "answers"},
	} {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Dir, cmd.WaitDelay = d.dir, time.Second
		if output, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("the desktop JVM: %s: %w\n%.4000s", args[0], err, output)
		}
	}
	outputLines, err := os.ReadFile(filepath.Join(d.dir, "answers"))
	return strings.Split(string(outputLines), "\n"), err
}
