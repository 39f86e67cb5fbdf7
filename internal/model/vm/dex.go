package vm

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/model/oat"
)

// Dex is a dex file that a process has open, with what has been resolved through it.
type Dex struct {
	File     *dex.File
	Location string

	link     *link.Dex
	group    []*Dex        // the dex files of its zip
	bytecode *oat.OpenFile // where its instructions come from
	code     *oat.OpenFile // where its machine code and class statuses come from
	loader   *Loader

	dexCache
	bss dexCache // what compiled code has resolved, if Rules.BSS is set
	// bssStrings has the strings of bss by content. It is nil unless group has several files.
	bssStrings map[string]*Object
}

// dexCache contains the slots that resolution fills.
type dexCache struct {
	strings sparseArray[Object]
	types   sparseArray[Class]
	fields  sparseArray[Field]
	methods sparseArray[resolvedMethod]
}

// sparseArray allocates pages on demand, because a process resolves a small part of a dex file.
type sparseArray[T any] struct{ pages []*[pageSize]*T }

const pageSize = 16

func (t *sparseArray[T]) get(i uint32) *T {
	if page := int(i / pageSize); page < len(t.pages) && t.pages[page] != nil {
		return t.pages[page][i%pageSize]
	}
	return nil
}

func (t *sparseArray[T]) set(i uint32, v *T) *T {
	page := int(i / pageSize)
	if page >= len(t.pages) {
		t.pages = append(t.pages, make([]*[pageSize]*T, page+1-len(t.pages))...)
	}
	if t.pages[page] == nil {
		t.pages[page] = new([pageSize]*T)
	}
	t.pages[page][i%pageSize] = v
	return v
}

// ListClassNames returns the descriptors of the classes that the file defines.
func (d *Dex) ListClassNames() []string {
	names := make([]string, d.File.NumClasses())
	for i := range names {
		names[i] = d.File.Type(d.File.ClassDef(i).Type)
	}
	return names
}

func (d *Dex) getBaseName() string { return path.Base(d.Location) }

func (d *Dex) findSibling(target *link.Dex) *Dex {
	for _, other := range d.group {
		if other.link == target {
			return other
		}
	}
	return d
}

func (d *Dex) getStatus(def *link.Def) link.Status {
	if d.code.Compilation == nil {
		return link.Unverified
	}
	return d.code.Compilation.GetStatus(def)
}

// getPlan returns the plan of m. If d.code and d.bytecode are different oat files, a method that only the latter
// compiled runs from bytecode that was not quickened.
func (d *Dex) getPlan(m *link.Method) *link.Plan {
	for _, from := range []*oat.OpenFile{d.code, d.bytecode} {
		if from.Compilation == nil {
			continue
		}
		plan := from.Compilation.GetPlan(m.Owner.Def, m.Pos)
		if plan != nil && (plan.Compiled && from == d.code || !plan.Compiled && from == d.bytecode) {
			return plan
		}
	}
	return nil
}

var uncompiled = new(oat.OpenFile)

func (p *Process) getBootDex(from *link.Dex) *Dex {
	i := slices.Index(p.Platform.boot.dex, from)
	if i < 0 {
		return nil
	}
	if p.boot[i] == nil {
		const location = "/system/framework/core.jar"
		p.boot[i] = &Dex{File: from.File, Location: location, link: from, code: uncompiled, bytecode: uncompiled}
	}
	return p.boot[i]
}

// OpenRequest contains the arguments of DexFile.openDexFile.
type OpenRequest struct {
	Path, Output string
	Loader       *Loader      // nil if there is none
	Chain        []LoaderPath // the loader that is being built, then its parents
}

// LoaderPath is a class loader, by its class's descriptor and the dex files it has so far.
type LoaderPath struct {
	Class string
	Dex   []*Dex
}

func (t *Thread) newOatRequest(name string) *oat.Request {
	p := t.Process
	return &oat.Request{
		Files: p.Files, ISA: p.ISA, Path: name, Open: p.opened, DataDir: p.DataDir, Exec: t.execCompiler,
		Log: func(priority byte, message string) { p.log(priority, "%s", message) },
	}
}

// OpenDex opens a zip or dex file as the release does, compiling it if need be. It throws IOException.
func (t *Thread) OpenDex(open OpenRequest) []*Dex {
	r := t.newOatRequest(open.Path)
	r.Output, r.HasLoader = open.Output, open.Loader != nil && open.Loader != t.Process.Boot
	r.Chain = toLinkChain(open.Chain)
	group := t.addDexFiles(t.Process.Platform.Compiler.Open(r))
	if group[0].code.Image != nil {
		t.loadImage(open.Loader, group)
	}
	return group
}

func toLinkChain(chain []LoaderPath) (converted []link.LoaderPath) {
	for _, loader := range chain {
		entry := link.LoaderPath{Class: loader.Class}
		for _, d := range loader.Dex {
			entry.Dex = append(entry.Dex, link.OpenDex{Dex: d.link, Location: d.Location})
		}
		converted = append(converted, entry)
	}
	return converted
}

// OpenDexBytes opens a dex file in memory, which is never compiled.
func (t *Thread) OpenDexBytes(data []byte) []*Dex {
	return t.addDexFiles(t.Process.Platform.Compiler.OpenInMemory(t.newOatRequest(""), bytes.Clone(data)))
}

// IsDexOptNeeded is DexFile.isDexOptNeeded.
func (t *Thread) IsDexOptNeeded(name string) bool {
	return t.Process.Platform.Compiler.NeedsCompilation(t.newOatRequest(name))
}

// Open dex files are outside the heap, and are never closed.
const (
	maxMapped    = 256 << 20
	mappingBytes = 64 << 10
)

func (t *Thread) addDexFiles(opened *oat.OpenFile, err error) []*Dex {
	if err != nil {
		t.Throw("Ljava/io/IOException;", "%v", err)
	}
	p, code := t.Process, opened
	// ClassLinker::FindOpenedOatDexFileForDexFile searches by location, and returns the first match.
	isMatch := func(o *oat.OpenFile) bool { return o.Compilation != nil && o.Dex[0] == opened.Dex[0] }
	if i := slices.IndexFunc(p.opened, isMatch); i >= 0 && p.rules.CodeByLocation {
		code = p.opened[i]
	}
	p.opened = append(p.opened, opened)
	group := make([]*Dex, len(opened.Dex))
	for i, from := range opened.Dex {
		p.mapped += len(from.File.Bytes()) + mappingBytes
		if p.mapped > maxMapped {
			t.Throw(errMemory, "Failed to map %s", from.Location)
		}
		group[i] = &Dex{File: from.File, Location: from.Location, link: from.Dex, group: group, bytecode: opened, code: code}
		if len(group) > 1 {
			group[i].bssStrings = map[string]*Object{}
		}
	}
	p.dex = append(p.dex, group...)
	p.invalidateShadowedMethods(group)
	return group
}

// compileTime is the virtual duration of the system's compiler. It starts its own runtime even for one class,
// so it finishes after the pending work of the app's other threads.
const compileTime = 100 * time.Millisecond

// execCompiler starts dexopt or dex2oat from $ANDROID_ROOT, as it is set at this moment.
func (t *Thread) execCompiler(args []string, builtin func() error) error {
	p := t.Process
	root, set := p.Env["ANDROID_ROOT"]
	if !set || path.Clean(root) == "/system" {
		t.park(Runnable, nil, compileTime)
		return builtin()
	}
	args = append([]string{path.Join(root, "bin", args[0])}, args[1:]...)
	var env []string
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		env = append(env, name+"="+p.Env[name])
	}
	status, err := p.Host.Exec(t, args, env)
	if errors.Is(err, engine.ErrStopped) {
		t.park(Runnable, nil, Forever) // in waitpid, which is native code
	}
	if p.rules.Dalvik && status > 128 {
		return oat.WaitStatus(status - 128)
	}
	if err != nil || status != 0 {
		//nolint:staticcheck // ART's wording
		return fmt.Errorf("Failed execv(%s) because non-0 exit status", strings.Join(args, " "))
	}
	return nil
}
