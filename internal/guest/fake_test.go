package guest_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/guest"
	"github.com/patchproof/patchproof/internal/guest/disk"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fakeEngine is an engine whose compilers write their command line, and whose VM is a Go function.
type fakeEngine struct {
	api   int
	files *disk.Memory

	mu       sync.Mutex
	vm       func(*fakeProcess) int
	compiler int // its exit status
}

type fakeProcess struct {
	*engine.Command
	ctx    context.Context
	cancel context.CancelFunc
	stdin  chan string
	status chan int
}

func (f *fakeEngine) Release() engine.Release {
	return engine.Release{Kind: "fake", API: f.api, Version: "1", Fingerprint: "fake/1", ABI: "armeabi-v7a", ISA: "arm"}
}
func (f *fakeEngine) Files() engine.FS { return f.files }
func (f *fakeEngine) Close() error     { return nil }

func (f *fakeEngine) setBehavior(vm func(*fakeProcess) int, compiler int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.vm, f.compiler = vm, compiler
}

func (f *fakeEngine) Start(ctx context.Context, cmd *engine.Command) (engine.Process, error) {
	p := &fakeProcess{Command: cmd, stdin: make(chan string, 16), status: make(chan int, 1)}
	p.ctx, p.cancel = context.WithCancel(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	if vm := f.vm; cmd.Args[0] == "dalvikvm" {
		go func() { p.status <- vm(p) }()
		return p, nil
	}
	for _, file := range cmd.Files {
		if file.Write {
			if err := f.files.WriteFile(file.Path, []byte(strings.Join(cmd.Args, " ")), 0o644); err != nil {
				return nil, err
			}
		}
	}
	p.status <- f.compiler
	return p, nil
}

func (p *fakeProcess) Write(b []byte) (int, error) { p.stdin <- string(b); return len(b), nil }
func (p *fakeProcess) Wait() (int, error)          { defer p.cancel(); return <-p.status, nil }
func (p *fakeProcess) Kill()                       { p.cancel() }

func (p *fakeProcess) sendMessage(fields ...string) {
	fmt.Fprintln(p.Stdout, strings.Join(fields, "\t"))
}
func (p *fakeProcess) log(message string) { p.Log('I', "fake", message) }

// logInputUntilKilled logs the process's input until it is killed.
func logInputUntilKilled(p *fakeProcess) int {
	for {
		select {
		case line := <-p.stdin:
			p.log("input " + line)
		case <-p.ctx.Done():
			return 137
		}
	}
}

// device is a guest on the fake engine, and a client of it.
type device struct {
	testing.TB
	*fakeEngine
	ctx    context.Context
	guest  *guest.Guest
	client *adb.Client
}

func newDevice(t testing.TB, api int) *device {
	fake := &fakeEngine{api: api, files: disk.NewMemory(16 << 20), vm: logInputUntilKilled}
	d := newDeviceWithEngine(t, fake)
	d.fakeEngine = fake
	return d
}

// newDeviceWithEngine returns a device whose fakeEngine is nil.
func newDeviceWithEngine(t testing.TB, e engine.Engine) *device {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	d := &device{TB: t, ctx: ctx}
	var err error
	d.guest, err = guest.New(e)
	testutil.Check(t, err)
	t.Cleanup(func() { testutil.Check(t, d.guest.Close()) })
	d.client, err = adb.Connect(ctx, d.guest.Dial)
	testutil.Check(t, err)
	t.Cleanup(func() { d.client.Close() })
	return d
}

// runShell returns a command's output, and after it its status in brackets.
func (d *device) runShell(command string) string {
	d.Helper()
	result, err := d.client.Shell(d.ctx, command)
	testutil.Check(d, err)
	return fmt.Sprintf("%s[%d]", result.Text(), result.Status)
}

func (d *device) expectOutput(command string, parts ...string) {
	d.Helper()
	expectInOrder(d, d.runShell(command), parts...)
}

func (d *device) installApp(a testApp, flags string) string {
	d.Helper()
	testutil.Check(d, d.client.Push(d.ctx, "/data/local/tmp/a.apk", a.pack(d), 0o644))
	return d.runShell("pm install " + flags + " /data/local/tmp/a.apk")
}

func (d *device) openLogcat() *bufio.Reader {
	stream, err := d.client.Stream(d.ctx, "logcat -v threadtime")
	testutil.Check(d, err)
	d.Cleanup(func() { stream.Close() })
	return bufio.NewReader(stream)
}

func (d *device) runWithInput(command string, input []byte) string {
	stream, err := d.client.Interact(d.ctx, command)
	testutil.Check(d, err)
	defer stream.Close()
	_, err = stream.Write(input)
	testutil.Check(d, err)
	output, err := io.ReadAll(stream)
	testutil.Check(d, err)
	return string(output)
}
