package guest_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/testutil"
)

const startMain = "am startservice -n lab.hf/lab.Main"

func TestProcessLifecycleIsLogged(t *testing.T) {
	for api, expected := range map[int][2]string{
		19: {"Start proc lab.hf for service lab.hf/lab.Main: pid=", ") has died.\n"},
		25: {":lab.hf/u0a0 for service lab.hf/lab.Main\n", ") has died\n"},
	} {
		t.Run(strconv.Itoa(api), func(t *testing.T) {
			d := newDevice(t, api)
			d.installApp(testApp{}, "")
			d.setBehavior(func(p *fakeProcess) int {
				p.log(strings.Join(p.Args, " "))
				p.sendMessage("@log", "6", "7", "app", `one\u000a\u00e9`)
				return 128 + 11
			}, 0)
			d.expectOutput(startMain+" --es a 'b\tc' --ei n 0x10 --ez z true",
				"Starting service: Intent { cmp=lab.hf/lab.Main (has extras) }\n[0]")
			expectInOrder(t, waitForLogLine(t, d.openLogcat(), "has died"), expected[0],
				"dalvikvm -Xmx256m android.app.ActivityThread", `lab.hf lab.Main 0 s a b\u0009c i n 16 z z true`,
				"    7 E app     : one\n", "E app     : é\n", "F libc    : Fatal signal 11 (SIGSEGV)", ">>> lab.hf <<<",
				"Process lab.hf (pid ", expected[1])
		})
	}
}

func TestRunningProcessReceivesIntentsUntilStopped(t *testing.T) {
	d := newDevice(t, 25)
	d.installApp(testApp{}, "")
	log := d.openLogcat()
	d.runShell(startMain + "; " + startMain + " --es op second")
	waitForLogLine(t, log, "lab.Main\t0\ts\top\tsecond")
	d.expectOutput("kill $(pidof lab.hf)", "Operation not permitted")
	d.expectOutput("ps; am force-stop lab.hf; pidof lab.hf", "u0_a0", "lab.hf\n[1]")
	waitForLogLine(t, log, ":lab.hf/u0a0 (adj 0): stop lab.hf")
}

func TestMissingAPIIsLogged(t *testing.T) {
	d := newDevice(t, 19)
	d.installApp(testApp{}, "")
	d.setBehavior(func(p *fakeProcess) int {
		p.sendMessage("@log", "6", "7", "AndroidRuntime", "java.lang.NoSuchMethodError: lab.Main.getWallpaper")
		return 1
	}, 0)
	d.runShell(startMain)
	expectInOrder(t, waitForLogLine(t, d.openLogcat(), "has died"),
		"F patchproof.lacks: android.content.ContextWrapper.getWallpaper\n")
}

func TestStartServiceErrors(t *testing.T) {
	d := newDevice(t, 28)
	d.installApp(testApp{}, "")
	d.expectOutput("am startservice -n lab.hf/.Nope", "Error: Not found; no service started.")
	d.expectOutput("am startservice -n lab.hf/lab.Worker", "Error: Requires permission not exported from uid 10000")
	d.expectOutput(startMain+" --ei n x", "Error: ", "[1]")
	d.expectOutput(startMain, "Error: app is in background uid null\n[255]")
	d.expectOutput("cmd deviceidle whitelist +lab.hf && "+startMain, "}\n[0]")
}

func TestAppStartsItsOtherProcess(t *testing.T) {
	d := newDevice(t, 22)
	d.installApp(testApp{}, "")
	d.setBehavior(func(p *fakeProcess) int {
		if !slices.Contains(p.Args, "lab.hf:patch") {
			p.sendMessage("@start", "service", `\0`, "lab.hf", "lab.Worker", "0")
			p.sendMessage("@processes")
		}
		return logInputUntilKilled(p)
	}, 0)
	d.runShell(startMain)
	expectInOrder(t, waitForLogLine(t, d.openLogcat(), "\tlab.hf:patch\t"), ":lab.hf:patch/u0a0 for service",
		"reply\tstarted\tlab.hf\tlab.Worker", "reply\tlab.hf\t")
}

func TestBroadcast(t *testing.T) {
	d := newDevice(t, 19)
	d.installApp(testApp{}, "")
	d.setBehavior(func(p *fakeProcess) int {
		p.sendMessage("@done", p.Args[slices.Index(p.Args, "receiver")+1], "1", "ok")
		return 0
	}, 0)
	d.expectOutput("am broadcast -a lab.RUN", "Broadcast completed: result=0\n") // The app is still stopped.
	d.expectOutput("am broadcast -a lab.RUN -f 32", "Intent { act=lab.RUN flg=0x20 }\n", `result=1, data="ok"`)
	d.runShell("am force-stop lab.hf")
	d.setBehavior(func(*fakeProcess) int { return 1 }, 0)
	d.expectOutput("am broadcast -n lab.hf/lab.Receiver", "Broadcast completed: result=0\n")
}

func TestScriptsOfAnEngineThatCannotFork(t *testing.T) {
	d := newDevice(t, 22)
	testutil.Check(t, d.files.WriteFile("/data/cc",
		[]byte("#!/system/bin/sh\necho \"$@\" $V >> /data/calls\nkill -$1 $$\nexit 3\n"), 0o700))
	d.setBehavior(func(p *fakeProcess) int {
		for _, signal := range []string{"KILL", "STOP", "CONT"} {
			status, err := p.Exec(p.ctx, []string{"/data/cc", signal}, []string{"V=v"}, io.Discard)
			fmt.Fprintln(p.Stdout, status, errors.Is(err, engine.ErrStopped))
		}
		_, err := p.Exec(p.ctx, []string{"/data/none"}, nil, io.Discard)
		fmt.Fprintln(p.Stdout, err)
		return 5
	}, 0)
	d.expectOutput("dalvikvm X; echo $?; cat /data/calls", "137 false\n0 true\n3 false\n",
		"does not exist\n5\nKILL v\nSTOP v\nCONT v\n")
}

func TestCloseEndsProcessesAndCommands(t *testing.T) {
	d := newDevice(t, 25)
	d.installApp(testApp{}, "")
	d.runShell(startMain)
	stream, err := d.client.Stream(d.ctx, "echo up; dalvikvm X | cat & sleep 1000")
	testutil.Check(t, err)
	defer stream.Close()
	_, err = io.ReadFull(stream, make([]byte, 3))
	testutil.Check(t, err)
	testutil.Check(t, d.guest.Close()) // TestMain finds what survives.
	if _, err := d.guest.Dial(d.ctx); err == nil {
		t.Error("a closed guest took a connection")
	}
}
