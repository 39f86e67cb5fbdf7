package devices

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
)

//go:generate go run ../internal/android/javac/gen resident.dex resident

//go:embed resident.dex
var toolServerDex []byte

const (
	toolServerPackage = PackagePrefix + "tools"
	toolJars          = "/system/framework/am.jar:/system/framework/pm.jar"
	// maxRequestSize fits a terminal's line, and maxResponseSize is far above any stack trace.
	maxRequestSize  = 2000
	maxResponseSize = 1 << 20
)

// toolServer is a persistent process that runs am and pm on request. Up to API 25 both are Java programs, and starting
// their VM takes far longer than any command of a trial.
type toolServer struct {
	app    *App
	stream io.ReadWriteCloser
	ended  chan struct{}

	mu      sync.Mutex
	lastID  int
	pending map[string]*toolRequest
}

type toolRequest struct {
	output strings.Builder
	done   chan struct{}
}

var errNoToolServer = errors.New("no tool server")

// startToolServer leaves d.toolServer nil if the device's am and pm are not such Java programs.
func (d *Device) startToolServer(ctx context.Context) error {
	if d.API >= apilevel.Oreo || d.Kind == Headless || d.Kind == Builtin {
		return nil
	}
	// It is installed as an app because Dalvik runs no dex that the shell user would have to optimize.
	manifest := apk.NewElement("manifest", "package", toolServerPackage, "android:versionCode", "1").AddChildren(
		apk.NewElement("uses-sdk", "android:minSdkVersion", strconv.Itoa(apilevel.Min())), apk.NewElement("application"))
	data, err := apk.Pack(manifest, apk.NewDexEntries(toolServerDex), apk.LoadTestKey())
	if err != nil {
		return err
	}
	app, err := d.NewApp(ctx, toolServerPackage)
	if err != nil {
		return err
	}
	r := &toolServer{app: app, ended: make(chan struct{}), pending: map[string]*toolRequest{}}
	if err = app.Install(ctx, data); err == nil {
		r.stream, err = d.client.Interact(context.WithoutCancel(ctx), fmt.Sprintf(
			`for apk in /data/app/%s-{1,2}{.apk,/base.apk}; do [ -f $apk ] && `+
				`CLASSPATH=$apk:%s exec app_process /system/bin patchproof.tools.Resident; done`,
			toolServerPackage, toolJars))
	}
	if err != nil {
		return errors.Join(fmt.Errorf("install %s: %w", toolServerPackage, err), app.Remove(ctx))
	}
	go r.readResponses()
	// A vendor may have changed its tools. Then the shell's are used, as they are if this one dies.
	if output, err := r.runCommand(ctx, []string{"pm", "path", "android"}); err != nil ||
		!strings.Contains(output, "package:") {
		return r.stop(ctx)
	}
	d.toolServer = r
	return nil
}

func (r *toolServer) readResponses() {
	defer close(r.ended)
	for lines := bufio.NewScanner(r.stream); lines.Scan(); {
		// Other lines are the terminal's echo of the requests.
		response, found := strings.CutPrefix(lines.Text(), "=")
		id, text, more := strings.Cut(response, " ")
		r.mu.Lock()
		if request := r.pending[id]; found && request != nil && !more {
			delete(r.pending, id)
			close(request.done)
		} else if found && request != nil && request.output.Len() < maxResponseSize {
			request.output.WriteString(text + "\n")
		}
		r.mu.Unlock()
	}
}

// isRunning is false for a nil r.
func (r *toolServer) isRunning() bool {
	if r == nil {
		return false
	}
	select {
	case <-r.ended:
		return false
	default:
		return true
	}
}

func (r *toolServer) runCommand(ctx context.Context, args []string) (string, error) {
	// A request is words on a line, so anything else is left to the shell.
	command := strings.Join(args, " ")
	if !r.isRunning() || args[0] == "cmd" || slices.ContainsFunc(args, needsQuoting) || len(command) > maxRequestSize {
		return "", errNoToolServer
	}
	pending := &toolRequest{done: make(chan struct{})}
	r.mu.Lock()
	r.lastID++
	id := strconv.Itoa(r.lastID)
	r.pending[id] = pending
	r.mu.Unlock()

	ctx, cancel := r.app.device.withTimeout(ctx, toolTimeout)
	defer cancel()
	// A write waits for the device's acknowledgment, and only closing the stream ends that wait.
	go func() { _, _ = io.WriteString(r.stream, id+" "+command+"\n") }()
	select {
	case <-pending.done:
		return pending.output.String(), nil
	case <-r.ended:
		return "", fmt.Errorf("%s: the tool server exited", command)
	case <-ctx.Done():
		return "", fmt.Errorf("%s: %w", command, context.Cause(ctx))
	}
}

func needsQuoting(arg string) bool {
	return arg == "" || strings.ContainsFunc(arg, func(r rune) bool { return r <= ' ' || r > '~' })
}

func (r *toolServer) stop(ctx context.Context) error {
	if r == nil {
		return nil
	}
	// The process outlives its APK, so it can run its own uninstall.
	err := r.app.Remove(ctx)
	r.stream.Close()
	<-r.ended
	return err
}
