package check

import (
	"cmp"
	"slices"
)

func newSet[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, element := range list {
		set[element] = true
	}
	return set
}

// mergeSorted returns the distinct elements of lists in ascending order. The result is never nil.
func mergeSorted[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	if all == nil {
		return []T{}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// filterSlice returns a new slice of the elements of list for which include returns true.
func filterSlice[T any](list []T, include func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(element T) bool { return !include(element) })
}

// mapSlice returns convert of each element of list. The result is never nil.
func mapSlice[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}
