package generate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/replay"
)

// batchSize programs are compiled together, since starting javac and dx costs more than a program
// does. That many stay well within one dex file's 65,536 methods.
const batchSize = 25

// program is the generated program of one seed.
type program struct {
	*generator
	name string
	// files holds all but the APK and the jars, by their paths in the program's directory.
	files map[string]string
	// stripped names the class that stripped.jar lacks.
	stripped string
}

// FormatProgramName is the directory of the program with a seed.
func FormatProgramName(seed uint64) string { return fmt.Sprint("r", seed) }

func newProgram(seed uint64, levels []int) (*program, error) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), hasDefaultMethods: slices.Min(levels) >= apilevel.Nougat}
	// Each program has a package of its own, which sorts before or after those of the platform.
	g.pkg = fmt.Sprint(pickRandom(g, []string{"app", "app", "org"}), seed)
	g.generateBase()
	g.generatePatch()
	p := &program{generator: g, name: FormatProgramName(seed),
		stripped: pickRandom(g, g.base.classes[:len(g.base.classes)-1]).name}
	p.files = map[string]string{
		"about.txt": fmt.Sprintf("Generated, seed %d.\n%s\n%s lacks %s.\n", seed,
			strings.Join(g.changes, "\n"), strippedJar, p.stripped),
		"src/hack/" + g.pkg + "/Hack.java": "package " + g.pkg + ";\npublic class Hack { public static int value; }\n",
	}
	for _, c := range g.base.classes {
		p.files["src/base"+includeIf(c.inSecondDex, "2")+"/"+g.pkg+"/"+c.name+".java"] = g.base.formatClass(g.pkg, c)
	}
	for _, c := range filterSlice(g.patch.classes, func(c *class) bool { return c.inPatch }) {
		p.files["src/patch/"+g.pkg+"/"+c.name+".java"] = g.patch.formatClass(g.pkg, c)
	}
	var runs bytes.Buffer
	for _, script := range g.generateScripts(levels) {
		if err := json.NewEncoder(&runs).Encode(script); err != nil {
			return nil, err
		}
	}
	p.files[replay.RunsFile] = runs.String()
	return p, nil
}

// WritePrograms adds a program for each seed to the corpus in dir, with runs for the API levels and no
// recordings. It needs what package javac does.
func WritePrograms(ctx context.Context, dir string, seeds []uint64, levels []int) error {
	if len(levels) == 0 {
		return errors.New("levels is empty")
	}
	for batch := range slices.Chunk(seeds, batchSize) {
		if err := writeBatch(ctx, dir, batch, levels); err != nil {
			return err
		}
	}
	return nil
}

func writeBatch(ctx context.Context, dir string, seeds []uint64, levels []int) error {
	var programs []*program
	var base, patch javac.Job
	for _, seed := range seeds {
		p, err := newProgram(seed, levels)
		if err != nil {
			return err
		}
		home := filepath.Join(dir, p.name)
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.Mkdir(home, 0o755)); err != nil {
			return err
		}
		for name, text := range p.files {
			path := filepath.Join(home, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
				return err
			}
			if parts := strings.Split(name, "/"); len(parts) > 1 && parts[1] == "patch" {
				patch.Sources = append(patch.Sources, filepath.Join(home, "src", parts[1]))
			} else if len(parts) > 1 {
				base.Sources = append(base.Sources, filepath.Join(home, "src", parts[1]))
			}
		}
		programs = append(programs, p)
	}
	for _, job := range []*javac.Job{&base, &patch} {
		slices.Sort(job.Sources)
		job.Sources = slices.Compact(job.Sources)
	}
	tempDirectory, err := os.MkdirTemp("", "patchproof-generate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tempDirectory)
	// The patch sees the base as class files: against its sources, javac would check those again.
	patch.Uses = []string{filepath.Join(tempDirectory, "base")}
	old, err := compileToDex(ctx, base, slices.Min(levels), patch.Uses[0])
	if err != nil {
		return err
	}
	shipped, err := compileToDex(ctx, patch, slices.Min(levels), filepath.Join(tempDirectory, "patch"))
	if err != nil {
		return err
	}
	for _, p := range programs {
		if err := p.writeJars(filepath.Join(dir, p.name), old, shipped); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

func compileToDex(ctx context.Context, job javac.Job, minAPI int, out string) (dex.Classes, error) {
	if err := errors.Join(os.Mkdir(out, 0o700), javac.CompileClasses(ctx, job, out)); err != nil {
		return nil, err
	}
	data, err := javac.ConvertToDexForAPI(ctx, minAPI, out)
	if err != nil {
		return nil, err
	}
	return dex.Read(data)
}

// writeJars takes the program's classes out of those of its batch.
func (p *program) writeJars(home string, old, shipped dex.Classes) error {
	named := func(all dex.Classes, match func(name string) bool) dex.Classes {
		return all.Select(func(c *dex.Class) bool {
			name, isGenerated := strings.CutPrefix(dex.ToJavaName(c.Name), p.pkg+".")
			outer, _, _ := strings.Cut(name, "$")
			return isGenerated && match(outer)
		})
	}
	inDex := func(second bool) dex.Classes {
		return named(old, func(name string) bool {
			return p.base.findClass(name) != nil && p.base.findClass(name).inSecondDex == second
		})
	}
	patch := named(shipped, func(string) bool { return true })
	full := dex.OverlayClasses(slices.Concat(inDex(false), inDex(true)), patch)
	for name, files := range map[string][]dex.Classes{
		replay.BaseFile: {inDex(false), inDex(true)},
		secondJar:       {inDex(true)},
		patchJar:        {patch},
		fullJar:         {full},
		strippedJar:     {named(full, func(name string) bool { return name != p.stripped })},
		hackJar:         {named(old, func(name string) bool { return name == "Hack" })},
	} {
		if err := writeJar(filepath.Join(home, name), files); err != nil {
			return err
		}
	}
	return nil
}

// writeJar writes nothing if there are no classes.
func writeJar(path string, files []dex.Classes) error {
	var written [][]byte
	for _, classes := range filterSlice(files, func(classes dex.Classes) bool { return len(classes) > 0 }) {
		data, err := dex.Write(classes)
		if err != nil {
			return err
		}
		written = append(written, data)
	}
	if written == nil {
		return nil
	}
	jar, err := apk.PackJar(apk.NewDexEntries(written...), nil)
	if err != nil {
		return err
	}
	return os.WriteFile(path, jar, 0o644)
}
