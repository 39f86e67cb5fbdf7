package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func forEachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		forEachCommand(sub, visit)
	}
}

// parseInvocations finds the arguments of each call of patchproof in a script.
func parseInvocations(t *testing.T, script string) (calls [][]string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%v in:\n%s", err, script)
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "patchproof" {
			args, err := expand.Fields(nil, call.Args[1:]...)
			if err != nil {
				t.Fatalf("%v in:\n%s", err, script)
			}
			calls = append(calls, args)
		}
	}
	return calls
}

func TestEveryCommandHasExamplesThatItAccepts(t *testing.T) {
	forEachCommand(newRootCommand(), func(documented *cobra.Command) {
		shown := false
		for _, args := range parseInvocations(t, documented.Example) {
			cmd, rest, err := newRootCommand().Find(args)
			if err == nil {
				err = cmd.ParseFlags(rest)
			}
			if err == nil {
				err = cmd.ValidateArgs(cmd.Flags().Args())
			}
			if err == nil {
				err = cmd.ValidateRequiredFlags()
			}
			if err != nil {
				t.Errorf("%q: %v", args, err)
			}
			shown = shown || strings.HasPrefix(cmd.CommandPath(), documented.CommandPath())
		}
		if !shown {
			t.Errorf("%s has no example", documented.CommandPath())
		}
	})
}

func TestAMistypedCommandNeverSucceeds(t *testing.T) {
	for _, group := range []string{"image", "device", "tree", "scheme", "case", "report"} {
		assertExitStatus(t, 2, splitArguments(group), "takes one of")
		assertExitStatus(t, 2, splitArguments(group+" lsit"), `not "lsit"`)
	}
	assertExitStatus(t, 2, splitArguments("rnu"), "Did you mean")
	assertExitStatus(t, 2, splitArguments("verify"), "Usage: patchproof verify DIR")
	assertExitStatus(t, 2, splitArguments("run --devcie builtin"), "patchproof run --help")
}

func TestCompletion(t *testing.T) {
	const words, paths, dirs = ":4", ":0", ":16" // cobra's directives
	for typed, expected := range map[string][]string{
		"run --case inl":                     {"inlining", "inlining/constant", words},
		"run --scheme prepend,mer":           {"prepend,merged-dex", paths},
		"certify --scheme ./":                {paths},
		"run --device builtin:19,emulator:3": {"builtin:19,emulator:35", words},
		"device serve b":                     {"builtin:19", words},
		"image build 2":                      {"25", words},
		"check --technique r":                {"redirect", words},
		"list s":                             {"schemes", words},
		"check app.apk ":                     {paths},
		"report html --out ":                 {paths},
		"report merge --out ":                {dirs},
		"verify ":                            {dirs},
		"run --shard ":                       {words},
		"run ":                               {words},
	} {
		actual := strings.Fields(assertExitStatus(t, 0, strings.Split(cobra.ShellCompNoDescRequestCmd+" "+typed, " ")))
		if slices.ContainsFunc(expected, func(word string) bool { return !slices.Contains(actual, word) }) {
			t.Errorf("%q: actual %q, expected %q", typed, actual, expected)
		}
	}
}

func TestEveryArgumentIsCompleted(t *testing.T) {
	forEachCommand(newRootCommand(), func(cmd *cobra.Command) {
		if !cmd.HasSubCommands() && cmd.ValidateArgs(nil) != nil && cmd.ValidArgsFunction == nil && cmd.ValidArgs == nil {
			t.Errorf("%s is not in completions", cmd.CommandPath())
		}
	})
}
