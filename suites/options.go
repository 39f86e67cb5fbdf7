package suites

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/suites/internal/trialserver"
)

const deviceVariable = "PATCHPROOF_DEVICE"

// Options configure [Run]. An unset option is read from its environment variable, in which a list is
// comma-separated and a relative path starts from the directory of go.mod.
type Options struct {
	// Schemes (PATCHPROOF_SCHEME) are tested against their claims in every case. Without any, the
	// hazard specs run with the reference schemes.
	Schemes []schemes.Scheme
	// Devices (PATCHPROOF_DEVICE) are device specs, such as "emulator:25". The default is "builtin".
	Devices []string
	// OutputDirectory (PATCHPROOF_OUT) receives the results. By default none are stored.
	OutputDirectory string
	// CasesDirectory (PATCHPROOF_CASES) has cases of your own, as HAZARD/NAME/case.yaml. Schemes are tested in them
	// too, and ExtraSpecs can run them.
	CasesDirectory string
	// KnownFailuresFile (PATCHPROOF_KNOWN) lists the failures of Schemes whose specs are skipped instead of failed.
	KnownFailuresFile string
	// ExtraSpecs register more specs. Each is called once for each device.
	ExtraSpecs []func(Device)
}

// resolve fills the unset options from the environment, and validates them.
func (o Options) resolve(ctx context.Context) (config trialserver.Config, err error) {
	config = trialserver.Config{
		Schemes: o.Schemes, OutputDirectory: resolvePath(o.OutputDirectory, "PATCHPROOF_OUT"),
		FormatRerunCommand: formatRerunCommand,
	}
	source := "Options.Devices"
	if len(o.Devices) == 0 {
		source = deviceVariable
		o.Devices = strings.Split(cmp.Or(os.Getenv(source), catalog.DefaultDevice), ",")
	}
	if config.Targets, err = catalog.ParseTargets(o.Devices); err != nil {
		return config, fmt.Errorf("%s: %w", source, err)
	}
	if names := os.Getenv("PATCHPROOF_SCHEME"); len(o.Schemes) == 0 && names != "" {
		root := findModuleRoot()
		if config.Schemes, err = catalog.LoadSchemes(ctx, catalog.SplitSchemeList(names, root), root); err != nil {
			return config, fmt.Errorf("PATCHPROOF_SCHEME: %w", err)
		}
	}
	if err := catalog.ValidateSchemes(config.Schemes); err != nil {
		return config, err
	}
	if config.Suite, err = o.loadSuite(ctx, config.Schemes); err != nil {
		return config, err
	}
	if name := resolvePath(o.KnownFailuresFile, "PATCHPROOF_KNOWN"); name != "" {
		config.KnownFailures, err = reports.ReadKnownFailures(name, config.Suite, catalog.ListSchemeIDs(config.Schemes))
	}
	return config, err
}

// loadSuite returns the standard suite for tested, with the user's own cases.
func (o Options) loadSuite(ctx context.Context, tested []schemes.Scheme) (fixtures.Suite, error) {
	const variable = "PATCHPROOF_CASES"
	suite, err := catalog.SelectSuite(tested)
	dir := resolvePath(o.CasesDirectory, variable)
	if err != nil || dir == "" {
		return suite, err
	}
	if len(tested) == 0 && len(o.ExtraSpecs) == 0 {
		return nil, fmt.Errorf("no spec would run the cases in %s: name a scheme in PATCHPROOF_SCHEME", dir)
	}
	suite, err = suite.With(ctx, dir)
	for _, c := range suite {
		if c.Directory != "" { // a rerun command starts where the user typed the variable
			c.Directory = cmp.Or(o.CasesDirectory, os.Getenv(variable))
		}
	}
	return suite, err
}

// resolvePath returns option or, if that is empty, the path in the environment variable.
func resolvePath(option, variable string) string {
	path := os.Getenv(variable)
	if option != "" || path == "" || filepath.IsAbs(path) {
		return cmp.Or(option, path)
	}
	return filepath.Join(findModuleRoot(), path)
}

// findModuleRoot returns the relative path of the nearest directory with a go.mod, or "." if there is
// none. A test runs in its package's directory, and not where the user typed the command.
func findModuleRoot() string {
	workingDirectory, _ := os.Getwd()
	for dir, relative := workingDirectory, "."; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return relative
		}
		relative = filepath.Join(relative, "..")
	}
	return "."
}
