package oat

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/model/link"
)

// Request is a call of DexFile.openDexFile, with the process that makes it.
type Request struct {
	Files        engine.FS
	ISA          string
	Path, Output string
	HasLoader    bool
	Chain        []link.LoaderPath
	Open         []*OpenFile // what the process has opened before
	DataDir      string      // of the app; empty if the process is not one
	Log          func(priority byte, message string)
	// Exec runs a program of $ANDROID_ROOT/bin, or calls builtin if that program is the system's own compiler.
	Exec func(args []string, builtin func() error) error
}

// WaitStatus is the error of a dexopt that did not succeed, as waitpid reports it.
type WaitStatus int

func (s WaitStatus) Error() string { return fmt.Sprintf("status=0x%04x", int(s)) }

// OpenFile is a zip or dex file that a process has open.
type OpenFile struct {
	Dex         []link.OpenDex
	Compilation *link.Compilation // nil if it runs from the unoptimized dex
	Oat         string            // the path of the odex or oat file
	Damaged     bool              // its machine code is corrupt
	Image       []*link.Class     // the classes of its app image, supertypes first
	HasVdex     bool              // it runs from a vdex alone, and Compilation is nil
	Context     string            // the class loader context that it was opened in; empty if it can have no runtime image
}

func newOpenFile(location string, list []*link.Dex) *OpenFile {
	o := new(OpenFile)
	for i, d := range list {
		name := location
		if i > 0 {
			name = fmt.Sprintf("%s:classes%d.dex", location, i+1)
		}
		o.Dex = append(o.Dex, link.OpenDex{Dex: d, Location: name})
	}
	return o
}

func (a *artifact) open(location, oat string) *OpenFile {
	o := newOpenFile(location, a.compilation.Dex)
	o.Compilation, o.Oat, o.Damaged = a.compilation, oat, a.damaged
	return o
}

func (a *artifact) isUpToDate(list []*link.Dex) bool {
	return slices.EqualFunc(a.Sources, list, func(s Source, d *link.Dex) bool { return s.Checksum == d.Checksum })
}

// OpenInMemory opens the zip or dex file in data, without compiling it. r.Path is ignored.
func (c *Compiler) OpenInMemory(r *Request, data []byte) (*OpenFile, error) {
	list, err := c.parseDexFiles(data)
	if err != nil {
		return nil, err
	}
	if r.DataDir == "" {
		return newOpenFile("Anonymous-DexFile", list), nil
	}
	o := newOpenFile(fmt.Sprintf("%s/Anonymous-DexFile@%d.jar", r.DataDir, list[0].Checksum), list)
	o.HasVdex = hasVerifiedVdex(r, o)
	return o, nil
}

// Open opens a zip or dex file, and compiles it if the release would.
func (c *Compiler) Open(r *Request) (*OpenFile, error) {
	if c.linker.Dalvik {
		o, err := c.openOdex(r)
		if err != nil {
			r.Log('E', err.Error())
			return nil, errors.New("unable to open DEX file")
		}
		return o, nil
	}
	list, err := c.ReadDexFiles(r.Files, r.Path)
	if err != nil {
		//nolint:staticcheck // ART's wording
		return nil, fmt.Errorf("Failed to open dex files from %s because: %w", r.Path, err)
	}
	return c.openOat(r, list)
}

// NeedsCompilation reports whether r.Path has no up-to-date compilation in the default locations.
func (c *Compiler) NeedsCompilation(r *Request) bool {
	list, err := c.ReadDexFiles(r.Files, r.Path)
	if err != nil {
		return true
	}
	a, _ := c.findUpToDateArtifact(r, list)
	return a == nil
}

// getCachePath is dexOptGenerateCacheFileName and GetDalvikCacheFilename.
func (c *Compiler) getCachePath(r *Request) string {
	name := strings.ReplaceAll(strings.TrimPrefix(r.Path, "/"), "/", "@")
	if path.Ext(name) != ".dex" {
		name += "@classes.dex"
	}
	if c.linker.Dalvik {
		return path.Join("/data/dalvik-cache", name)
	}
	return path.Join("/data/dalvik-cache", r.ISA, name)
}

// listOatPaths returns the possible paths of a compilation, in search order. A loader compiles into the first.
func (c *Compiler) listOatPaths(r *Request) []string {
	dir, name := path.Split(replaceExtension(r.Path, ".odex"))
	if c.linker.OatDirectory {
		dir = path.Join(dir, "oat")
	}
	odex := path.Join(dir, r.ISA, name)
	switch {
	case c.linker.Vdex:
		return []string{odex, c.getCachePath(r)}
	case r.Output == "":
		return []string{c.getCachePath(r), odex}
	case c.linker.OatDirectory:
		return []string{r.Output, odex}
	}
	return []string{r.Output}
}

func (c *Compiler) findUpToDateArtifact(r *Request, list []*link.Dex) (*artifact, string) {
	for _, oatPath := range c.listOatPaths(r) {
		if a, err := c.loadArtifact(r.Files, oatPath); err == nil && a.isUpToDate(list) {
			return a, oatPath
		}
	}
	return nil, ""
}

// openOdex follows dvmJarFileOpen and dvmRawDexFileOpen.
func (c *Compiler) openOdex(r *Request) (*OpenFile, error) {
	data, err := r.Files.ReadFile(r.Path)
	if err != nil {
		return nil, err
	}
	// An odex next to a jar is used without a comparison with the jar.
	oatPath := replaceExtension(r.Path, ".odex")
	a, err := c.loadArtifact(r.Files, oatPath)
	if err != nil || path.Ext(r.Path) == ".dex" {
		oatPath = c.listOatPaths(r)[0]
		if a, err = c.openCachedOdex(r, data, oatPath); err != nil {
			return nil, err
		}
	}
	if a.unusable != nil {
		r.Log('E', a.unusable.Error())
		return nil, errors.New("DEX parse failed")
	}
	return a.open(r.Path, oatPath), nil
}

// openCachedOdex follows dvmOpenCachedDexFile and dvmOptimizeDexFile.
func (c *Compiler) openCachedOdex(r *Request, data []byte, oatPath string) (*artifact, error) {
	list, parseErr := c.parseDexFiles(data)
	a, err := c.loadArtifact(r.Files, oatPath)
	if err == nil && parseErr == nil && a.isUpToDate(list) {
		return a, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		if err == nil {
			err = errors.New("DexOpt: source file CRC mismatch")
		}
		r.Log('D', err.Error())
		r.Log('D', fmt.Sprintf("ODEX file is stale or bad; removing and retrying (%s)", oatPath))
	}
	// The header is written last, so a dexopt that fails leaves this invalid header.
	if err := r.Files.WriteFile(oatPath, bytes.Repeat([]byte{0xff}, odexHeaderSize), 0o644); err != nil {
		return nil, err
	}
	r.Log('D', fmt.Sprintf("DexOpt: --- BEGIN '%s' (bootstrap=0) ---", path.Base(r.Path)))
	err = r.Exec([]string{"dexopt", "--dex", r.Path, oatPath}, func() error {
		return c.Compile(r.Files, Job{Input: r.Path, Output: oatPath})
	})
	if err != nil {
		status, ok := errors.AsType[WaitStatus](err)
		if !ok {
			status = 0xff00
			r.Log('E', err.Error())
		}
		return nil, fmt.Errorf("DexOpt: --- END '%s' --- %w, process failed", path.Base(r.Path), status)
	}
	r.Log('D', fmt.Sprintf("DexOpt: --- END '%s' (success) ---", path.Base(r.Path)))
	return c.loadArtifact(r.Files, oatPath)
}

// openOat follows OpenDexFilesFromOat.
func (c *Compiler) openOat(r *Request, list []*link.Dex) (*OpenFile, error) {
	opening := link.OpenContext{Chain: r.Chain}
	for _, o := range r.Open {
		if o.Compilation == nil {
			continue
		}
		if c.canReuse(o, r, list) {
			return o, nil
		}
		opening.Compiled = append(opening.Compiled, o.Dex...)
	}
	a, oatPath := c.findUpToDateArtifact(r, list)
	if a == nil && c.generateOatFile(r) {
		a, oatPath = c.findUpToDateArtifact(r, list)
	}
	if a == nil {
		o := newOpenFile(r.Path, list)
		o.HasVdex = c.linker.StandaloneVdex && link.HasLoaderContext(r.Chain) && hasVerifiedVdex(r, o)
		return o, nil
	}
	if a.unusable != nil {
		//nolint:staticcheck // ART's wording
		return nil, fmt.Errorf("Failed to open dex files from %s: %w", oatPath, a.unusable)
	}
	o := a.open(r.Path, oatPath)
	opening.Context, opening.Dex = a.Context, o.Dex
	accepted, log := c.linker.AcceptsOatFile(opening)
	for _, line := range log {
		r.Log('W', line)
	}
	if !accepted {
		o = newOpenFile(r.Path, list)
		o.HasVdex = c.linker.StandaloneVdex && link.HasLoaderContext(r.Chain)
	}
	if accepted && c.linker.AppImages && r.HasLoader && a.Profile != nil {
		if image, err := r.Files.ReadFile(replaceExtension(oatPath, ".art")); err == nil && a.matchesImage(image) {
			o.Image = a.compilation.ListImageClasses()
			return o, nil
		}
	}
	if c.linker.RuntimeImages && r.DataDir != "" && (o.HasVdex || accepted && !a.GeneratesCode()) {
		o.Context = link.FormatLoaderChain(r.Chain)
		o.Image = readRuntimeImage(r, o, a.compilation)
	}
	return o, nil
}

// canReuse reports whether the open oat file o satisfies r. The disk is then not read, so a deleted file is not
// written again. Before Android 6, ClassLinker::FindOpenedOatDexFile skips every oat file except the requested
// one.
func (c *Compiler) canReuse(o *OpenFile, r *Request, list []*link.Dex) bool {
	searched := c.linker.ReusesOpenOat || c.linker.CodeByLocation && (r.Output == "" || r.Output == o.Oat)
	return searched && o.Dex[0].Location == r.Path &&
		slices.EqualFunc(o.Dex, list, func(open link.OpenDex, d *link.Dex) bool { return open.Checksum == d.Checksum })
}

// generateOatFile follows OatFileAssistant::GenerateOatFile. The dex is compiled alone, without the app.
func (c *Compiler) generateOatFile(r *Request) bool {
	if c.linker.LoaderFilter == "" || c.linker.NeedsOutput && r.Output == "" {
		return false
	}
	output := c.listOatPaths(r)[0]
	job := Job{Input: r.Path, Output: output, Filter: c.linker.LoaderFilter, Context: link.SkipCheck, ISA: r.ISA}
	args := []string{"dex2oat", "--runtime-arg", "-classpath", "--runtime-arg", ""}
	if c.linker.Acceptance != link.AcceptAlways {
		args[len(args)-1] = link.SkipCheck
	}
	if c.linker.Vdex {
		args = []string{"dex2oat", "--class-loader-context=" + link.SkipCheck, "--compiler-filter=" + job.Filter}
		_ = r.Files.MkdirAll(path.Dir(job.Output), 0o711) // a failure is reported when the file is written
	}
	args = append(args, "--instruction-set="+r.ISA, "--dex-file="+r.Path, "--oat-file="+job.Output)
	job.CommandLine = strings.Join(args[1:], " ")
	var err error
	if !c.linker.SkipsOutputCheck {
		err = r.Files.WriteFile(job.Output, nil, 0o644)
	}
	if err == nil {
		err = r.Exec(args, func() error { return c.Compile(r.Files, job) })
	}
	if err != nil {
		r.Log('W', err.Error())
		if !c.linker.LeavesEmptyOat {
			_ = r.Files.Remove(job.Output) // the file may not exist
		}
	}
	return err == nil
}
