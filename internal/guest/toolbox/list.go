package toolbox

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/shell"
	"github.com/patchproof/patchproof/internal/guest/system"
)

func (t toolbox) runLs(ctx context.Context, c *shell.Call, isSet switchSet, args []string) error {
	if len(args) == 0 {
		args = []string{"."}
	}
	show := func(file, name string, info fs.FileInfo) {
		if isSet("l") {
			name = t.formatDetails(file, info) + name
		}
		c.Printf("%s\n", name)
	}
	return forEachOperand(c, args, func(top, operand string) error {
		return t.walkTree(ctx, top, isSet("R") && !isSet("d"), func(dir string, info fs.FileInfo) error {
			if !info.IsDir() || isSet("d") {
				if dir == top {
					show(dir, operand, info)
				}
				return nil
			}
			if isSet("R") || len(args) > 1 {
				c.Printf("\n%s:\n", path.Join(operand, dir[len(top):]))
			}
			entries, err := t.Files.ReadDir(dir)
			for _, entry := range entries {
				if info, err := entry.Info(); err == nil && (isSet("a") || !strings.HasPrefix(entry.Name(), ".")) {
					show(path.Join(dir, entry.Name()), entry.Name(), info)
				}
			}
			return err
		})
	})
}

// formatDetails is what ls -l prints before a name: toolbox's columns or, from Android 7, toybox's.
func (t toolbox) formatDetails(name string, info fs.FileInfo) string {
	owner, size := t.GetOwner(name), strconv.FormatInt(info.Size(), 10)
	mode, user, group := strings.ToLower(info.Mode().String()), system.FormatUser(owner.UID), system.FormatUser(owner.GID)
	modified := info.ModTime().Format("2006-01-02 15:04")
	if t.API >= apilevel.Nougat {
		return fmt.Sprintf("%s 1 %s %s %s %s ", mode, user, group, size, modified)
	}
	if info.IsDir() {
		size = ""
	}
	return fmt.Sprintf("%s %-8s %-8s %8s %s ", mode, user, group, size, modified)
}

func (t toolbox) runStat(_ context.Context, c *shell.Call) error {
	flags := c.NewFlagSet()
	format := flags.StringP("format", "c", "  File: `%n'\n  Size: %s\nAccess: (%a/%A)\tUid: (%u/%U)\tGid: (%g/%G)", "")
	args, err := parseOperands(c, flags, 1)
	if err != nil {
		return err
	}
	return forEachOperand(c, args, func(name, operand string) error {
		info, err := t.Files.Stat(name)
		if err != nil {
			return err
		}
		owner := t.GetOwner(name)
		c.Printf("%s\n", strings.NewReplacer(
			"%%", "%", "%n", operand, "%s", fmt.Sprint(info.Size()), "%Y", fmt.Sprint(info.ModTime().Unix()),
			"%a", fmt.Sprintf("%o", info.Mode().Perm()), "%A", info.Mode().String(),
			"%u", strconv.Itoa(owner.UID), "%U", system.FormatUser(owner.UID),
			"%g", strconv.Itoa(owner.GID), "%G", system.FormatUser(owner.GID),
		).Replace(*format))
		return nil
	})
}
