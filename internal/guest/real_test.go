package guest_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest"
	headlessengine "github.com/patchproof/patchproof/internal/headless/engine"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
	"github.com/patchproof/patchproof/internal/testutil"
)

// TestRealADB drives each stored tree's VM with the real adb client.
func TestRealADB(t *testing.T) {
	if _, err := exec.LookPath("adb"); err != nil {
		t.Skip("adb is not on PATH")
	}
	levels, _ := systemtree.ListLevels()
	if len(levels) == 0 {
		t.Skip("no headless device: add one with patchproof tree add")
	}
	for _, api := range levels {
		t.Run(strconv.Itoa(api), func(t *testing.T) {
			engine, err := headlessengine.Open(t.Context(), api)
			testutil.Check(t, err)
			device, err := guest.New(engine)
			testutil.Check(t, err)
			t.Cleanup(func() { testutil.Check(t, device.Close()) })
			adb := connectRealADB(t, device)
			expectInOrder(t, adb.run("shell", "getprop", "ro.build.version.sdk"), strconv.Itoa(api))
			adb.checkFileTransfer()
			adb.runApp(api)
		})
	}
}

// realADB is the adb program, with a server of its own that knows one device.
type realADB struct {
	*testing.T
	ctx                context.Context
	home, port, serial string
}

func connectRealADB(t *testing.T, device *guest.Guest) *realADB {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.Check(t, err)
	go device.Serve(ctx, listener) //nolint:errcheck // A failure shows in the commands below.
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.Check(t, err)
	_, port, _ := net.SplitHostPort(free.Addr().String())
	free.Close()

	a := &realADB{t, ctx, t.TempDir(), port, listener.Addr().String()}
	a.startCommand(a.newCommand("nodaemon", "server"))
	for ctx.Err() == nil {
		if conn, err := net.Dial("tcp", free.Addr().String()); err == nil {
			conn.Close()
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	expectInOrder(t, a.run("connect", a.serial), "connected to")
	return a
}

func (a *realADB) newCommand(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(a.ctx, "adb", append([]string{"-P", a.port}, args...)...)
	cmd.Dir, cmd.WaitDelay = a.home, time.Second
	// The server is not to look for the machine's own emulators and phones.
	cmd.Env = append(os.Environ(), "HOME="+a.home, "TMPDIR="+a.home, "ANDROID_SERIAL="+a.serial,
		"ADB_LOCAL_TRANSPORT_MAX_PORT=1", "ADB_EMU=0", "ADB_USB=0", "ADB_MDNS=0")
	return cmd
}

func (a *realADB) startCommand(cmd *exec.Cmd) {
	testutil.Check(a, cmd.Start())
	a.Cleanup(func() { _ = cmd.Wait() }) // The end of the test has killed it.
}

func (a *realADB) run(args ...string) string {
	a.Helper()
	output, err := a.newCommand(args...).CombinedOutput()
	if err != nil {
		a.Fatalf("adb %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

func (a *realADB) checkFileTransfer() {
	data := make([]byte, 1<<20+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	testutil.Check(a, os.WriteFile(filepath.Join(a.home, "sent"), data, 0o600))
	a.run("push", "sent", "/data/local/tmp/a/b")
	a.run("pull", "/data/local/tmp/a", "back")
	back, err := os.ReadFile(filepath.Join(a.home, "back", "b"))
	testutil.Check(a, err)
	if !bytes.Equal(back, data) {
		a.Fatal("the pulled file is not the pushed one")
	}
}

func (a *realADB) runApp(api int) {
	testutil.Check(a, os.WriteFile(filepath.Join(a.home, "app.apk"), testApp{}.pack(a), 0o600))
	expectInOrder(a, a.run("install", "app.apk"), "Success")
	logcat := a.newCommand("logcat", "-v", "threadtime")
	pipe, err := logcat.StdoutPipe()
	testutil.Check(a, err)
	a.startCommand(logcat)
	log := bufio.NewReader(pipe)
	start := func(op string) string {
		if api >= apilevel.Oreo {
			a.run("shell", "cmd deviceidle whitelist +lab.hf")
		}
		a.run("shell", "am startservice -n lab.hf/lab.Main --es op "+op)
		return waitForLogLine(a, log, "has died")
	}

	expectInOrder(a, start("'é\\ 😀'"), "Start proc", "attach null dalvik.system.PathClassLoader",
		fmt.Sprint("create api ", api),
		"System.out: said é\\ 😀", "starts 1 version 2 signers 1 meta 42 asset q process lab.hf", "Process lab.hf (pid")
	expectInOrder(a, a.run("install", "-r", "app.apk"), "Success")
	expectInOrder(a, start("again"), "starts 2")
	expectInOrder(a, start("crash"), "FATAL EXCEPTION: main", "Process: lab.hf, PID: ",
		"java.lang.RuntimeException: Unable to start service lab.Main@", "Caused by: java.lang.IllegalStateException: boom")
	expectInOrder(a, start("segv"), "Fatal signal 11 (SIGSEGV)", ">>> lab.hf <<<")
	expectInOrder(a, start("worker"), "lab.hf:patch", "IntentService[worker] got 7", "Process lab.hf:patch (pid")
	expectInOrder(a, a.run("shell", "am broadcast -a lab.RUN --es op ok"), `result=1, data="ok"`)
	expectInOrder(a, a.run("shell", "am start -W -n lab.hf/lab.Screen"), "Status: ok")
	if running := waitForLogLine(a, log, "resumed"); strings.Contains(running, "Start proc") {
		a.Fatalf("the running process was not used:\n%s", running)
	}
	if api >= apilevel.Nougat {
		expectInOrder(a, a.run("shell", "cmd package compile -m speed -f lab.hf"), "Success")
	}
	expectInOrder(a, a.run("uninstall", "lab.hf"), "Success")
	waitForLogLine(a, log, "Killing")
}
