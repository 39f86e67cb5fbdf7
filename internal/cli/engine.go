package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/internal/guest/engine"
	headlessengine "github.com/patchproof/patchproof/internal/headless/engine"
	modelengine "github.com/patchproof/patchproof/internal/model/engine"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
)

// tuneGCForModel tunes the garbage collector if cmd runs on a builtin device. The command itself reports a bad spec.
func tuneGCForModel(cmd *cobra.Command, _ []string) {
	specs, _ := cmd.Flags().GetStringSlice("device")
	if len(specs) == 0 || cmd.Flags().Changed("from") {
		return
	}
	targets, _ := catalog.ParseTargets(specs)
	if slices.ContainsFunc(targets, func(target *runner.Target) bool { return target.Kind() == devices.Builtin }) {
		modelengine.TuneGC()
	}
}

// openEngine opens the engine of the one headless or built-in device that spec names.
func openEngine(ctx context.Context, spec string) (engine.Engine, error) {
	targets, err := catalog.ParseTargets([]string{spec})
	if err != nil {
		return nil, err
	}
	switch target := targets[0]; {
	case len(targets) > 1:
	case target.Kind() == devices.Builtin:
		modelengine.TuneGC()
		return modelengine.New(target.API)
	case target.Kind() == devices.Headless:
		return headlessengine.Open(ctx, target.API)
	}
	return nil, fmt.Errorf("%s: name one headless or built-in device, such as builtin:19", spec)
}
