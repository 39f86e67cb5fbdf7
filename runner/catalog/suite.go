package catalog

import (
	"fmt"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/schemes"
)

// SelectSuite returns the standard suite that all can run: the one that their exported patches were made for,
// or else the current one.
func SelectSuite(all []schemes.Scheme) (fixtures.Suite, error) {
	var bound schemes.Description
	for _, scheme := range all {
		d := scheme.Describe()
		if d.SuiteVersion == 0 {
			continue
		}
		if bound.SuiteVersion != 0 && bound.SuiteVersion != d.SuiteVersion {
			return nil, fmt.Errorf("the export of %s is for suite %d, and that of %s for suite %d: run them separately",
				bound.ID, bound.SuiteVersion, d.ID, d.SuiteVersion)
		}
		bound = d
	}
	if bound.SuiteVersion == 0 {
		return fixtures.Standard()
	}
	return fixtures.LoadRelease(bound.SuiteVersion)
}

// DescribeSupersededExports returns a line for each of all whose export is for an earlier suite.
func DescribeSupersededExports(all []schemes.Scheme) (text string) {
	for _, scheme := range all {
		if d := scheme.Describe(); d.SuiteVersion != 0 && d.SuiteVersion < fixtures.Version {
			text += fmt.Sprintf("Using suite %d, which is superseded by suite %d, because the patches of %s were made for it. "+
				"To export anew, set `exported` in its manifest to a new directory and run `patchproof scheme export`.\n",
				d.SuiteVersion, fixtures.Version, d.ID)
		}
	}
	return text
}
