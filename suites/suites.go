// Package suites contains the Ginkgo specs, one file to a hazard. They are one Ginkgo suite, so that a
// device boots once. Run them with `go tool ginkgo -r ./suites`, or from another module with [Run].
package suites

import (
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"

	"github.com/patchproof/patchproof/internal/activity"
	"github.com/patchproof/patchproof/suites/internal/trialserver"
)

const suiteName = "Hot-fix hazards"

// runtimeSpecs state what a release's runtime does to a patch, and appSpecs what a scheme does to the app.
var (
	runtimeSpecs = []func(Device){
		describePreverify, describeInlining, describeAppImage, describeDex2oat, describeLayout, describeLoading,
		describePlatform,
	}
	appSpecs = []func(Device){
		describeLifecycle, describeIntegrity, describeResources, describeModern, describeComponents, describeRetained,
	}
)

// Run registers the specs for each device and runs them. Ginkgo allows one call in a test binary.
func Run(t *testing.T, options Options) {
	t.Helper()
	RegisterFailHandler(Fail)
	config, err := options.resolve(activity.WithOutput(t.Context(), os.Stderr))
	if err != nil {
		t.Fatal(err)
	}

	// Under `ginkgo -p` the first process owns the devices, and runs every process's trials.
	var server *trialserver.Server
	client := &trialserver.Client{}
	SynchronizedBeforeSuite(func() []byte {
		server, err = trialserver.Start(config)
		Expect(err).NotTo(HaveOccurred())
		return []byte(server.Address())
	}, func(address []byte) { client.Connect(string(address)) })
	SynchronizedAfterSuite(client.Close, func() { Expect(server.Close()).To(Succeed()) })
	// Only the report of all processes shows whether every selected spec ran.
	ReportAfterSuite("store the results", func(report Report) {
		Expect(server.FinishRun(os.Stdout, countUnfinishedSpecs(report))).To(Succeed())
	})

	trials := trialRegistry{}
	// Ginkgo runs the specs of a top-level container together, so few devices are open at once.
	for _, target := range config.Targets {
		device := Device{target: target, client: client, trials: trials}
		Describe(deviceTextStart+target.Spec, func() { describeDevice(device, config, options.ExtraSpecs) })
	}
	suiteConfig, reporter := GinkgoConfiguration()
	suiteConfig.FailOnEmpty = true
	applyDefaultFilter(&suiteConfig, options)
	if GinkgoParallelProcess() == 1 {
		config.Plan = trials.listPlannedTrials(PreviewSpecs(suiteName, suiteConfig))
	}
	reporter.NoColor = reporter.NoColor || os.Getenv("NO_COLOR") != ""
	RunSpecs(t, suiteName, suiteConfig, reporter)
}

// describeDevice registers the specs of the schemes under test, or else the reference specs, and then extraSpecs.
func describeDevice(device Device, config trialserver.Config, extraSpecs []func(Device)) {
	describeAll := func(specs []func(Device), device Device) {
		for _, describe := range specs {
			describe(device)
		}
	}
	if len(config.Schemes) > 0 {
		describeClaims(device, config.Schemes, config.Suite, config.KnownFailures)
	} else {
		describeAll(runtimeSpecs, device)
		describeAll(appSpecs, device.markExhaustive(config.Targets))
	}
	describeAll(extraSpecs, device)
}

// countUnfinishedSpecs returns the number of selected specs that did not start or were interrupted.
func countUnfinishedSpecs(report Report) int {
	count := report.PreRunStats.SpecsThatWillRun
	for _, spec := range report.SpecReports.WithLeafNodeType(types.NodeTypeIt) {
		if spec.NumAttempts > 0 && !spec.State.Is(types.SpecStateInterrupted|types.SpecStateTimedout) {
			count--
		}
	}
	return count
}
