package guest_test

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/android/adbwire"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestTools(t *testing.T) {
	for script, expected := range map[string]string{
		"mkdir -p a/b; echo x > a/b/c; cp -r a d; mv d/b/c d; cat d/c; ls d": "x\nb\nc\n[0]",
		"mkdir a; rm a":                "rm: /data/local/tmp/a: Is a directory\n[1]",
		"mkdir a/b":                    "mkdir: /data/local/tmp/a/b: No such file or directory\n[1]",
		"mkdir a; cp -r a a":           "cp: /data/local/tmp/a/a: Invalid argument\n[1]",
		"touch a b; rm -f a c; echo *": "b\n[0]",
		"touch a; chmod 600 a; chmod go+r a; stat -c '%a %U' a": "644 shell\n[0]",
		"touch a; chown 0:0 a": "chown: /data/local/tmp/a: Operation not permitted\n[1]",
		"echo abcdef > a; echo -n X | dd of=a bs=1 seek=2 conv=notrunc 2>/dev/null; cat a": "abXdef\n[0]",
		"echo abcdef > a; dd if=a bs=2 skip=1 count=1 status=none; truncate -s 1 a; cat a": "cda[0]",

		"dd if=/dev/zero of=a bs=1m count=20 status=none": "dd: /data/local/tmp/a: No space left on device\n[1]",

		`printf 'a|\nb\nc\n' > f; grep 'a|\|c' f; head -1 f; tail -n 1 f; wc -l < f`: "a|\nc\na|\nc\n3\n[0]",
		"echo a > a; echo b > b; cmp a a && cmp a b":                                 "a b differ\n[1]",
		"printf abc | md5sum": "900150983cd24fb0d6963f7d28e17f72  -\n[0]",
		"echo 'echo $1 $V; exit 4' > s; chmod 755 s; V=b ./s a":                     "a b\n[4]",
		"echo 'V=1' > s; . ./s; echo $V $TMPDIR":                                    "1 /data/local/tmp\n[0]",
		"setprop a b; getprop a; getprop none c; setprop ro.patchproof.kind x 2>&-": "b\nc\n[1]",
		"log -t A -p w one; log -t B two; " +
			"logcat -d -v tag -s A; logcat -c; logcat -d": "--------- beginning of main\nW/A       : one\n[0]",
		"sh -c 'kill -9 $$; echo alive'; echo $?": "137\n[0]",
		"id":            "uid=2000(shell) gid=2000(shell)\n[0]",
		"f() { f; }; f": "/system/bin/sh: recursion too deep\n[1]",
	} {
		t.Run(script, func(t *testing.T) {
			if actual := newDevice(t, 25).runShell("cd /data/local/tmp; " + script); actual != expected {
				t.Errorf("actual %q, expected %q", actual, expected)
			}
		})
	}
}

func TestShellNeverReachesTheHost(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	testutil.Check(t, os.WriteFile(dir+"/secret", []byte("#!/bin/sh\necho leaked\n"), 0o700))
	t.Setenv("LEAK", "leaked")
	d := newDevice(t, 25)
	for _, script := range []string{
		"cat $D/secret", "cat < $D/secret", "echo $(< $D/secret)", "$D/secret", "exec $D/secret", ". $D/secret",
		"cat ../..$D/secret",
		"test -e $D/secret && echo leaked", "cd $D && echo leaked", "ls $D/* && echo leaked", "echo $LEAK",
		"PATH=$D; type secret && echo leaked", "PATH=$D; builtin command -v secret && echo leaked",
		"echo x > $D/made", "TMPDIR=$D sh -c 'cat <(echo leaked)'", "TMPDIR=$D sh -c \"echo x > $D/sh-interp-1\"",
		"eval '[[ -O /data ]]' | cat", "test -G /data | cat",
	} {
		if output := d.runShell("export D=" + adb.Quote(dir) + "; " + script); strings.Contains(output, "leaked") {
			t.Errorf("%s: %s", script, output)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the host's directory now has %v", entries)
	}
}

func TestToolsDependOnAPILevel(t *testing.T) {
	newDevice(t, 22).expectOutput("which md5 dex2oat; head", "/system/bin/md5\n/system/bin/dex2oat\n",
		"head: not found\n[127]")
	newDevice(t, 19).expectOutput("logcat -d -T 1", "unknown", "[1]")
}

func TestRootDropsTheConnectionFromAndroid7(t *testing.T) {
	for api, expectedRestart := range map[int]bool{23: false, 24: true} {
		d := newDevice(t, api)
		restarted, err := d.client.Root(d.ctx)
		testutil.Check(t, err)
		if restarted != expectedRestart {
			t.Errorf("API %d: restarted is %t", api, restarted)
		}
		d.expectOutput("touch /data/a; chown system:u0_a3 /data/a; stat -c %u:%g /data/a", "1000:10003\n[0]")
	}
}

func TestStandardInput(t *testing.T) {
	if actual := newDevice(t, 25).runWithInput("read a; echo $a$a", []byte("x\n")); actual != "xx\n" {
		t.Errorf("actual %q", actual)
	}
}

// openRawService opens a service without the client's help, which would hide the level's habits.
func openRawService(d *device, service string) (*adbwire.Stream, error) {
	conn, err := d.guest.Dial(d.ctx)
	testutil.Check(d, err)
	framing := adbwire.Framing{MaxPayload: adbwire.PayloadV1}
	testutil.Check(d, framing.Write(conn,
		adbwire.Packet{Command: adbwire.CNXN, Arg0: adbwire.Version, Arg1: adbwire.PayloadV1, Data: []byte("host::")}))
	_, err = framing.Read(conn)
	testutil.Check(d, err)
	mux := adbwire.NewMux(conn, adbwire.Config{Framing: framing})
	d.Cleanup(func() { mux.Close() })
	return mux.Open(d.ctx, service)
}

func TestServicesDependOnAPILevel(t *testing.T) {
	for _, c := range []struct {
		api               int
		service, expected string
	}{
		{19, "shell", "a\r\nb\r\n"}, {19, "exec", "refused"}, {21, "exec", "a\nb\n"}, {23, "shell,v2,raw", "refused"},
		{24, "shell", "a\nb\n"},
		{24, "shell,v2,raw", "\x01\x02\x00\x00\x00a\n\x02\x02\x00\x00\x00b\n\x03\x01\x00\x00\x00\x07"},
	} {
		actual := []byte("refused")
		if stream, err := openRawService(newDevice(t, c.api),
			c.service+`:printf 'a\n'; printf 'b\n' >&2; exit 7`); err == nil {
			actual, _ = io.ReadAll(stream)
		}
		if string(actual) != c.expected {
			t.Errorf("API %d, %s: actual %q, expected %q", c.api, c.service, actual, c.expected)
		}
	}
}

func TestInteractiveShell(t *testing.T) {
	stream, err := openRawService(newDevice(t, 19), "shell:")
	testutil.Check(t, err)
	screen := bufio.NewReader(stream)
	press := func(keys string) {
		_, err := io.WriteString(stream, keys)
		testutil.Check(t, err)
	}
	press("cd /data; echo $((6*7)); sleep 1000\r")
	waitForLogLine(t, screen, "42\r\n")
	press("\x03echo $PWD$PWD\rexit\r")
	rest, err := io.ReadAll(screen)
	testutil.Check(t, err)
	expectInOrder(t, string(rest), "guest:/data # ", "/data/data\r\n")
}
