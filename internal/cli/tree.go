package cli

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	headlessengine "github.com/patchproof/patchproof/internal/headless/engine"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
)

func newTreeCommand() *cobra.Command {
	command := &cobra.Command{Use: "tree", Short: "Manage the /system trees that headless devices run"}
	var api int
	add := &cobra.Command{
		Use:     "add PATH",
		Short:   "Add a system directory, an ext4 system.img or a Linux build of ART, replacing any tree of its API level",
		Example: "  patchproof tree add system.img\n  patchproof tree add --api 35 art-root",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return addTree(cmd, args[0], api) },
	}
	add.Flags().IntVar(&api, "api", 0, "the API `level` of a tree that has no build.prop")
	command.AddCommand(add, &cobra.Command{
		Use:     "list",
		Short:   "List the trees",
		Example: "  patchproof tree list",
		Args:    cobra.NoArgs,
		RunE:    listTrees,
	}, &cobra.Command{
		Use:     "remove API",
		Short:   "Remove the tree of an API level",
		Example: "  patchproof tree remove 19",
		Args:    cobra.ExactArgs(1),
		RunE:    removeTree,
	})
	return command
}

func addTree(cmd *cobra.Command, path string, api int) error {
	printStep := func(step string) { fmt.Fprintln(cmd.ErrOrStderr(), step) }
	info, err := headlessengine.AddTree(cmd.Context(), path, api, printStep)
	if err != nil {
		return err
	}
	if len(info.Stripped) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "note: the tree has no code for %s, so apps cannot use their classes\n",
			strings.Join(info.Stripped, ", "))
	}
	return printTrees(cmd.OutOrStdout(), info)
}

func listTrees(cmd *cobra.Command, _ []string) error {
	levels, err := systemtree.ListLevels()
	if err != nil {
		return err
	}
	if len(levels) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "no trees: add one with `patchproof tree add PATH`")
		return nil
	}
	var trees []systemtree.Info
	var unreadable []error
	for _, api := range levels {
		unreadable = append(unreadable, systemtree.UseTree(cmd.Context(), api, func(t systemtree.Tree) error {
			trees = append(trees, t.Info)
			return nil
		}))
	}
	return errors.Join(append(unreadable, printTrees(cmd.OutOrStdout(), trees...))...)
}

func printTrees(out io.Writer, trees ...systemtree.Info) error {
	rows := [][]string{{"DEVICE", "ANDROID", "ABI", "ICU DATA", "BUILD"}}
	for _, t := range trees {
		icu := "stand-in"
		if t.OwnICU {
			icu = "own"
		}
		rows = append(rows, []string{fmt.Sprint("headless:", t.API), t.Release, t.ABI, icu, t.Fingerprint})
	}
	return printTable(out, rows)
}

func removeTree(cmd *cobra.Command, args []string) error {
	api, err := strconv.Atoi(strings.TrimPrefix(args[0], "headless:"))
	if err != nil {
		return fmt.Errorf("%q is not an API level: see `patchproof tree list`", args[0])
	}
	return systemtree.RemoveTree(cmd.Context(), api)
}
