package cli

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/fsutil"
)

//go:generate go run ../android/javac/gen --uses ../../fixtures/probe examplecase/base.dex examplecase/base
//go:generate go run ../android/javac/gen --uses ../../fixtures/probe examplecase/fix.dex examplecase/base examplecase/fix

//go:embed examplecase
var exampleCase embed.FS

func newCaseCommand() *cobra.Command {
	var id string
	initCommand := &cobra.Command{
		Use:   "init DIR",
		Short: "Add a working example of a case to a directory of cases",
		Long: "Write a working example of a case to DIR/HAZARD/NAME. DIR is what --cases takes, and may have other cases.\n" +
			"The example is compiled, so it needs a JDK and the Android SDK only once its Java is edited.",
		Example: "  patchproof case init my-cases\n  patchproof case init my-cases --id checkout/discount",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := writeExampleCase(args[0], id); err != nil {
				return err
			}
			command := adb.Quote("patchproof", "run", "--cases", args[0], "--case", id, "--scheme", "merged-dex")
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote the case %s to %s. For a first verdict:\n\n  %s\n",
				id, filepath.Join(args[0], id), command)
			return err
		},
	}
	initCommand.Flags().StringVar(&id, "id", "checkout/rounding", "the new case's id, as `HAZARD/NAME`")
	cmd := &cobra.Command{Use: "case", Short: "Set up a case of your own"}
	cmd.AddCommand(initCommand)
	return cmd
}

func writeExampleCase(dir, id string) error {
	if dir == "" {
		return errors.New("the directory name is empty")
	}
	suite, err := fixtures.Standard()
	if err != nil {
		return err
	}
	if err := suite.ValidateNewID(id); err != nil {
		return fmt.Errorf("--id: %w", err)
	}
	if err := fsutil.CheckEmptyDirectory(filepath.Join(dir, id)); err != nil {
		return fmt.Errorf("%w; choose another --id", err)
	}
	files, _ := fs.Sub(exampleCase, "examplecase") // the name is valid
	return os.CopyFS(filepath.Join(dir, id), files)
}
