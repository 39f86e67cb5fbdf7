package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/schemes"
)

// caseFlags are the flags that select cases.
type caseFlags struct {
	caseDir  string
	patterns []string
}

func (f *caseFlags) addCaseFlags(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.patterns, "case", nil,
		"cases, as ids, hazards or patterns such as 'inlining/*' (default: all)")
	addCasesFlag(cmd, &f.caseDir)
}

func addCasesFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "cases", "", "a directory of your own cases, as HAZARD/NAME/case.yaml")
}

// loadCases returns the suite for the schemes in all, and its selected cases. A pattern that matches no
// case is an error, because a run of no trials proves nothing.
func (f *caseFlags) loadCases(ctx context.Context, all ...schemes.Scheme) (
	suite, selected fixtures.Suite, err error,
) {
	suite, err = catalog.SelectSuite(all)
	if err == nil && f.caseDir != "" {
		suite, err = suite.With(ctx, f.caseDir)
	}
	if err != nil || f.patterns == nil {
		return suite, suite, err
	}
	if len(f.patterns) == 0 {
		return nil, nil, errors.New("--case names no case")
	}
	for _, pattern := range f.patterns {
		if !slices.ContainsFunc(suite, func(c *fixtures.Case) bool { return reports.MatchCase(pattern, c.ID) }) {
			return nil, nil, fmt.Errorf("--case %q matches no case: see `patchproof list cases`", pattern)
		}
	}
	return suite, slices.DeleteFunc(slices.Clone(suite), func(c *fixtures.Case) bool {
		return !slices.ContainsFunc(f.patterns, func(pattern string) bool { return reports.MatchCase(pattern, c.ID) })
	}), nil
}
