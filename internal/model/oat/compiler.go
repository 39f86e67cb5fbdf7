// Package oat models dexopt and dex2oat, and opens a dex file as each release does.
//
// Its odex, oat, vdex and image files have the real paths, the real magic numbers and approximately the real
// layout, so that corrupting one has the same effect as on a device. They contain the dex files and the compiler
// options, from which package link derives the code on demand.
package oat

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/model/link"
)

// Compiler compiles and opens dex files for one release. It is safe for concurrent use.
type Compiler struct{ linker *link.Linker }

// NewCompiler returns a compiler that uses linker.
func NewCompiler(linker *link.Linker) *Compiler { return &Compiler{linker: linker} }

// Job is one run of dexopt or dex2oat.
type Job struct {
	Header        // Filter defaults to speed and Location to Input; Compile sets Sources
	Input  string // a zip or dex file
	Output string
	Vdex   string // by default next to Output, if the release writes a vdex
	Image  string // empty for none
}

// Header is the metadata of an odex or oat file.
type Header struct {
	link.Options
	// Context is the class path or class loader context that the file was compiled for.
	Location, Context, CommandLine, ISA string
	Sources                             []Source
}

// Source describes one dex file of a compilation.
type Source struct {
	Checksum uint32
	Size     int
	Stored   bool
}

type outputFiles struct{ main, vdex, image []byte }

// ReadDexFiles returns the dex files of a zip or dex file. Dalvik sees only the first.
func (c *Compiler) ReadDexFiles(files engine.FS, name string) ([]*link.Dex, error) {
	data, err := files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return c.parseDexFiles(data)
}

// parseDexFiles parses a zip or dex file, and retains data.
func (c *Compiler) parseDexFiles(data []byte) ([]*link.Dex, error) {
	return c.getOrBuild(cacheKey{main: hashContent(data)}, func() ([]*link.Dex, int, error) {
		if !bytes.HasPrefix(data, []byte("PK")) {
			d, err := c.parseDex(data, Source{})
			return []*link.Dex{d}, len(data), err
		}
		list, err := c.parseZip(data)
		return list, sumDexSizes(list), err
	})
}

func sumDexSizes(list []*link.Dex) (size int) {
	for _, d := range list {
		size += len(d.File.Bytes())
	}
	return size
}

func (c *Compiler) parseZip(data []byte) (list []*link.Dex, err error) {
	archive, err := apk.Open(data)
	if err != nil {
		return nil, err
	}
	entries, err := archive.ReadDexFiles()
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, errors.New("the archive has no classes.dex")
	}
	if c.linker.Dalvik {
		entries = entries[:1]
	}
	for _, entry := range entries {
		stored := c.linker.KeepsStoredDex && isMappable(data, entry.Name)
		d, err := c.parseDex(entry.Data, Source{Checksum: entry.CRC, Stored: stored})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name, err)
		}
		list = append(list, d)
	}
	return list, nil
}

// isMappable reports whether an entry is stored uncompressed and aligned.
func isMappable(data []byte, name string) bool {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return false
	}
	for _, f := range archive.File {
		if f.Name == name && f.Method == zip.Store {
			offset, err := f.DataOffset()
			return err == nil && offset%4 == 0
		}
	}
	return false
}

// parseDex checks a dex file as the runtime does before it compiles one.
func (c *Compiler) parseDex(data []byte, source Source) (*link.Dex, error) {
	file, err := dex.Parse(data)
	if err != nil {
		return nil, err
	}
	if !c.linker.SupportsDexVersion(file.Version) {
		return nil, fmt.Errorf("unrecognized version number %03d", file.Version)
	}
	if err := file.Verify(); err != nil {
		return nil, err
	}
	source.Checksum = cmp.Or(source.Checksum, file.Checksum())
	return internDex(file, source), nil
}

func (c *Compiler) getCompilation(list []*link.Dex, options link.Options) (*link.Compilation, error) {
	inputs, _ := json.Marshal(options)
	for _, d := range list {
		inputs = fmt.Appendf(inputs, "%p", d) // the cached compilation retains d, so its address is not reused
	}
	return c.getOrBuild(cacheKey{inputs: string(inputs)}, func() (*link.Compilation, int, error) {
		compilation, err := c.linker.Compile(list, options)
		return compilation, 2 * sumDexSizes(list), err
	})
}

// Compile runs a job.
func (c *Compiler) Compile(files engine.FS, job Job) error {
	list, err := c.ReadDexFiles(files, job.Input)
	if err != nil {
		return fmt.Errorf("open %s: %w", job.Input, err)
	}
	header := job.Header
	header.Filter, header.Location, header.Sources = cmp.Or(job.Filter, "speed"), cmp.Or(job.Location, job.Input), nil
	if c.linker.EmptyProfileVerifies && header.Filter == "speed-profile" && header.Profile.IsEmpty() {
		header.Filter = "verify"
	}
	if c.linker.Dalvik {
		header = Header{Filter: apilevel.Dexopt, NoVerify: job.NoVerify, NoOptimize: job.NoOptimize}
	}
	for _, d := range list {
		header.Sources = append(header.Sources, Source{d.Checksum, len(d.File.Bytes()), d.Stored})
	}
	compilation, err := c.getCompilation(list, header.Options)
	if err != nil {
		return err
	}
	var out outputFiles
	if c.linker.Dalvik {
		out.main = encodeOdex(header, compilation)
	} else {
		out = c.encodeOat(header, list)
	}
	if out.vdex != nil {
		err = files.WriteFile(cmp.Or(job.Vdex, replaceExtension(job.Output, ".vdex")), out.vdex, 0o644)
	}
	if job.Image != "" && out.image != nil {
		err = errors.Join(err, files.WriteFile(job.Image, out.image, 0o644))
	}
	return errors.Join(err, files.WriteFile(job.Output, out.main, 0o644))
}

func replaceExtension(name, ext string) string { return strings.TrimSuffix(name, path.Ext(name)) + ext }

// artifact is an odex or oat file with a valid header.
type artifact struct {
	Header
	compilation *link.Compilation
	stamp       uint32 // associates an image with its oat file
	damaged     bool   // its machine code is corrupt
	unusable    error  // why its body cannot be read
}

func (c *Compiler) loadArtifact(files engine.FS, name string) (*artifact, error) {
	data, err := files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var vdex []byte
	if c.linker.Vdex {
		if vdex, err = files.ReadFile(replaceExtension(name, ".vdex")); err != nil {
			return nil, err
		}
	}
	key := cacheKey{main: hashContent(data), vdex: hashContent(vdex)}
	return c.getOrBuild(key, func() (a *artifact, cost int, err error) {
		if c.linker.Dalvik {
			a, err = c.decodeOdex(data)
		} else {
			a, err = c.decodeOat(data, vdex)
		}
		return a, (len(data) + len(vdex)) / 4, err
	})
}

// loadEmbeddedDex sets a.compilation from the embedded dex files, whose checksums no runtime verifies again.
func (c *Compiler) loadEmbeddedDex(a *artifact, embedded []byte) {
	var list []*link.Dex
	for _, source := range a.Sources {
		file, err := dex.Parse(embedded[:min(source.Size, len(embedded))])
		if err != nil {
			a.unusable = err
			return
		}
		list, embedded = append(list, internDex(file, source)), embedded[min(alignUp(source.Size, 4), len(embedded)):]
	}
	a.compilation, a.unusable = c.getCompilation(list, a.Options)
}

func alignUp(n, to int) int { return (n + to - 1) / to * to }
