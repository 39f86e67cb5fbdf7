package certificate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
)

// assessment computes a certificate from a results directory.
type assessment struct {
	Certificate
	suite              fixtures.Suite
	results, selfCheck *reports.Results // selfCheck is nil if there was no self-check
	// problems lists the inconsistencies in the directory. An unmodified run has none.
	problems []string
	// rejudged lists the trials of an earlier suite whose verdict is worse by the current rule.
	rejudged []string

	logs            map[string]string                   // the name of the trial, by the path of its log
	caseStatuses    map[apiABIKey]map[string]caseStatus // by case
	selfCheckTrials map[Device][]trial.Trial
}

var errUnknownSuite = errors.New("the trials are of an unknown suite")

// apiABIKey is a combination for which every case must run. Shards may spread the cases over several devices.
type apiABIKey struct {
	api int
	abi string
}

// caseStatus summarizes the repeats of a case on devices that can certify.
type caseStatus struct {
	passed          bool
	undecidedReason string // describes a repeat that is undecided
}

func newAssessment(dir string, suite fixtures.Suite) (*assessment, error) {
	results, err := reports.Load(dir)
	if err != nil {
		return nil, err
	}
	a := &assessment{
		results: results,
		logs:    map[string]string{}, caseStatuses: map[apiABIKey]map[string]caseStatus{},
		selfCheckTrials: map[Device][]trial.Trial{},
	}
	if a.selfCheck, err = results.LoadSelfCheck(); err != nil {
		return nil, err
	}
	if a.suite, err = selectSuite(results.Run, suite); err != nil {
		return nil, err
	}
	err = a.initCertificate(results.Run)
	if err == nil {
		err = a.recheckTrials(results, a.addTrial)
	}
	if err == nil && a.selfCheck != nil {
		// The self-check's failures are expected, and affect only the device's validity.
		err = a.recheckTrials(a.selfCheck, func(t *trial.Trial) {
			brief := trial.Trial{Case: t.Case, Scheme: t.Scheme, Verdict: t.Verdict, Reason: t.Reason}
			a.selfCheckTrials[newDevice(t)] = append(a.selfCheckTrials[newDevice(t)], brief)
		})
	}
	if err != nil {
		return nil, err
	}
	a.computeResult()
	return a, nil
}

func (a *assessment) initCertificate(run reports.Run) error {
	if len(run.Schemes) != 1 || len(run.Certifies) == 0 {
		return errors.New("the run was not made for a certificate of one scheme")
	}
	scheme := run.Schemes[0]
	claimed, err := SelectLevels(scheme.Claims, nil)
	if err != nil {
		return err
	}
	levels := slices.DeleteFunc(claimed, func(api int) bool { return !slices.Contains(run.Certifies, api) })
	if !slices.Equal(levels, run.Certifies) {
		return fmt.Errorf("the run is for API %s, which the scheme does not claim", apilevel.Format(run.Certifies))
	}
	changes := slices.DeleteFunc(fixtures.Changes(), func(change fixtures.Change) bool {
		return change != fixtures.MethodBody && !slices.Contains(scheme.Claims.Changes, change)
	})
	a.Certificate = Certificate{
		Version: reports.Version, Basis: selfReported, Missing: slices.Clone(run.IncompleteReasons),
		Covers: Scope{APIs: levels, ABIs: map[string][]int{}, Changes: changes, TargetSDK: scheme.Claims.TargetSDK},
		Scheme: scheme, SchemeDigest: scheme.Digest(), Suite: run.Suite, SuiteVersion: run.SuiteVersion,
		Harness: run.Harness, Trials: map[trial.Verdict]int{}, Evidence: map[string]string{},
	}
	switch {
	case run.SuiteVersion == 0: // patchproof 1 had no such claim
	case scheme.Claims.Hot:
		a.Covers.Effect = hotEffect
	default:
		a.Covers.Effect = coldEffect
	}
	if scheme.PrebuiltPatches {
		a.Basis += madeByHand
	}
	return nil
}

func newDevice(t *trial.Trial) Device {
	return Device{
		Spec: t.Device, Kind: detectDeviceKind(t), API: t.API, ABI: t.ABI, Fingerprint: t.Fingerprint,
		MinorAPI: t.MinorAPI, PageSize: t.PageSize,
	}
}

// addTrial records t, a rechecked trial of the scheme.
func (a *assessment) addTrial(t *trial.Trial) {
	if !slices.Contains(a.Covers.APIs, t.API) {
		a.addProblem("%s: API %d is not one that the certificate is for", t.Name(), t.API)
		return
	}
	device := newDevice(t)
	if !slices.Contains(a.Devices, device) {
		a.Devices = append(a.Devices, device)
	}
	a.Trials[t.Verdict]++
	if t.StartTime.After(a.Date) {
		a.Date = t.StartTime.UTC()
	}
	// A failure counts on any kind of device, including the model.
	if t.Verdict == trial.Fail {
		a.Failures = append(a.Failures, t.Name()+": "+t.Reason)
	}
	if !CanCertify(device.Kind) {
		return
	}
	key := apiABIKey{t.API, t.ABI}
	if a.caseStatuses[key] == nil {
		a.caseStatuses[key] = map[string]caseStatus{}
	}
	p := a.caseStatuses[key][t.Case]
	p.passed = p.passed || t.Verdict == trial.Pass
	// An error could hide a failure. An inconclusive case matters only if it is claimed.
	if t.Verdict == trial.Error || t.Verdict == trial.Inconclusive && t.Claimed {
		p.undecidedReason = fmt.Sprintf(undecidedFormat, t.Name(), t.Verdict, t.Reason)
	}
	a.caseStatuses[key][t.Case] = p
}

func (a *assessment) computeResult() {
	slices.SortFunc(a.Devices, func(x, y Device) int {
		return cmp.Or(x.API-y.API, cmp.Compare(fmt.Sprint(x), fmt.Sprint(y)))
	})
	keys := slices.SortedFunc(maps.Keys(a.caseStatuses), func(x, y apiABIKey) int {
		return cmp.Or(x.api-y.api, cmp.Compare(x.abi, y.abi))
	})
	var modeledLevels, missingLevels []int
	for _, api := range a.Covers.APIs {
		switch {
		case slices.ContainsFunc(keys, func(key apiABIKey) bool { return key.api == api }):
		case slices.ContainsFunc(a.Devices, func(d Device) bool { return d.API == api }):
			modeledLevels = append(modeledLevels, api)
		default:
			missingLevels = append(missingLevels, api)
		}
	}
	if modeledLevels != nil {
		a.addMissingEvidence(missingRealDevice, apilevel.Format(modeledLevels))
	}
	if missingLevels != nil {
		a.addMissingEvidence(missingAPILevel, apilevel.Format(missingLevels))
	}
	for _, device := range a.Devices {
		if CanCertify(device.Kind) {
			a.checkDevice(device)
		}
	}
	for _, key := range keys {
		a.Covers.ABIs[key.abi] = append(a.Covers.ABIs[key.abi], key.api)
		a.checkCoverage(key)
	}
	switch {
	case len(a.Failures) > 0:
		a.Result = Failed
	case len(a.Missing) > 0:
		a.Result = Partial
	default:
		a.Result = Certified
	}
}

// checkCoverage requires every case of the suite at key, including unclaimed ones, where a scheme can break the app.
func (a *assessment) checkCoverage(key apiABIKey) {
	var passedChanges []fixtures.Change
	for _, c := range a.suite {
		p, ran := a.caseStatuses[key][c.ID]
		switch {
		case !c.API.Contains(key.api):
		case !ran:
			a.addMissingEvidence(missingCase, c.ID, key.api, key.abi)
		case p.undecidedReason != "":
			a.addMissingEvidence("%s", p.undecidedReason)
		case p.passed:
			passedChanges = append(passedChanges, c.Changes...)
		}
	}
	for _, change := range a.Covers.Changes {
		if !slices.Contains(passedChanges, change) {
			a.addMissingEvidence(missingChangeKind, change, key.api, key.abi)
		}
	}
}

// checkDevice validates the fingerprint and the self-check of device.
func (a *assessment) checkDevice(device Device) {
	if fault := device.describeFingerprintFault(); fault != "" {
		a.addMissingEvidence(missingValidDevice, device.Spec, fault)
	}
	if len(a.selfCheckTrials[device]) == 0 {
		a.addMissingEvidence(missingSelfCheck, device.Spec)
		return
	}
	for _, check := range matrix.ListSelfChecks(a.suite, device.API) {
		fault := fmt.Sprintf(selfCheckNotRun, check.Scheme, check.Case.ID)
		for _, t := range a.selfCheckTrials[device] {
			if t.Case == check.Case.ID && t.Scheme == check.Scheme {
				fault = DescribeSelfCheckFailure(&t)
				if fault != "" {
					break
				}
			}
		}
		if fault != "" {
			a.addMissingEvidence(missingSelfCheckPass, device.Spec, fault)
		}
	}
}

func (a *assessment) addMissingEvidence(format string, args ...any) {
	a.Missing = append(a.Missing, fmt.Sprintf(format, args...))
}

func (a *assessment) addProblem(format string, args ...any) {
	text := textutil.StripControlCharacters(fmt.Sprintf(format, args...))
	if len(a.problems) == 0 || a.problems[len(a.problems)-1] != text {
		a.problems = append(a.problems, text)
	}
}

func listSortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
