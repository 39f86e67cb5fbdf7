package apilevel

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Range is a range of API levels, written "19", "21-28" or "24-". The zero value is every level.
type Range struct {
	Min int `digest:"Min"`
	Max int `digest:"Max"` // 0 if there is no upper bound
}

// maxBound is the largest level in a Range, so that its levels can be listed.
const maxBound = 999

// Contains reports whether api is in r.
func (r Range) Contains(api int) bool { return api >= r.Min && (r.Max == 0 || api <= r.Max) }

// String formats r as UnmarshalText parses it.
func (r Range) String() string {
	switch {
	case r == Range{}:
		return "all"
	case r.Min == r.Max:
		return strconv.Itoa(r.Min)
	case r.Max == 0:
		return fmt.Sprintf("%d-", r.Min)
	}
	return fmt.Sprintf("%d-%d", r.Min, r.Max)
}

// MarshalText implements encoding.TextMarshaler.
func (r Range) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Range) UnmarshalText(text []byte) error {
	*r = Range{}
	if strings.EqualFold(string(text), "all") {
		return nil
	}
	low, high, isRange := strings.Cut(strings.ReplaceAll(string(text), " ", ""), "-")
	var err error
	if r.Min, err = strconv.Atoi(low); err == nil && !isRange {
		r.Max = r.Min
	} else if err == nil && high != "" {
		r.Max, err = strconv.Atoi(high)
	}
	if err != nil || r.Min < 1 || max(r.Min, r.Max) > maxBound || high != "" && r.Max < r.Min {
		return fmt.Errorf("%q is not a range of API levels such as 19, 21-28 or 24-", text)
	}
	return nil
}

// Format formats apis as sorted ranges, such as "19, 21-25".
func Format(apis []int) string {
	var ranges []string
	var current Range
	for _, api := range slices.Compact(slices.Sorted(slices.Values(apis))) {
		if len(ranges) == 0 || api != current.Max+1 {
			current.Min, ranges = api, append(ranges, "")
		}
		current.Max = api
		ranges[len(ranges)-1] = current.String()
	}
	return strings.Join(ranges, ", ")
}
