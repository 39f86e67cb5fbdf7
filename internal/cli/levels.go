package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// levelsFlag is the value of an --api flag: API levels and ranges of them, as in 19,24-28,33-.
type levelsFlag []apilevel.Range

func (f *levelsFlag) Type() string { return "levels" }

func (f *levelsFlag) String() string {
	var words []string
	for _, levels := range *f {
		words = append(words, levels.String())
	}
	return strings.Join(words, ",")
}

func (f *levelsFlag) Set(text string) error {
	for word := range strings.SplitSeq(text, ",") {
		var levels apilevel.Range
		if err := levels.UnmarshalText([]byte(strings.TrimSpace(word))); err != nil {
			return err
		}
		*f = append(*f, levels)
	}
	return nil
}

// listLevels returns the API levels in the ranges, in ascending order. An open range ends at the newest supported
// level. The command accepts or rejects the unsupported levels that a range names.
func (f levelsFlag) listLevels() (all []int) {
	for _, levels := range f {
		first, last := cmp.Or(levels.Min, apilevel.Min()), cmp.Or(levels.Max, max(levels.Min, apilevel.Max()))
		for api := first; api <= last; api++ {
			if api != apilevel.KitKatWatch || first == last {
				all = append(all, api)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
