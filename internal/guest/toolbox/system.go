package toolbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/guest/shell"
	"github.com/patchproof/patchproof/internal/guest/system"
)

// newEngineTool runs one of the engine's programs with the user's arguments.
func (t toolbox) newEngineTool(name string) shell.Tool {
	return func(ctx context.Context, c *shell.Call) error {
		status, err := t.Run(ctx, c.UID, &engine.Command{
			Args: append([]string{name}, c.Args[1:]...), Env: c.Env, PID: c.PID, Stdout: c.Stdout, Stderr: c.Stderr,
		})
		if err != nil {
			return err
		}
		return shell.Exit(status)
	}
}

func (t toolbox) runGetprop(_ context.Context, c *shell.Call) error {
	if len(c.Args) > 1 {
		c.Printf("%s\n", cmp.Or(t.GetProperty(c.Args[1]), strings.Join(c.Args[2:], " ")))
		return nil
	}
	var list []byte
	properties := t.CopyProperties()
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		list = fmt.Appendf(list, "[%s]: [%s]\n", name, properties[name])
	}
	_, err := c.Stdout.Write(list)
	return err
}

func (t toolbox) runSetprop(_ context.Context, c *shell.Call) error {
	if len(c.Args) != 3 {
		return errors.New("usage: setprop NAME VALUE")
	}
	return t.SetProperty(c.Args[1], c.Args[2])
}

// runDf prints /data for any arguments: in toolbox's format up to Android 6, and then in toybox's.
func (t toolbox) runDf(_ context.Context, c *shell.Call) error {
	size, free, err := t.GetSpace()
	if err != nil {
		return err
	}
	if used := size - free; t.API < apilevel.Nougat {
		const mib = float64(1 << 20)
		c.Printf("Filesystem               Size     Used     Free   Blksize\n/data                %8.1fM %7.1fM %7.1fM   "+
			"4096\n", float64(size)/mib, float64(used)/mib, float64(free)/mib)
	} else {
		c.Printf("Filesystem     1K-blocks   Used Available Use%% Mounted on\n/dev/block/vdc %9d %6d %9d %3d%% /data\n",
			size>>10, used>>10, free>>10, 100*used/max(size, 1))
	}
	return nil
}

func runGetenforce(_ context.Context, c *shell.Call) error {
	c.Printf("Disabled\n")
	return nil
}

func runID(_ context.Context, c *shell.Call, isSet switchSet, _ []string) error {
	if isSet("u") || isSet("g") {
		c.Printf("%d\n", c.UID)
	} else {
		c.Printf("uid=%d(%s) gid=%[1]d(%s)\n", c.UID, system.FormatUser(c.UID))
	}
	return nil
}

func runDate(_ context.Context, c *shell.Call) error {
	switch now := time.Now(); strings.Join(c.Args[1:], " ") {
	case "":
		c.Printf("%s\n", now.Format(time.UnixDate))
	case "+%s":
		c.Printf("%d\n", now.Unix())
	default:
		return errors.New("usage: date [+%s]")
	}
	return nil
}

func runSleep(ctx context.Context, c *shell.Call) error {
	duration, err := time.ParseDuration(strings.Join(c.Args[1:], " ") + "s")
	if err != nil {
		return errors.New("usage: sleep SECONDS")
	}
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// runPs lists the engine's processes. An operand picks one by number or name.
func (t toolbox) runPs(_ context.Context, c *shell.Call) error {
	selectors := c.Args[1:]
	if t.API >= apilevel.Oreo {
		selectors = slices.DeleteFunc(selectors, func(arg string) bool { return arg == "-A" || arg == "-e" })
	}
	c.Printf("USER     PID   PPID  VSIZE  RSS     WCHAN    PC         NAME\n")
	for _, p := range t.ListProcesses() {
		if len(selectors) == 0 || selectors[0] == strconv.Itoa(p.PID) || strings.HasPrefix(p.Name, selectors[0]) {
			c.Printf("%-9s %-5d 1     0      0     ffffffff 00000000 S %s\n", system.FormatUser(p.UID), p.PID, p.Name)
		}
	}
	return nil
}

func (t toolbox) runPidof(_ context.Context, c *shell.Call) error {
	var pids []string
	for _, p := range t.ListProcesses() {
		if slices.Contains(c.Args[1:], p.Name) {
			pids = append(pids, strconv.Itoa(p.PID))
		}
	}
	if len(pids) == 0 {
		return shell.Exit(1)
	}
	c.Printf("%s\n", strings.Join(pids, " "))
	return nil
}

func parseSignal(text string) (int, error) {
	for number, name := range system.Signals {
		if text == strconv.Itoa(number) || strings.TrimPrefix(strings.ToUpper(text), "SIG") == name {
			return number, nil
		}
	}
	if text == "0" {
		return 0, nil
	}
	return 0, fmt.Errorf("bad signal %q", text)
}

func (t toolbox) runKill(_ context.Context, c *shell.Call) error {
	name, pids := "TERM", c.Args[1:]
	if len(pids) > 1 && pids[0] == "-s" {
		name, pids = pids[1], pids[2:]
	} else if len(pids) > 0 && strings.HasPrefix(pids[0], "-") {
		name, pids = pids[0][1:], pids[1:]
	}
	signal, err := parseSignal(name)
	if err != nil {
		return err
	}
	if len(pids) == 0 {
		return errors.New("usage: kill [-SIGNAL] PID")
	}
	for _, text := range pids {
		pid, _ := strconv.Atoi(text)
		switch p := t.FindProcess(pid); {
		case system.IsShell(pid) && signal == system.SIGSTOP:
			return engine.ErrStopped
		case system.IsShell(pid) && system.IsFatalSignal(signal):
			return shell.SignalError(signal)
		case system.IsShell(pid):
		case p == nil:
			err = errors.Join(err, fmt.Errorf("%s: No such process", text))
		case c.UID != shell.RootUID && c.UID != p.UID:
			err = errors.Join(err, fmt.Errorf("%s: Operation not permitted", text))
		default:
			err = errors.Join(err, p.Signal(signal))
		}
	}
	return err
}
