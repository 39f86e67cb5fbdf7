package replay

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/patchproof/patchproof/internal/textutil"
)

// Ratio counts the items that match their recording.
type Ratio struct{ Matched, Total int }

func (c *Ratio) add(agrees bool) {
	c.Total++
	if agrees {
		c.Matched++
	}
}

func (c Ratio) String() string {
	if c.Total == 0 {
		return "-"
	}
	// Rounding down keeps 100.00% for full agreement.
	hundredths := 10000 * c.Matched / c.Total
	return fmt.Sprintf("%d/%d %d.%02d%%", c.Matched, c.Total, hundredths/100, hundredths%100)
}

// Score is the agreement over some runs.
type Score struct {
	Name string
	Runs int
	// Lines counts the defined lines, and Wrong those of them that show a hazard.
	Lines, Wrong, Crashes Ratio
}

// Difference is one line at which a result differs from the recording.
type Difference struct {
	Run *Run
	// Line is an index into the run's lines, or the one after them for a crash.
	Line             int
	Recorded, Actual string
}

// Agreement compares results with their recordings.
type Agreement struct {
	All              Score
	Programs, Levels []*Score
	Differences      []Difference
}

// CompareResults scores the results of the runs that have a recording.
func CompareResults(results []*Result) *Agreement {
	a := &Agreement{All: Score{Name: "all"}}
	for _, r := range results {
		if r.Run.Lines != nil {
			a.addResult(r, []*Score{&a.All, findOrAddScore(&a.Programs, r.Run.Program.Name),
				findOrAddScore(&a.Levels, fmt.Sprint("API ", r.Run.API))})
		}
	}
	slices.SortFunc(a.Levels, func(x, y *Score) int { return strings.Compare(x.Name, y.Name) })
	return a
}

// findOrAddScore finds or adds a score. It searches from the end, since results come program by program.
func findOrAddScore(scores *[]*Score, name string) *Score {
	for _, s := range slices.Backward(*scores) {
		if s.Name == name {
			return s
		}
	}
	*scores = append(*scores, &Score{Name: name})
	return (*scores)[len(*scores)-1]
}

const (
	crashText  = "(died)"
	noLineText = "(no line)"
)

// addResult adds r to scores. A defined line is a mismatch if the device reported it as undefined.
func (a *Agreement) addResult(r *Result, scores []*Score) {
	run, last := r.Run, len(r.Run.Lines)
	differ := func(line int, recorded string) {
		a.Differences = append(a.Differences, Difference{run, line, recorded, r.describeLine(line)})
	}
	for i, line := range run.Lines {
		if slices.Contains(run.Undefined, i) {
			continue
		}
		agrees := i < len(r.Lines) && r.Lines[i] == line && !r.isUndefined(i)
		for _, s := range scores {
			s.Lines.add(agrees)
			if slices.Contains(run.Wrong, i) {
				s.Wrong.add(agrees)
			}
		}
		if !agrees {
			differ(i, line)
		}
	}
	crashedAtSameStep := r.Died && len(r.Lines) == last
	for _, s := range scores {
		s.Runs++
		if run.Died {
			s.Crashes.add(crashedAtSameStep || r.isUndefined(last))
		}
	}
	if bool(run.Died) && !crashedAtSameStep && !r.isUndefined(last) {
		differ(last, crashText)
	} else if !bool(run.Died) && (crashedAtSameStep || len(r.Lines) > last) {
		differ(last, noLineText)
	}
}

func (r *Result) describeLine(line int) string {
	text := noLineText
	if line < len(r.Lines) {
		text = r.Lines[line]
	} else if line == len(r.Lines) && r.Died {
		text = crashText
	}
	if r.isUndefined(line) {
		text += " (undefined: " + r.Undefined[line] + ")"
	}
	return text
}

// Print writes each difference, and then the scores.
func (a *Agreement) Print(w io.Writer) error {
	text := bufio.NewWriter(w)
	for i, d := range a.Differences {
		if i == 0 || d.Run != a.Differences[i-1].Run {
			fmt.Fprintf(text, "%s: %s\n", d.Run, d.Run.formatSetupSteps())
		}
		fmt.Fprintf(text, "  line %-3d recorded %s\n           got      %s\n", d.Line,
			textutil.StripControlCharacters(d.Recorded), textutil.StripControlCharacters(d.Actual))
	}
	if a.Differences != nil {
		fmt.Fprintln(text)
	}
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\truns\tdefined lines\twrong lines\tdeaths")
	for _, s := range slices.Concat(a.Programs, a.Levels, []*Score{&a.All}) {
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\n", textutil.StripControlCharacters(s.Name), s.Runs, s.Lines, s.Wrong,
			s.Crashes)
	}
	return errors.Join(table.Flush(), text.Flush())
}

// formatSetupSteps returns the steps up to the last loader step, which determine the run's behavior.
func (r *Run) formatSetupSteps() string {
	steps := r.Steps
	for len(steps) > 0 && steps[len(steps)-1].IsProbe() {
		steps = steps[:len(steps)-1]
	}
	return cmp.Or(strings.Trim(fmt.Sprint(steps), "[]"), "no patch")
}
