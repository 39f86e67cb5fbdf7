package adb

import (
	"context"
	"fmt"
	"io"
	"strings"
)

// maxPersistentCommand fits the 4 KiB of a terminal's line, even if every byte is a quote.
const maxPersistentCommand = 1000

// persistentService runs each line of its input. The first status line only marks where the terminal's echo
// of the command ends. mksh reads a script by the line but makes a system call for each byte of read,
// so the loop is for a shell that cannot open its own terminal.
const persistentService = `shell:adb_run() { echo %[1]s0; (eval "set --; $1") </dev/null; echo %[1]s$?; }; ` +
	`[ -t 0 ] && true </proc/self/fd/0 && . /proc/self/fd/0; while IFS= read -r adb_line; do eval "$adb_line"; done`

// persistentShell runs successive commands on a daemon without shell v2, where starting a terminal and a shell takes
// far longer than a short command. Each command has a subshell, so none changes the next one's state.
type persistentShell struct {
	io.ReadWriteCloser
	output *terminalDecoder
}

var notBackground = strings.NewReplacer("&&", "", ">&", "")

// canUsePersistentShell reports whether a terminal passes command unchanged, and command starts no background job that
// could write into the next command's output.
func canUsePersistentShell(command string) bool {
	return len(command) <= maxPersistentCommand && !strings.Contains(notBackground.Replace(command), "&") &&
		!strings.ContainsFunc(command, func(r rune) bool { return r < ' ' || r > '~' })
}

func (c *Client) runPersistent(ctx context.Context, l *transport, command string, result *Result) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if shell, ok := l.idleShell.get(); ok {
		if sent, err := c.runInShell(ctx, l, shell, command, result); sent {
			return err
		}
	}
	marker := newMarker()
	stream, err := l.open(ctx, fmt.Sprintf(persistentService, marker))
	if err != nil {
		return err
	}
	_, err = c.runInShell(ctx, l, &persistentShell{stream, newTerminalDecoder(stream, marker)}, command, result)
	return err
}

// runInShell reports whether command was sent. It caches shell only if command has ended.
func (c *Client) runInShell(
	ctx context.Context, l *transport, shell *persistentShell, command string, result *Result,
) (sent bool, err error) {
	p := &process{ctx: ctx, stream: shell, stop: closeOnCancel(ctx, shell), stdin: shell, output: shell.output}
	if _, err = io.WriteString(p, Quote("adb_run", command)+"\n"); err == nil {
		sent, err = true, p.collectOutput(new(Result), defaultOutputLimit)
	}
	if err == nil {
		err = p.collectOutput(result, c.outputLimit)
	}
	if !p.stop() || err != nil {
		shell.Close()
		return sent, mapEarlyClose(err)
	}
	l.idleShell.put(shell)
	return true, nil
}
