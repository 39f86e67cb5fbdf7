package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/schemes"
)

// preparedAPKName is the APK that RunHook builds from the output of a base hook.
const preparedAPKName = "prepared.apk"

// HookRun describes a call that RunHook made.
type HookRun struct {
	// Args is the hook's command, with the request's members in place. It is nil if the hook was not started.
	Args []string
	// WorkingDirectory is where Args ran, and RequestFile is what it read on standard input.
	WorkingDirectory, RequestFile string
	// PreparedAPK is the path of the app that a run would install, after a base hook.
	PreparedAPK string
	// Patch is the result of a patch hook.
	Patch schemes.Patch
}

// hookWorkspace is a directory that remains after a call, and the destination of what the hook prints.
type hookWorkspace struct {
	HookRun
	dir    string
	output io.Writer
}

func (w *hookWorkspace) saveRequest(r *hookRequest, args []string) (err error) {
	w.WorkingDirectory, w.RequestFile = filepath.Join(w.dir, workingDirectoryName), filepath.Join(w.dir, requestName)
	w.Args, err = expandPlaceholders(args, r)
	return errors.Join(err, writeFiles(w.WorkingDirectory, nil), writeFile(w.RequestFile, encodeJSON(r), 0o644))
}

// RunHook makes the first call of the hook name, BaseHook or PatchHook, that a case needs. The call does not use the
// cache, prints to output without redaction, and leaves its inputs and outputs in the new or empty directory dir. build
// must build the case with the scheme that it receives, as runner.BuildArtifacts does.
func (s *Scheme) RunHook(name, dir string, output io.Writer, build func(schemes.Scheme) error) (HookRun, error) {
	if len(map[string][]string{BaseHook: s.file.Hooks.Base, PatchHook: s.file.Hooks.Patch}[name]) == 0 {
		return HookRun{}, fmt.Errorf("%s has no hooks.%s", s.description.Path, name)
	}
	if err := fsutil.CheckEmptyDirectory(dir); err != nil {
		return HookRun{}, err
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return HookRun{}, err
	}
	tracer := &hookTracer{Scheme: s, name: name, workspace: hookWorkspace{dir: dir, output: output}}
	if err = build(tracer); errors.Is(err, errHookFinished) {
		err = nil
	}
	return tracer.workspace.HookRun, err
}

// errHookFinished ends the build of a case after the call of RunHook.
var errHookFinished = errors.New("the hook has finished")

// hookTracer is a scheme that calls the hook name in workspace.
type hookTracer struct {
	*Scheme
	name      string
	workspace hookWorkspace
}

func (t *hookTracer) Prepare(ctx context.Context, base schemes.Build) ([]byte, error) {
	if t.name != BaseHook {
		return t.Scheme.Prepare(ctx, base)
	}
	data, err := t.prepareBase(base, func(packed []byte) (baseHookOutput, error) {
		return t.callBaseHook(ctx, base, packed, &t.workspace)
	})
	if err != nil {
		return nil, err
	}
	t.workspace.PreparedAPK = filepath.Join(t.workspace.dir, preparedAPKName)
	return nil, cmp.Or(writeFile(t.workspace.PreparedAPK, data, 0o644), errHookFinished)
}

func (t *hookTracer) Patch(ctx context.Context, fix schemes.Fix) (_ schemes.Patch, err error) {
	t.workspace.Patch, err = t.callPatchHook(ctx, fix, &t.workspace)
	return schemes.Patch{}, cmp.Or(err, errHookFinished)
}
