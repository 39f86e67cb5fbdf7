package cli

import (
	"fmt"
	"slices"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/devices/emulator"
)

func newImageCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "image", Short: "Build, list and remove emulator images"}
	cmd.AddCommand(newImageBuildCommand(), newImageListCommand(), &cobra.Command{
		Use:     "remove API...",
		Short:   "Remove images, and the downloads that only they use",
		Example: "  patchproof image remove 19 25",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return forEachEmulatorVersion(args, func(version string) error { return emulator.Remove(cmd.Context(), version) })
		},
	})
	return cmd
}

func newImageBuildCommand() *cobra.Command {
	var options emulator.BuildOptions
	cmd := &cobra.Command{
		Use:     "build API...",
		Short:   "Download Google's emulator and system image, and build a Docker image of them",
		Example: "  patchproof image build 19 25 37.2-16k --accept-license",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Progress = cmd.ErrOrStderr()
			return forEachEmulatorVersion(args, func(version string) error {
				name, err := emulator.Build(cmd.Context(), version, options)
				if err == nil {
					fmt.Fprintln(cmd.OutOrStdout(), name)
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&options.AcceptLicense, "accept-license", false,
		"accept the Android SDK license (https://developer.android.com/studio/terms)")
	cmd.Flags().StringVar(&options.Mirror, "mirror", emulator.DefaultMirror,
		"the `URL` of the SDK repository or a mirror of it")
	cmd.Flags().StringVar(&options.Base, "base", "", "a Debian 12 `image` to build on (default debian:bookworm-slim)")
	return cmd
}

func newImageListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "Show which API levels have an image",
		Example: "  patchproof image list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			images, err := emulator.ListImages(cmd.Context())
			if err != nil {
				return err
			}
			rows := [][]string{{"API", "IMAGE", "SYSTEM", "STATE", "SIZE"}}
			for _, image := range images {
				size := "-"
				if image.State != emulator.Missing {
					size = units.HumanSizeWithPrecision(float64(image.Size), 3)
				}
				rows = append(rows, []string{image.Version, image.Name, image.System, image.State, size})
			}
			return printRows(cmd.OutOrStdout(), asJSON, images, rows)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// forEachEmulatorVersion validates all of versions before the first call of action, which may take minutes.
func forEachEmulatorVersion(versions []string, action func(version string) error) error {
	for _, version := range versions {
		if !slices.Contains(emulator.Versions(), version) {
			return fmt.Errorf("%q is not one of the API levels %v", version, emulator.Versions())
		}
	}
	for _, version := range versions {
		if err := action(version); err != nil {
			return err
		}
	}
	return nil
}
