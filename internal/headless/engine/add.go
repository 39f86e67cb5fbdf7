package engine

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/guest/framework"
	"github.com/patchproof/patchproof/internal/headless/sandbox"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
)

//go:generate go run ../../android/javac/gen smoke.dex smoke
//go:embed smoke.dex
var smokeDex []byte

const smokeClass = "patchproof.Smoke"

// AddTree imports the tree at path, a directory or an image, if its VM passes a smoke test. It reports
// each slow step to progress. api is the level of a tree without build.prop, or 0.
func AddTree(ctx context.Context, path string, api int, progress func(step string)) (systemtree.Info, error) {
	if err := sandbox.CheckSupported(); err != nil {
		return systemtree.Info{}, err
	}
	info, err := systemtree.AddTree(ctx, path, api, func(t systemtree.Tree) error {
		progress(fmt.Sprintf("building the boot image of API %d (%s)", t.API, t.ABI))
		e, err := openTree(ctx, t)
		if err != nil {
			return err
		}
		defer e.Close()
		progress("running the VM")
		if err := e.runSmokeTest(ctx); err != nil {
			return fmt.Errorf("smoke test: %w", err)
		}
		return nil
	})
	if err != nil {
		return systemtree.Info{}, fmt.Errorf("add %s: %w", path, err)
	}
	return info, nil
}

// runSmokeTest installs and runs a program that makes the VM compile a second jar. ART silently
// interprets a jar that it failed to compile, which would make every verdict on inlining wrong. From API 29
// a class loader compiles nothing, so the VM must instead have mapped the program's own compiled code.
func (e *Engine) runSmokeTest(ctx context.Context) error {
	const dir = "/data/smoke"
	jar := buildJar(smokeDex)
	err := errors.Join(
		e.files.MkdirAll(dir+"/out", 0o755),
		e.files.WriteFile(dir+"/patch.jar", jar, 0o444),
		e.installApp(ctx, dir+"/app.jar", jar))
	if err != nil {
		return err
	}
	output, err := e.runCommand(ctx, &engine.Command{Args: []string{
		"dalvikvm", "-Djava.class.path=" + dir + "/app.jar", smokeClass, framework.Main, dir + "/patch.jar", dir + "/out",
	}})
	if err != nil {
		return err
	}
	if !strings.Contains(output, "smoke passed\n") {
		return fmt.Errorf("the program did not finish:\n%s", truncateOutput(output))
	}
	if e.tree.API >= apilevel.Q {
		if !strings.Contains(output, "executes "+getOdexPath(e.tree, dir+"/app.jar")) {
			return fmt.Errorf("the VM did not load the output of its compiler:\n%s", truncateOutput(output))
		}
		return nil
	}
	compiled, magic := dir+"/out/patch.dex", "\x7fELF"
	if e.tree.API < apilevel.ART {
		magic = "dey\n"
	} else if e.tree.API >= apilevel.Oreo {
		compiled = getOdexPath(e.tree, dir+"/patch.jar")
	}
	if data, _ := e.files.ReadFile(compiled); !bytes.HasPrefix(data, []byte(magic)) {
		return fmt.Errorf("the VM could not run its compiler:\n%s", truncateOutput(output))
	}
	return nil
}

// installApp writes a jar and compiles it to where the VM looks.
func (e *Engine) installApp(ctx context.Context, name string, jar []byte) error {
	output := getCachePath(e.tree, name)
	if e.tree.API >= apilevel.Q {
		output = getOdexPath(e.tree, name)
	}
	err := errors.Join(e.files.MkdirAll(path.Dir(output), 0o755), e.files.MkdirAll(path.Dir(name), 0o755),
		e.files.WriteFile(name, jar, 0o444))
	if err != nil {
		return err
	}
	return e.compileJar(ctx, name, output)
}
