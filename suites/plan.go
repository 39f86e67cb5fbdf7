package suites

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/suites/internal/trialserver"
)

const (
	apiLabelPrefix  = "api:"
	deviceTextStart = "on "
)

// trialRegistry has the trials that specs have declared, by the labels of those specs.
type trialRegistry map[string]trialserver.Request

var reservedLabelCharacters = regexp.MustCompile(`[&|!,()/]`)

func newTrialLabels(caseID, schemeID string) Labels {
	labels := Labels{"case:" + caseID, "scheme:" + schemeID}
	for i, label := range labels {
		labels[i] = reservedLabelCharacters.ReplaceAllString(label, ".")
	}
	return labels
}

// formatRerunCommand returns the command that runs the specs of r again, from the directory of go.mod.
func formatRerunCommand(r trialserver.Request) string {
	root, _ := filepath.Abs(findModuleRoot()) // without a working directory, the package is "./"
	workingDirectory, _ := os.Getwd()
	packagePath, _ := filepath.Rel(root, workingDirectory)
	filter := "-ginkgo.label-filter=" + strings.Join(newTrialLabels(r.Case, r.Scheme), " && ")
	return "PATCHPROOF_DEVICE=" + adb.Quote(r.Device, "go", "test", "./"+filepath.ToSlash(packagePath), filter)
}

// declare returns the labels of a spec that runs the trial of caseID with schemeID.
func (r trialRegistry) declare(caseID, schemeID string) Labels {
	labels := newTrialLabels(caseID, schemeID)
	r[strings.Join(labels, ",")] = trialserver.Request{Case: caseID, Scheme: schemeID}
	return labels
}

// listPlannedTrials returns the declared trials of the specs that preview selects, in the order in which they run.
func (r trialRegistry) listPlannedTrials(preview Report) (plan []trialserver.PlannedTrial) {
	for _, spec := range preview.SpecReports.WithState(types.SpecStatePassed) {
		request, found := r[strings.Join(spec.LeafNodeLabels, ",")]
		if !found {
			continue
		}
		request.Device = strings.TrimPrefix(spec.ContainerHierarchyTexts[0], deviceTextStart)
		plan = append(plan, trialserver.PlannedTrial{Request: request, AppliesTo: func(api int) bool {
			return !slices.ContainsFunc(spec.ContainerHierarchyLabels, func(labels []string) bool {
				return slices.ContainsFunc(labels, isAPILabel) && !slices.Contains(labels, formatAPILabel(api))
			})
		}})
	}
	return plan
}

func formatAPILabel(api int) string { return apiLabelPrefix + strconv.Itoa(api) }

func isAPILabel(label string) bool { return strings.HasPrefix(label, apiLabelPrefix) }
