package trial

import (
	"testing"

	"pgregory.net/rapid"
)

var (
	yes, no = &SchemeStatus{Active: true}, &SchemeStatus{}
	builds  = map[string]Values{"base": {"a": "1", "b": "1"}, "fix": {"a": "2", "b": "2"}, "next": {"a": "3", "b": "3"}}
	control = newProbeStep("base", "base", no)
)

func newProbeStep(expected, actualBuild string, status *SchemeStatus) Step {
	return Step{Action: Probe, Build: expected, ObservedValues: builds[actualBuild], SchemeStatus: status}
}

func newApplyStep(build string, status *SchemeStatus) Step {
	return Step{Action: Apply, Build: build, SchemeStatus: status}
}

func modifyStep(step Step, change func(*Step)) Step {
	change(&step)
	return step
}

func TestVerdicts(t *testing.T) {
	patched := func(last ...Step) []Step { return append([]Step{control, newApplyStep("fix", yes)}, last...) }
	fixed := newProbeStep("fix", "fix", yes)
	crashed := Step{Action: Probe, Build: "fix", Crash: []string{"boom"}}
	dying := Step{Action: Probe, Build: "base", Expectation: Expectation{Crash: "boom"}, Crash: crashed.Crash}
	mustRefuse := func(status *SchemeStatus, actualBuild string) []Step {
		return patched(fixed, newApplyStep("next", status),
			modifyStep(newProbeStep("fix", actualBuild, yes), func(s *Step) { s.Expectation.Refused = true }))
	}
	withFailedCheck := func(step Step) Step {
		return modifyStep(step, func(s *Step) { s.FailedChecks = []string{"user-data: lost"} })
	}
	withSize := func(size int) Step { return modifyStep(fixed, func(s *Step) { s.StoredBytes = size }) }
	timed := modifyStep(fixed, func(s *Step) { s.Timed = true })
	slow := modifyStep(timed, func(s *Step) { s.Overrun = "took 5 s" })
	orBase := func(status *SchemeStatus) Step {
		return modifyStep(newProbeStep("fix", "base", status), func(s *Step) { s.Expectation.Or = "base" })
	}
	for name, c := range map[string]struct {
		steps            []Step
		outcome          Outcome
		claimed, outside Verdict
	}{
		"fixed":                      {patched(fixed), Fixed, Pass, Unclaimed},
		"fixed, whatever the status": {patched(newProbeStep("fix", "fix", no)), Fixed, Pass, Unclaimed},
		"stale":                      {patched(newProbeStep("fix", "base", yes)), Stale, Fail, Fail},
		"refused on delivery": {
			[]Step{control, newApplyStep("fix", no), newProbeStep("fix", "base", no)}, Refused, Fail, Unclaimed,
		},
		"refused at the next start": {patched(newProbeStep("fix", "base", no)), Refused, Fail, Unclaimed},
		"refused, and not intact":   {[]Step{control, newApplyStep("fix", no), crashed}, Crash, Fail, Fail},
		"mixed": {
			patched(Step{Action: Probe, Build: "fix", ObservedValues: Values{"a": "1", "b": "2"}}), Corrupt, Fail, Fail,
		},
		"no values":        {patched(Step{Action: Probe, Build: "fix"}), Corrupt, Fail, Fail},
		"crash":            {patched(crashed), Crash, Fail, Fail},
		"hang":             {patched(Step{Action: Probe, Build: "fix", Hang: "stuck"}), Hang, Fail, Fail},
		"fixed, then lost": {patched(fixed, newProbeStep("fix", "base", yes)), Stale, Fail, Fail},
		"no control": {
			[]Step{newProbeStep("base", "fix", no), newApplyStep("fix", yes), fixed}, "", Inconclusive, Inconclusive,
		},
		"base crashes": {
			[]Step{modifyStep(crashed, func(s *Step) { s.Build = "base" })}, "", Inconclusive, Inconclusive,
		},
		"failed check":               {patched(withFailedCheck(fixed)), Corrupt, Fail, Fail},
		"stale before failed check":  {patched(withFailedCheck(newProbeStep("fix", "base", yes))), Stale, Fail, Fail},
		"one overrun":                {patched(slow, timed, slow), Fixed, Pass, Unclaimed},
		"confirmed overrun":          {patched(slow, slow), Hang, Fail, Fail},
		"storage grows once":         {patched(withSize(1000), withSize(9000), withSize(9100)), Fixed, Pass, Unclaimed},
		"storage keeps growing":      {patched(withSize(1000), withSize(5000), withSize(9000)), Corrupt, Fail, Fail},
		"open wait":                  {patched(orBase(no), fixed), Fixed, Pass, Unclaimed},
		"silent wait":                {patched(orBase(yes), fixed), Stale, Fail, Fail},
		"bad patch refused":          {mustRefuse(no, "fix"), Refused, Pass, Unclaimed},
		"bad patch applied":          {mustRefuse(yes, "next"), Fixed, Fail, Unclaimed},
		"bad patch silently ignored": {mustRefuse(yes, "fix"), Stale, Fail, Fail},
		"rollback ignored": {
			patched(fixed, Step{Action: RollBack, SchemeStatus: no}, newProbeStep("base", "fix", no)), Stale, Fail, Fail,
		},
		"recovers": {
			patched(modifyStep(crashed, func(s *Step) { s.Retried = true }), fixed), Fixed, Pass, Unclaimed,
		},
		"never recovers":     {patched(modifyStep(crashed, func(s *Step) { s.Retried = true })), Crash, Fail, Fail},
		"bug left crashing":  {[]Step{dying, newApplyStep("fix", no), crashed}, Refused, Fail, Unclaimed},
		"bug still crashing": {[]Step{dying, newApplyStep("fix", yes), crashed}, Crash, Fail, Fail},
		"no patch":           {[]Step{control}, "", Error, Error},
		"nothing":            {nil, "", Error, Error},
	} {
		for claimed, expected := range map[bool]Verdict{true: c.claimed, false: c.outside} {
			actual := Trial{Values: builds, Steps: c.steps, Claimed: claimed, Complete: true}
			actual.Judge()
			if actual.Outcome != c.outcome || actual.Verdict != expected {
				t.Errorf("%s, claimed %t: %s and %s (%s), expected %s and %s",
					name, claimed, actual.Outcome, actual.Verdict, actual.Reason, c.outcome, expected)
			}
		}
	}
}

func TestConditionsThatPreventPass(t *testing.T) {
	for expected, changes := range map[Verdict][]func(*Trial){
		Pass: {func(*Trial) {}},
		Fail: {func(t *Trial) { t.Violation = "forged" }},
		Inconclusive: {
			func(t *Trial) { t.UnsupportedReason = "no root" },
			func(t *Trial) { t.Preconditions = []PreconditionCheck{{Satisfied: true}, {}} },
		},
		Error: {func(t *Trial) { t.Error = "lost" }, func(t *Trial) { t.Complete = false }},
	} {
		for i, change := range changes {
			steps := []Step{control, newApplyStep("fix", yes), newProbeStep("fix", "fix", yes)}
			actual := Trial{Values: builds, Steps: steps, Claimed: true, Complete: true}
			change(&actual)
			actual.Judge()
			if actual.Verdict != expected {
				t.Errorf("%s %d: got %s", expected, i, actual.Verdict)
			}
		}
	}
}

func TestFailedControlIsJudgedByControlWithoutScheme(t *testing.T) {
	for expected, change := range map[Verdict]func(*Trial){
		Fail:         func(t *Trial) { t.Control = &Trial{Complete: true} },
		Inconclusive: func(t *Trial) { t.Control = &Trial{} },
		Error:        func(t *Trial) { t.Error = "the control without the scheme: lost" },
	} {
		actual := Trial{Values: builds, Steps: []Step{{Action: Probe, Build: "base", Crash: []string{"boom"}}}}
		change(&actual)
		actual.Judge()
		if actual.Verdict != expected || !actual.NeedsControl() {
			t.Errorf("expected %s, got %s", expected, actual.FormatDetails())
		}
	}
}

func TestALaterErrorDoesNotMakeAFailureRetriable(t *testing.T) {
	steps := []Step{control, newApplyStep("fix", yes), newProbeStep("fix", "base", yes)}
	actual := Trial{Values: builds, Steps: steps, Claimed: true, Error: "uninstall"}
	actual.Judge()
	if actual.Verdict != Fail {
		t.Errorf("got %s", actual.Verdict)
	}
}

func TestAnErrorBeforeTheNextAllowedStartIsNoFailure(t *testing.T) {
	crashed := Step{Action: Probe, Build: "fix", Crash: []string{"boom"}, Retried: true}
	steps := []Step{control, newApplyStep("fix", yes), crashed}
	actual := Trial{Values: builds, Steps: steps, Claimed: true, Error: "lost"}
	actual.Judge()
	if actual.Verdict != Error {
		t.Errorf("got %s", actual.Verdict)
	}
}

func TestPassDependsOnlyOnProbe(t *testing.T) {
	names := rapid.SampledFrom([]string{"base", "fix", "next", "none"})
	statuses := rapid.SampledFrom([]*SchemeStatus{yes, no, nil})
	rapid.Check(t, func(t *rapid.T) {
		first, last := names.Draw(t, "control"), names.Draw(t, "found")
		actual := Trial{Values: builds, Claimed: true, Complete: true, Steps: []Step{
			newProbeStep("base", first, statuses.Draw(t, "before")),
			newApplyStep("fix", statuses.Draw(t, "apply")),
			newProbeStep("fix", last, statuses.Draw(t, "after")),
		}}
		actual.Judge()
		if (actual.Verdict == Pass) != (first == "base" && last == "fix") {
			t.Fatal(actual.FormatDetails())
		}
	})
}
