package adb

import (
	"errors"
	"strings"
	"testing"
)

func TestCommandsShareNoShellState(t *testing.T) {
	runOnEveryDaemon(t, func(t *testing.T, c *Client) {
		expectShell(t, c, "x=1; f() { :; }; set -e; exec >/dev/null; exit 9", "", 9)
		expectShell(t, c, `echo "[$x]"; false; f 2>/dev/null`, "[]\n", 127)
		expectShell(t, c, "echo $#; read x", "0\n", 1)
		expectShell(t, c, "echo a"+strings.Repeat("'", maxPersistentCommand-6), "a\n", 0)
		expectShell(t, c, `  printf '%s\\' 'a  b' 2>/dev/null || echo -nE 'a  b\'  `, `a  b\`, 0)
		if _, err := c.Shell(t.Context(), "(sleep 1; echo late) & echo -n"); err != nil {
			t.Error(err)
		}
		expectShell(t, c, "echo -n next", "next", 0)
		for _, size := range []int{maxPersistentCommand - 5, maxPersistentCommand - 4} {
			expectShell(t, c, "echo "+strings.Repeat("x", size), strings.Repeat("x", size)+"\n", 0)
		}
	})
}

func TestCanUsePersistentShell(t *testing.T) {
	for command, expected := range map[string]bool{
		"a && b 2>&1": true, "": true, "a &": false, "a &&& b": false, "a |& b": false,
		"a\nb": false, "a\x03": false, "a\x7f": false, "a\tb": false, "é": false,
	} {
		if actual := canUsePersistentShell(command); actual != expected {
			t.Errorf("%q: actual %v", command, actual)
		}
	}
}

func TestPersistentShellIsReusedAndReplaced(t *testing.T) {
	f := newFakeDaemon(t, 19)
	c := f.newClient()
	var l *transport
	idle := func() *persistentShell {
		expectShell(t, c, "echo a", "a\n", 0)
		l, _ = c.getTransport(t.Context())
		shell, _ := l.idleShell.get()
		l.idleShell.put(shell)
		return shell
	}
	first := idle()
	if idle() != first {
		t.Error("the shell was not kept")
	}
	first.Close()
	second := idle()
	f.disconnect()
	<-l.done
	if third := idle(); second == first || third == second {
		t.Error("a dead shell was kept")
	}
}

func TestACommandThatKillsItsShellIsNotRepeated(t *testing.T) {
	c := connectRealDevice(t, directRoute)
	path := makeTempPath(t, c)
	expectShell(t, c, "true", "", 0)
	if r, err := c.Shell(t.Context(), "echo -n x >>"+path+"; kill -9 $$"); !errors.Is(err, ErrLost) && r.Status != 137 {
		t.Errorf("actual %+v, %v", r, err)
	}
	expectShell(t, c, "cat "+path, "x", 0)
}
