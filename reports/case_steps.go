package reports

import (
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
)

// CaseDescription is a case in words, for readers who do not have its case.yaml.
type CaseDescription struct {
	ID        string            `json:"id"`
	Summary   string            `json:"about"`
	ReportURL string            `json:"report,omitempty"`
	Changes   []fixtures.Change `json:"changes"`
	Steps     []StepDescription `json:"steps"`
}

// StepDescription is one step of a case.
type StepDescription struct {
	Verb   fixtures.Verb `json:"do"`
	Object string        `json:"object,omitempty"`
	// Text says what the step does, if the trial's record does not.
	Text string `json:"text,omitempty"`
	// IsFault is whether the step injects a fault.
	IsFault bool `json:"fault,omitempty"`
}

func describeCase(c *fixtures.Case) CaseDescription {
	description := CaseDescription{ID: c.ID, Summary: c.Summary, ReportURL: c.ReportURL, Changes: c.Changes}
	for _, step := range c.Steps {
		description.Steps = append(description.Steps, describeStep(step))
	}
	return description
}

// faultTexts describes each injected fault, by the key and the value that select it in case.yaml.
var faultTexts = map[string]string{
	"compiler stalled":    "From now on, every compiler that the app starts never finishes.",
	"compiler killed":     "From now on, every compiler that the app starts is killed.",
	"oat removed":         "The patch's compiled code is deleted.",
	"oat truncated":       "The patch's compiled code loses its last 8 bytes.",
	"oat halved":          "The patch's compiled code loses its second half.",
	"oat outdated":        "The patch's compiled code is made outdated, as by a system update.",
	"stored altered":      "The patch that the scheme has stored is altered.",
	"delivered altered":   "The delivered patch file is altered.",
	"delivered removed":   "The delivered patch file is deleted.",
	"damage truncated":    "The patch file is truncated.",
	"damage altered":      "The patch file is altered after it was built.",
	"damage wrong-signer": "The patch is signed with another key than the app.",
	"damage unsigned":     "The patch has no valid signature.",
	"during kill":         "The app is killed while it applies the patch.",
	"during disk-full":    "The disk is full while the app applies the patch.",
	"during small-heap":   "The heap is nearly full while the app applies the patch.",
}

func describeStep(step fixtures.Step) StepDescription {
	var sentences []string
	addSentence := func(applies bool, format string, args ...any) {
		if applies {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	for _, fault := range []string{
		string(step.Verb) + " " + step.Object, "damage " + string(step.Damage), "during " + string(step.During),
	} {
		addSentence(faultTexts[fault] != "", "%s", faultTexts[fault])
	}
	addSentence(step.Against != "", "The patch is made for the build %s, which is not the installed one.", step.Against)
	isFault := sentences != nil
	addSentence(step.Verb == fixtures.DoRestart, "Every process of the app ends.")
	addSentence(step.Verb == fixtures.DoClear, "The app's data is cleared.")
	addSentence(step.Verb == fixtures.DoUpgrade, "A higher version of the app is installed.")
	addSentence(step.Verb == fixtures.DoCompiler && !isFault, "Compilers work again.")
	addSentence(step.Verb == fixtures.DoCompile, "The system compiles the app with the filter %s.", step.Object)
	addSentence(step.Image != nil, "Its app image contains %s.", strings.Join(step.Image, ", "))
	addSentence(step.Verb == fixtures.DoWait, "The process stays alive for %s.", step.Object)
	addSentence(step.Verb == fixtures.DoSettle, "The scheme may finish its pending work.")
	addSentence(step.Verb == fixtures.DoRollBack, "The scheme withdraws the patch.")
	addSentence(step.Early, "The patch arrives right after the scheme attaches.")
	addSentence(step.Remote, "The app runs in its second process.")
	addSentence(step.Within > 0, "The app may take up to %d starts.", step.Within)
	addSentence(step.Measure != "", "The %s has a budget.", step.Measure)
	return StepDescription{Verb: step.Verb, Object: step.Object, Text: strings.Join(sentences, " "), IsFault: isFault}
}
