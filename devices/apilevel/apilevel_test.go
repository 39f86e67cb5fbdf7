package apilevel

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryRowIsComplete(t *testing.T) {
	all := All()
	if !slices.IsSorted(all) || all[0] != Min() || all[len(all)-1] != Max() || len(all) != Max()-Min() {
		t.Errorf("All() = %v, expected every level from Min() to Max() except KitKatWatch", all)
	}
	sha1 := regexp.MustCompile(`^[0-9a-f]{40}$`)
	for _, api := range all {
		row, found := Find(api)
		if !found || row.API != api || row.Release == "" || !sha1.MatchString(row.ImageSHA1) ||
			!strings.Contains(strings.Replace(row.ImagePath, ".0_", "_", 1), fmt.Sprintf("-%d_r", api)) {
			t.Errorf("Find(%d) = %+v, %v", api, row, found)
		}
		isRecorded := row.RecordedVersion != ""
		if slices.Contains(Recorded(), api) != isRecorded ||
			isRecorded && !strings.HasPrefix(row.RecordedVersion, row.Release) {
			t.Errorf("API %d: RecordedVersion %q contradicts Release or Recorded()", api, row.RecordedVersion)
		}
	}
}

func TestFindRejectsUnsupportedLevels(t *testing.T) {
	for _, api := range []int{0, Min() - 1, KitKatWatch, Max() + 1} {
		if row, found := Find(api); found {
			t.Errorf("Find(%d) = %+v", api, row)
		}
	}
}

func TestCompilerFilterName(t *testing.T) {
	for _, test := range []struct {
		api              int
		filter, expected string
	}{
		{19, "speed", Dexopt}, {19, "speed-profile", "speed-profile"}, {21, "speed", "speed"},
		{25, "quicken", "interpret-only"}, {26, "quicken", "quicken"}, {30, "quicken", "quicken"},
		{31, "quicken", "verify"},
	} {
		if actual := CompilerFilterName(test.api, test.filter); actual != test.expected {
			t.Errorf("%+v: actual %q", test, actual)
		}
	}
}

func TestRangeRoundTrip(t *testing.T) {
	for text, expected := range map[string]string{
		"19": "19", "21 - 28": "21-28", "24-": "24-MAX", "ALL": "19, 21-MAX", "30-30": "30",
	} {
		var parsed, reparsed Range
		err := parsed.UnmarshalText([]byte(text))
		formatted, _ := parsed.MarshalText()
		if err != nil || reparsed.UnmarshalText(formatted) != nil || reparsed != parsed {
			t.Errorf("%q: parsed as %v, then as %v: %v", text, parsed, reparsed, err)
		}
		expected = strings.Replace(expected, "MAX", fmt.Sprint(Max()), 1)
		if actual := Format(Select(func(row Level) bool { return parsed.Contains(row.API) })); actual != expected {
			t.Errorf("%q contains %s, expected %s", text, actual, expected)
		}
	}
}

func TestInvalidRanges(t *testing.T) {
	for _, text := range []string{"", "0", "-19", "28-21", "19-0", "x", "19-x", "19-21-23"} {
		if err := new(Range).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestFormatSortsAndRemovesDuplicates(t *testing.T) {
	if actual := Format([]int{25, 19, 22, 21, 22}); actual != "19, 21-22, 25" || Format(nil) != "" {
		t.Errorf("actual %q", actual)
	}
}
