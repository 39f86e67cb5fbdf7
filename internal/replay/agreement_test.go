package replay

import (
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	survives := Recording{Lines: []string{"right", "pointer", "wrong"}, Undefined: []int{1}, Wrong: []int{1, 2}}
	crashes := Recording{Lines: []string{"right"}, Died: true}
	for name, c := range map[string]struct {
		recorded             Recording
		actual, undefined    string // words, and the digits of lines
		died                 bool
		lines, wrong, deaths Ratio
		differences          int
	}{
		"an undefined line is not compared": {survives, "right other wrong", "", false, Ratio{2, 2}, Ratio{1, 1}, Ratio{}, 0},

		"a hazard is missed":            {survives, "right other right", "1", false, Ratio{1, 2}, Ratio{0, 1}, Ratio{}, 1},
		"a false undefined":             {survives, "right other wrong", "0", false, Ratio{1, 2}, Ratio{1, 1}, Ratio{}, 1},
		"a false death loses the rest":  {survives, "right", "1", true, Ratio{1, 2}, Ratio{0, 1}, Ratio{}, 1},
		"a false death at the end":      {survives, "right other wrong", "", true, Ratio{2, 2}, Ratio{1, 1}, Ratio{}, 1},
		"the same death":                {crashes, "right", "", true, Ratio{1, 1}, Ratio{}, Ratio{1, 1}, 0},
		"undefined in place of a death": {crashes, "right other", "1", false, Ratio{1, 1}, Ratio{}, Ratio{1, 1}, 0},
		"a death is missed":             {crashes, "right other", "", false, Ratio{1, 1}, Ratio{}, Ratio{0, 1}, 1},
		"a death comes early":           {crashes, "", "0", true, Ratio{0, 1}, Ratio{}, Ratio{0, 1}, 2},
	} {
		result := &Result{Run: &Run{Recording: c.recorded, Program: &Program{}}, Lines: strings.Fields(c.actual),
			Died: c.died, Undefined: map[int]string{}}
		for _, digit := range c.undefined {
			result.Undefined[int(digit-'0')] = "a cause"
		}
		a := CompareResults([]*Result{result})
		if expected := (Score{"all", 1, c.lines, c.wrong, c.deaths}); a.All != expected ||
			len(a.Differences) != c.differences {
			t.Errorf("%s: actual %v with %d differences, expected %v with %d", name, a.All, len(a.Differences), expected,
				c.differences)
		}
	}
}

func TestRatioIsRoundedDown(t *testing.T) {
	if actual := (Ratio{99_999, 100_000}).String(); actual != "99999/100000 99.99%" {
		t.Error(actual)
	}
}
