// Package engine is the engine of headless devices: it runs the dalvikvm, dexopt, dex2oat and
// profman of a stored system tree in a sandbox.
package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/guest/disk"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/headless/sandbox"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
)

// Engine implements engine.Engine.
type Engine struct {
	tree    systemtree.Info
	env     []string
	sandbox *sandbox.Sandbox
	files   *disk.Directory
	boot    *systemtree.DerivedDirectory // nil while the boot image is being built
}

// Open starts an engine with an empty /data on the tree of an API level. It first builds the boot
// image if the tree has none for this framework. The context bounds only the start.
func Open(ctx context.Context, api int) (e *Engine, err error) {
	if err := sandbox.CheckSupported(); err != nil {
		return nil, err
	}
	err = systemtree.UseTree(ctx, api, func(t systemtree.Tree) error {
		e, err = openTree(ctx, t)
		return err
	})
	return e, err
}

func openTree(ctx context.Context, t systemtree.Tree) (*Engine, error) {
	if _, err := sandbox.FindEmulator(t.Machine()); err != nil {
		return nil, err
	}
	boot, err := t.OpenDerivedDirectory(ctx, computeBootKey(), func(dir string) error {
		return buildBootImage(ctx, t, dir)
	})
	if err != nil {
		return nil, fmt.Errorf("build the boot image of API %d: %w", t.API, err)
	}
	e, err := startEngine(ctx, t, boot.Dir)
	if err != nil {
		boot.Close()
		return nil, err
	}
	e.boot = boot
	return e, nil
}

// startEngine runs the tree with the directory framework as its /system/framework.
func startEngine(ctx context.Context, t systemtree.Tree, framework string) (*Engine, error) {
	spec, env, err := buildSandboxSpec(t, framework)
	if err != nil {
		return nil, err
	}
	e := &Engine{tree: t.Info, env: env}
	if e.sandbox, err = sandbox.Open(ctx, spec); err != nil {
		return nil, err
	}
	if e.files, err = disk.OpenDirectory(e.sandbox.Dir()); err != nil {
		e.sandbox.Close()
		return nil, err
	}
	return e, nil
}

func (e *Engine) Release() engine.Release {
	t := e.tree
	return engine.Release{
		Kind: "headless", API: t.API, Version: t.Release, Fingerprint: t.Fingerprint, ABI: t.ABI, ISA: t.ISA(),
	}
}

// Done is closed once the engine can start no more programs.
func (e *Engine) Done() <-chan struct{} { return e.sandbox.Done() }

func (e *Engine) Files() engine.FS { return e.files }

func (e *Engine) Start(ctx context.Context, cmd *engine.Command) (engine.Process, error) {
	process, err := e.startProcess(ctx, cmd)
	if err != nil {
		return nil, err
	}
	return process, nil
}

// process is a running program.
type process struct {
	*sandbox.Process
	stderr *stderrDecoder // nil unless the program logs to standard error
}

// Wait also delivers the last line of standard error, if it has no line feed.
func (p *process) Wait() (int, error) {
	status, err := p.Process.Wait()
	if p.stderr == nil {
		return status, err
	}
	p.stderr.flush()
	// ART's signal handler exits with 1 if libsigchain aborts while it raises the signal again.
	if status == 1 && p.stderr.fatalSignal != 0 {
		status = 128 + p.stderr.fatalSignal
	}
	return status, err
}

func (e *Engine) startProcess(ctx context.Context, cmd *engine.Command) (_ *process, err error) {
	if len(cmd.Args) == 0 {
		return nil, errors.New("no program to start")
	}
	run := sandbox.Command{Args: buildCommandLine(e.tree, cmd.Args), Env: mergeEnv(e.env, cmd.Env)}
	run.Stdout, run.Stderr = cmd.Stdout, cmd.Stderr
	p := &process{}
	if e.tree.HasAPEXLayout() {
		p.stderr = &stderrDecoder{emit: cmd.Log, other: cmd.Stderr}
		run.Log, run.IsStderrLog = p.stderr, true
	} else if cmd.Log != nil {
		run.Log = &logDecoder{emit: cmd.Log}
	}
	for _, descriptor := range cmd.Files {
		flag := os.O_RDONLY
		if descriptor.Write {
			flag = os.O_RDWR | os.O_CREATE | os.O_TRUNC
		}
		file, err := e.files.OpenFile(descriptor.Path, flag, 0o644)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		run.Files = append(run.Files, int(file.(interface{ Fd() uintptr }).Fd()))
	}
	p.Process, err = e.sandbox.Start(ctx, run)
	return p, err
}

// mergeEnv appends added to base. A later value of a variable replaces an earlier one.
func mergeEnv(base, added []string) []string {
	env := slices.Clone(base)
	for _, pair := range added {
		name, _, _ := strings.Cut(pair, "=")
		env = append(slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") }), pair)
	}
	return env
}

func (e *Engine) Close() error {
	err := errors.Join(e.sandbox.Close(), e.files.Close())
	if e.boot != nil {
		err = errors.Join(err, e.boot.Close())
	}
	return err
}
