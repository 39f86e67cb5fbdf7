package shell

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"sync/atomic"

	"golang.org/x/term"
)

// RunInteractive prompts for commands on a terminal in raw mode, until the user leaves.
// Ctrl-C ends the running command.
func (sh *Shell) RunInteractive(ctx context.Context, uid int, in io.Reader, out io.Writer) int {
	var interrupt atomic.Pointer[context.CancelFunc]
	keys, typed := io.Pipe()
	defer keys.Close()
	go forwardKeys(in, typed, &interrupt)
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, out}, "")
	s := Session{UID: uid, Stdout: terminal, Stderr: terminal}
	runner, err := sh.newRunner(s, nil, nil)
	last, _ := toExitStatus(&s, err)
	prompt := " $ "
	if uid == RootUID {
		prompt = " # "
	}
	for err == nil && ctx.Err() == nil {
		terminal.SetPrompt("guest:" + filepath.ToSlash(runner.Dir) + prompt)
		var line string
		if line, err = terminal.ReadLine(); err != nil {
			break
		}
		running, cancel := context.WithCancel(ctx)
		interrupt.Store(&cancel)
		file, failure := parseScript(line)
		if failure == nil {
			failure = runner.Run(running, file)
		}
		last, _ = toExitStatus(&s, failure)
		interrupted := running.Err() != nil
		cancel()
		if runner.Exited() && !interrupted {
			break
		}
	}
	return last
}

func forwardKeys(in io.Reader, typed *io.PipeWriter, interrupt *atomic.Pointer[context.CancelFunc]) {
	const ctrlC = "\x03"
	defer typed.Close()
	buffer := make([]byte, 1024)
	for {
		n, err := in.Read(buffer)
		keys := buffer[:n]
		if cancel := interrupt.Load(); cancel != nil && bytes.Contains(keys, []byte(ctrlC)) {
			(*cancel)()
		}
		keys = bytes.ReplaceAll(keys, []byte(ctrlC), nil)
		if len(keys) > 0 && err == nil {
			_, err = typed.Write(keys)
		}
		if err != nil {
			return
		}
	}
}
