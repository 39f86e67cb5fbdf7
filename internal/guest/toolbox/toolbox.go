// Package toolbox has the small commands of a device's /system/bin, each on the levels that have it.
package toolbox

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"strings"

	"github.com/spf13/pflag"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/shell"
	"github.com/patchproof/patchproof/internal/guest/system"
)

type toolbox struct{ *system.System }

// NewTools returns the commands of the device's level, by name.
func NewTools(s *system.System) map[string]shell.Tool {
	t := toolbox{s}
	tools := map[string]shell.Tool{
		"cat": t.runCat, "chmod": t.newAttributeTool(1, t.parseChmod), "chown": t.newAttributeTool(1, t.parseChown),
		"cmp": withSwitches("s", 2, t.runCmp), "cp": withSwitches("afprR", 2, t.runCp), "date": runDate, "dd": t.runDd,
		"df": t.runDf, "getprop": t.runGetprop, "grep": withSwitches("EFaciqv", 1, t.runGrep), "kill": t.runKill,
		"id": withSwitches("ug", 0, runID), "log": s.Log.RunLog, "logcat": s.Log.RunLogcat, "ps": t.runPs,
		"ls": withSwitches("1adlR", 0, t.runLs), "mkdir": withSwitches("p", 1, t.runMkdir), "rmdir": t.runRmdir,
		"mv": withSwitches("f", 2, t.runMv), "rm": withSwitches("frR", 1, t.runRm), "setprop": t.runSetprop,
		"restorecon": t.newAttributeTool(0, parseRestorecon), "sleep": runSleep, "getenforce": runGetenforce,
		"touch": withSwitches("am", 1, t.runTouch), "dalvikvm": t.newEngineTool("dalvikvm"),
	}
	for levels, levelTools := range map[apilevel.Range]map[string]shell.Tool{
		{Max: apilevel.ART - 1}:     {"dexopt": t.newEngineTool("dexopt")},
		{Max: apilevel.LollipopMR1}: {"md5": t.newDigestTool(md5.New)},
		{Min: apilevel.ART}:         {"dalvikvm32": t.newEngineTool("dalvikvm"), "dex2oat": t.newEngineTool("dex2oat")},
		{Min: apilevel.Marshmallow}: {
			"md5sum": t.newDigestTool(md5.New), "sha1sum": t.newDigestTool(sha1.New), "head": t.runHead, "tail": t.runTail,
			"wc": withSwitches("lwc", 0, t.runWc), "stat": t.runStat, "pidof": t.runPidof, "truncate": t.runTruncate,
		},
		{Min: apilevel.Profiles}: {"profman": t.newEngineTool("profman")},
		{Min: apilevel.Oreo}:     {"sha256sum": t.newDigestTool(sha256.New)},
	} {
		if levels.Contains(s.API) {
			maps.Copy(tools, levelTools)
		}
	}
	return tools
}

// switchSet reports whether the command line has the single-letter option.
type switchSet func(letter string) bool

// withSwitches returns a tool that parses the options in letters, and calls run with at least minOperands operands.
func withSwitches(letters string, minOperands int,
	run func(context.Context, *shell.Call, switchSet, []string) error) shell.Tool {
	return func(ctx context.Context, c *shell.Call) error {
		flags := c.NewFlagSet()
		for letter := range strings.SplitSeq(letters, "") {
			flags.BoolP(letter, letter, false, "")
		}
		args, err := parseOperands(c, flags, minOperands)
		if err != nil {
			return err
		}
		return run(ctx, c, flags.Changed, args)
	}
}

func parseOperands(c *shell.Call, flags *pflag.FlagSet, minOperands int) ([]string, error) {
	if err := flags.Parse(c.Args[1:]); err != nil {
		return nil, err
	}
	if flags.NArg() < minOperands {
		return nil, errors.New("missing operand")
	}
	return flags.Args(), nil
}

// forEachOperand calls do with the absolute path of each of names. It continues after a failure, and then exits with 1.
func forEachOperand(c *shell.Call, names []string, do func(path, operand string) error) (result error) {
	for _, name := range names {
		err := do(c.ResolvePath(name), name)
		if shell.IsBrokenPipe(err) {
			return err
		}
		if err != nil {
			c.PrintError(err)
			result = shell.Exit(1)
		}
	}
	return result
}

// forEachInput runs do on each named file, or on standard input.
func (t toolbox) forEachInput(c *shell.Call, names []string, do func(r io.Reader, name string) error) error {
	if len(names) == 0 {
		names = []string{"-"}
	}
	return forEachOperand(c, names, func(path, name string) error {
		switch {
		case name == "-":
			return do(c.Stdin, name)
		case path == shell.Null:
			return do(strings.NewReader(""), name)
		}
		file, err := t.Files.OpenFile(path, os.O_RDONLY, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		return do(file, name)
	})
}

// walkTree runs do on a file and, if recursive, on all that is below it. It follows no link.
func (t toolbox) walkTree(ctx context.Context, name string, recursive bool,
	do func(path string, info os.FileInfo) error) error {
	info, err := t.Files.Stat(name)
	if err == nil {
		err = errors.Join(do(name, info), ctx.Err())
	}
	if err != nil || !recursive || !info.IsDir() {
		return err
	}
	entries, err := t.Files.ReadDir(name)
	for _, entry := range entries {
		if err == nil && entry.Type()&os.ModeSymlink == 0 {
			err = t.walkTree(ctx, path.Join(name, entry.Name()), true, do)
		}
	}
	return err
}
