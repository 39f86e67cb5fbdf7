package devices

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/android/adbwire"
	"github.com/patchproof/patchproof/internal/testutil"
)

// fakeDevice is a rooted device of API 24 or later that returns fixed responses and records its commands.
type fakeDevice struct {
	api int
	log chan string

	mu          sync.Mutex
	responses   map[string][]string // by the command's start, in turn; the last stays
	received    []string
	pushed      map[string]string // by "path,mode"
	linesToDrop int               // the number of lines that logcat drops
}

func newFakeDevice(api int) *fakeDevice {
	return &fakeDevice{api: api, log: make(chan string, 100), pushed: map[string]string{}, responses: map[string][]string{
		"getprop": {fmt.Sprintf("[ro.build.version.codename]: [REL]\n[ro.build.version.sdk]: "+
			"[%d]\n[sys.boot_completed]: [1]\n", api)},
		"pm list":               {"package:android\n"},
		"pm install ":           {"Success\n"},
		"pm uninstall":          {"Success\n"},
		"cmd package list":      {"package:android\n"},
		"cmd package uninstall": {"Success\n"},
		"pm install-commit":     {"Success\n"},
		"cat ":                  {"Success\n"},
		"cmd package compile":   {"Success\n"},
		"am startservice":       {started},
	}}
}

const started = "Starting service: Intent { cmp=dev.patchproof.a/.S (has extras) }\n"

func (f *fakeDevice) open(t *testing.T) (*Device, error) {
	client, err := adb.Connect(t.Context(), func(context.Context) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			if mux, err := adbwire.Serve(far, f.api, "device::features=shell_v2,cmd", f.findHandler); err == nil {
				<-mux.Done()
				mux.Close()
			}
		}()
		return near, nil
	})
	testutil.Check(t, err)
	d, err := Open(t.Context(), client, Options{Spec: "fake", Kind: Attached})
	t.Cleanup(func() { d.Close() })
	return d, err
}

const fakePackage = PackagePrefix + "a"

// openApp opens the device, reserves fakePackage and discards the commands received so far.
func (f *fakeDevice) openApp(t *testing.T) *App {
	t.Helper()
	d, err := f.open(t)
	testutil.Check(t, err)
	app, err := d.NewApp(t.Context(), fakePackage)
	testutil.Check(t, err)
	f.drainCommands()
	return app
}

func (f *fakeDevice) setResponses(command string, outputs ...string) *fakeDevice {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.responses[command] = outputs
	return f
}

// drainCommands returns those since the last call.
func (f *fakeDevice) drainCommands() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	received := slices.Clone(f.received)
	f.received = nil
	return received
}

func (f *fakeDevice) findHandler(service string) adbwire.Handler {
	switch name, command, _ := strings.Cut(service, ":"); {
	case name == "root":
		return func(s *adbwire.Stream) { fmt.Fprintln(s, "adbd is already running as root") }
	case name == "sync":
		return f.serveSync
	case strings.HasPrefix(command, "logcat"):
		return f.serveLogcat
	case strings.Contains(command, "app_process"): // the tool server, which exits at once
		return func(*adbwire.Stream) {}
	default:
		return func(s *adbwire.Stream) {
			_, _ = s.Write(adbwire.AppendShell(adbwire.AppendShell(nil, adbwire.Stdout, []byte(f.runCommand(command))),
				adbwire.Exit, []byte{0}))
		}
	}
}

func (f *fakeDevice) runCommand(command string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.received = append(f.received, command)
	if words, ok := strings.CutPrefix(command, "log -t "); ok {
		f.linesToDrop--
		if f.linesToDrop < 0 {
			f.log <- "01-02 10:00:00.000   900   900 I " + strings.Replace(words, " ", ": ", 1) + "\n"
		}
	}
	if strings.Contains(command, "install -r ") {
		f.log <- "01-02 10:00:00.000   500   510 I ActivityManager: Force stopping " + fakePackage +
			" appid=10001 user=0: pkg removed\n"
	}
	for start, outputs := range f.responses {
		if strings.HasPrefix(command, start) {
			f.responses[start] = outputs[min(1, len(outputs)-1):]
			return outputs[0]
		}
	}
	return ""
}

// serveLogcat ends without a status when the log is closed.
func (f *fakeDevice) serveLogcat(s *adbwire.Stream) {
	for {
		select {
		case text, more := <-f.log:
			if !more {
				return
			}
			_, _ = io.WriteString(adbwire.ShellWriter{W: s, ID: adbwire.Stdout}, text)
		case <-s.Context().Done():
			return
		}
	}
}

func (f *fakeDevice) serveSync(s *adbwire.Stream) {
	var name string
	for {
		id, size, err := adbwire.ReadSync(s)
		if err != nil {
			return
		}
		if id == adbwire.SyncDone {
			_, _ = s.Write(adbwire.AppendSync(nil, adbwire.SyncOkay, 0))
			continue
		}
		body, _ := adbwire.ReadSyncBody(s, nil, size)
		f.mu.Lock()
		if id == adbwire.SyncSend {
			name = string(body)
			f.pushed[name] = ""
		} else {
			f.pushed[name] += string(body)
		}
		f.mu.Unlock()
	}
}
