package manifest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/patchproof/patchproof/internal/activity"
	"github.com/patchproof/patchproof/internal/textutil"
)

// inheritedVariables lists the variables that every hook gets: where the tools are, and the locale.
var inheritedVariables = []string{
	"PATH", "JAVA_HOME", "ANDROID_HOME", "ANDROID_SDK_ROOT", "ANDROID_JAR", "LANG", "LC_ALL", "LC_CTYPE", "TZ",
	"SystemRoot", "SystemDrive", "ComSpec", "PATHEXT", "windir",
}

// maxTimeouts is the number of consecutive timeouts after which no further hook is started.
const maxTimeouts = 3

// hookRunner runs a scheme's hooks. Each call gets a new directory with a copy of the files that the manifest names,
// so calls share no state, and every file that went into a build is among the scheme's hashes.
type hookRunner struct {
	schemeID  string
	directory *schemeDirectory
	uses      map[string]os.FileMode
	env       []string
	// secretVariables are the names in hooks.env.
	secretVariables []string
	timeout         time.Duration
	// digest covers all that the base hook depends on, apart from its request.
	digest string

	semaphore    chan struct{}
	timeoutCount atomic.Int32
}

func (h *hookRunner) load(f *manifestFile, directory *schemeDirectory) error {
	h.schemeID, h.directory, h.uses, h.secretVariables = f.ID, directory, map[string]os.FileMode{}, f.Hooks.Env
	h.timeout, h.semaphore = cmp.Or(f.Deadlines.Hook, defaultHookTimeout), make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, name := range slices.Concat(inheritedVariables, f.Hooks.Env) {
		if value, found := os.LookupEnv(name); found {
			h.env = append(h.env, name+"="+value)
		}
	}
	for i, name := range f.Hooks.Uses {
		if err := h.addUsedFile(name); err != nil {
			return wrapAtKey(formatItemKey("hooks.uses", i), err)
		}
	}
	tools, err := h.findFiles("hooks.base", f.Hooks.Base)
	if err == nil {
		_, err = h.findFiles("hooks.patch", f.Hooks.Patch)
	}
	// An export pins its base APKs, and a hook that runs again may not reproduce them.
	if len(f.Hooks.Base) > 0 && f.Exported == "" {
		tools = append(tools, h.listReachableTools(f.Hooks.Base)...)
	}
	h.digest = digestJSON(directory.sums, tools, h.env)
	return err
}

// getVariable returns the value that a hook gets for the environment variable name.
func (h *hookRunner) getVariable(name string) string {
	for _, variable := range h.env {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// findFiles records the args that are files of the scheme, and returns the size and time of other programs.
func (h *hookRunner) findFiles(key string, args []string) (tools []string, err error) {
	if len(args) == 0 || isPackCommand(args) {
		return nil, nil
	}
	for i, arg := range args {
		info, missing := os.Stat(resolvePath(h.directory.dir, arg))
		switch {
		case i == 0 && !strings.ContainsAny(arg, `/\`):
			if arg, err = exec.LookPath(arg); err != nil {
				return nil, newKeyError(key, "%w; write ./NAME for a file of the scheme, and each argument as an item of the list",
					err)
			}
			info, _ = os.Stat(arg)
		case missing != nil && i == 0:
			return nil, newKeyError(key, "%w; write each argument as an item of the list", missing)
		case missing != nil || normalizePath(arg) == ".":
			continue
		case !filepath.IsAbs(arg):
			if err := h.addUsedFile(arg); err != nil {
				return nil, wrapAtKey(formatItemKey(key, i), err)
			}
			continue
		}
		if info != nil && !info.IsDir() {
			tools = append(tools, fmt.Sprint(arg, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return tools, nil
}

func (h *hookRunner) addUsedFile(name string) error {
	name = normalizePath(name)
	if name == "." || !filepath.IsLocal(name) {
		return fmt.Errorf("%s is not below the manifest's directory; copy it there, or link to it", name)
	}
	return h.directory.readTree(name, func(name string, _ []byte) {
		if info, err := os.Stat(resolvePath(h.directory.dir, name)); err == nil {
			h.uses[name] = info.Mode().Perm() | 0o600
		}
	})
}

func (h *hookRunner) copyUsedFiles(dir string) error {
	for name, mode := range h.uses {
		data, err := readFile(resolvePath(h.directory.dir, name))
		if err != nil {
			return err
		} else if hashBytes(data) != h.directory.sums[name] {
			return fmt.Errorf("%s has changed since the run began", resolvePath(h.directory.dir, name))
		}
		if err := writeFile(resolvePath(dir, name), data, mode); err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, 0o755)
}

// The names of the hooks.
const (
	BaseHook  = "base"
	PatchHook = "patch"
)

// hookCall is one call of a hook.
type hookCall struct {
	name string
	args []string
	// writeRequest fills the call's directory, and readOutput loads the hook's output directory.
	writeRequest func(dir string) (*hookRequest, error)
	readOutput   func(out string) error
	// workspace is nil for a call in a temporary directory.
	workspace *hookWorkspace
}

// callHook runs call once fewer hooks are running than the host has cores.
func (h *hookRunner) callHook(ctx context.Context, call hookCall) error {
	select {
	case h.semaphore <- struct{}{}:
		defer func() { <-h.semaphore }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if h.timeoutCount.Load() >= maxTimeouts {
		return fmt.Errorf("the %s hook was not run: the last %d calls of a hook exceeded deadlines.hook", call.name,
			maxTimeouts)
	}
	if call.workspace != nil {
		return h.callInDirectory(ctx, call, call.workspace.dir)
	}
	return withTempDirectory(func(dir string) error { return h.callInDirectory(ctx, call, dir) })
}

func (h *hookRunner) callInDirectory(ctx context.Context, call hookCall, dir string) error {
	defer activity.Begin(ctx, fmt.Sprintf("Running the %s hook of %s", call.name, h.schemeID))()
	r, err := call.writeRequest(dir)
	var tail textutil.TailBuffer
	var output io.Writer = &tail
	if err == nil && call.workspace != nil {
		output = call.workspace.output
		err = call.workspace.saveRequest(r, call.args)
	}
	if err != nil {
		return fmt.Errorf("write the inputs of the %s hook: %w", call.name, err)
	}
	if isPackCommand(call.args) {
		// The harness may be a test binary, with no patchproof on the PATH.
		err = PackPatch(bytes.NewReader(encodeJSON(r)), len(call.args) > len(packCommand))
	} else {
		err = h.runCommand(ctx, dir, call.args, r, output)
	}
	if err == nil {
		err = call.readOutput(r.Out)
	}
	if err == nil {
		return nil
	}
	details := textutil.StripTerminalEscapes(err.Error() + formatOutput(&tail))
	if call.workspace == nil { // the text is stored
		details = h.newRedactor(dir, call.args).Replace(details)
	}
	return redactedError{fmt.Sprintf("the %s hook %q: %s", call.name, filepath.Base(call.args[0]), details), err}
}

// workingDirectoryName is the subdirectory of a call's directory in which the hook runs.
const workingDirectoryName = "scheme"

func (h *hookRunner) runCommand(
	ctx context.Context, dir string, args []string, r *hookRequest, output io.Writer,
) error {
	work, private := filepath.Join(dir, workingDirectoryName), filepath.Join(dir, "home")
	if err := errors.Join(h.copyUsedFiles(work), os.Mkdir(private, 0o700)); err != nil {
		return err
	}
	args, err := expandPlaceholders(args, r)
	if err != nil {
		return err
	}
	if strings.ContainsAny(args[0], `/\`) {
		args[0] = resolvePath(work, args[0])
	}
	timeoutErr := fmt.Errorf("timed out after %s, which deadlines.hook can raise", h.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, h.timeout, timeoutErr)
	defer cancel()
	command := func() *exec.Cmd {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = work, bytes.NewReader(encodeJSON(r)), output, output,
			time.Second
		for _, name := range []string{"HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"} {
			cmd.Env = append(cmd.Env, name+"="+private)
		}
		cmd.Env = append(cmd.Env, h.env...) // the last value of a name counts
		return cmd
	}
	err = runProcessTree(command)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay): // a remaining child process kept the output open
		h.timeoutCount.Store(0)
		return nil
	case errors.Is(context.Cause(ctx), timeoutErr):
		h.timeoutCount.Add(1)
		return timeoutErr
	case errors.Is(err, os.ErrPermission) || errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("%w; a script must be executable, with a #! line that does not end in CRLF", err)
	}
	return cmp.Or(context.Cause(ctx), err)
}

// placeholder matches a reference to a member of the request, such as ${base.apk}, or the escape $$.
var placeholder = regexp.MustCompile(`\$\$|\$\{([^}]*)\}`)

func expandPlaceholders(args []string, r *hookRequest) (expanded []string, err error) {
	var tree any
	if err := json.Unmarshal(encodeJSON(r), &tree); err != nil {
		return nil, err
	}
	values := map[string]string{}
	flattenJSON("", tree, values)
	for _, arg := range args {
		expanded = append(expanded, placeholder.ReplaceAllStringFunc(arg, func(match string) string {
			if match == "$$" {
				return "$"
			}
			value, found := values[match[2:len(match)-1]]
			if !found {
				err = fmt.Errorf("%s is none of %s; write $$ for a literal $", match,
					strings.Join(slices.Sorted(maps.Keys(values)), ", "))
			}
			return value
		}))
	}
	return expanded, err
}

func flattenJSON(name string, value any, values map[string]string) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			flattenJSON(strings.TrimPrefix(name+"."+key, "."), member, values)
		}
	case string, float64:
		values[name] = fmt.Sprint(value)
	}
}

func checkArguments(key string, args []string, shape hookRequest) error {
	if isPackCommand(args) && shape.Fixed == nil {
		return newKeyError(key, "%q makes a patch, not a base", args)
	}
	for i, arg := range args {
		if _, err := expandPlaceholders([]string{arg}, &shape); err != nil {
			return wrapAtKey(formatItemKey(key, i), err)
		}
	}
	return nil
}

func formatOutput(output *textutil.TailBuffer) string {
	switch text := output.String(); {
	case output.Truncated:
		_, text, _ = strings.Cut(text, "\n") // the first line may begin in the middle of a secret
		return "; its output ends:\n" + text
	case text != "":
		return "; its output:\n" + text
	}
	return ""
}
