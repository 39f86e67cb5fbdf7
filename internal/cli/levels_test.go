package cli

import (
	"fmt"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
)

func TestLevelsFlag(t *testing.T) {
	for text, expected := range map[string][]int{
		"25, 19": {19, 25}, "19-22,21": {19, 21, 22}, fmt.Sprint(apilevel.Max(), "-"): {apilevel.Max()},
		"20": {20}, "50-51": {50, 51}, "36-39": {36, 37, 38, 39}, "x": nil, "": nil,
	} {
		var f levelsFlag
		if err := f.Set(text); (err != nil) != (expected == nil) || !slices.Equal(f.listLevels(), expected) {
			t.Errorf("%q: actual %v, %v", text, f.listLevels(), err)
		}
	}
}
