package suites

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/patchproof/patchproof/runner"
)

// exhaustiveLabel marks the specs that a run without options omits: those of appSpecs on a device that is neither the
// first nor the last of the run. They test a scheme and the framework, which hardly differ between modeled releases.
const exhaustiveLabel = "exhaustive"

// markExhaustive returns d, whose specs then have exhaustiveLabel unless it is the first or last of all.
func (d Device) markExhaustive(all []*runner.Target) Device {
	if d.target != all[0] && d.target != all[len(all)-1] {
		d.labels = Labels{exhaustiveLabel}
	}
	return d
}

// applyDefaultFilter omits the exhaustive specs from config, unless the user has selected devices or specs.
func applyDefaultFilter(config *types.SuiteConfig, options Options) {
	isSelected := len(options.Devices) > 0 || os.Getenv(deviceVariable) != "" || config.LabelFilter != "" ||
		len(config.FocusStrings) > 0 || len(config.FocusFiles) > 0
	if !isSelected {
		config.LabelFilter = "!" + exhaustiveLabel
	}
}
