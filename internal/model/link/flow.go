package link

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// maxFlowCells limits the product of a method's register count and its number of join points.
const maxFlowCells = 1 << 22

// dataFlow propagates a value of type T in each register through a method, to a fixed point.
type dataFlow[T comparable] struct {
	code          *Code
	merge         func(a, b T) T
	joins         []int32 // by instruction: 0, or one more than its index in states
	states        [][]T   // on entry, at the joins
	pending       []int   // ascending
	pendingBuffer [8]int  // initial storage for pending
}

// newDataFlow returns nil if the method exceeds maxFlowCells.
func newDataFlow[T comparable](code *Code, entry []T, merge func(a, b T) T) *dataFlow[T] {
	f := &dataFlow[T]{code: code, merge: merge, joins: make([]int32, len(code.Insns))}
	count := 0
	join := func(i int) {
		if f.joins[i] == 0 {
			count++
			f.joins[i] = int32(count)
		}
	}
	join(0)
	var next []int
	for i := range code.Insns {
		if code.Insns[i].Op.Info().Flow&(dex.Branches|dex.Switches) != 0 {
			next = code.appendSuccessors(next[:0], i)
			for _, target := range next {
				join(target)
			}
		}
	}
	for _, try := range code.Tries {
		for _, handler := range try.Handlers {
			join(handler.Addr)
		}
	}
	if count*len(entry) > maxFlowCells {
		return nil
	}
	f.pending, f.states = f.pendingBuffer[:0], make([][]T, count)
	f.mergeState(0, entry)
	return f
}

func (f *dataFlow[T]) mergeState(i int, regs []T) {
	state, changed := f.states[f.joins[i]-1], false
	if state == nil {
		f.states[f.joins[i]-1], changed = slices.Clone(regs), true
	}
	for r, old := range state {
		if old != regs[r] {
			state[r] = f.merge(old, regs[r])
			changed = changed || state[r] != old
		}
	}
	if at, queued := slices.BinarySearch(f.pending, i); changed && !queued {
		f.pending = slices.Insert(f.pending, at, i)
	}
}

// run calls step for each reachable instruction, lowest address first as the runtimes do, until no state
// changes. step updates regs, and appends the instruction's successors to next.
func (f *dataFlow[T]) run(step func(i int, regs []T, next []int) []int) {
	var regs []T
	var next []int
	for len(f.pending) > 0 {
		i := f.pending[0]
		f.pending = f.pending[1:]
		if len(f.pending) == 0 {
			f.pending = f.pendingBuffer[:0]
		}
		regs = append(regs[:0], f.states[f.joins[i]-1]...)
		for ; ; i++ {
			if f.code.Insns[i].Op.Info().Flow&dex.Throws != 0 {
				for _, handler := range f.code.FindHandlers(i) {
					f.mergeState(handler.Addr, regs)
				}
			}
			next = step(i, regs, next[:0])
			if len(next) == 1 && f.joins[next[0]] == 0 {
				continue
			}
			for _, target := range next {
				f.mergeState(target, regs)
			}
			break
		}
	}
}

// Propagate computes a value in each register of c, from entry to a fixed point. It calls step for each reachable
// instruction, at least once, and last with the final values; step updates regs. It returns false if c is too large.
func Propagate[T comparable](c *Code, entry []T, merge func(a, b T) T, step func(i int, regs []T)) bool {
	flow := newDataFlow(c, entry, merge)
	if flow != nil {
		flow.run(func(i int, regs []T, next []int) []int {
			step(i, regs)
			return c.appendSuccessors(next, i)
		})
	}
	return flow != nil
}

func (c *Code) hasBranch() bool {
	return slices.ContainsFunc(c.Insns, func(in Insn) bool { return in.Op.Info().Flow&(dex.Branches|dex.Switches) != 0 })
}

// hasLoop reports whether the control flow graph has a cycle. A backward branch alone is not a cycle, because
// dx makes all paths share one return.
func (c *Code) hasLoop() bool {
	if !c.hasBranch() {
		return false
	}
	entries := make([]int, len(c.Insns))
	var next, free []int
	for i := range c.Insns {
		next = c.appendSuccessors(next[:0], i)
		for _, target := range next {
			entries[target]++
		}
	}
	for i, n := range entries {
		if n == 0 {
			free = append(free, i)
		}
	}
	for done := 0; done < len(free); done++ {
		next = c.appendSuccessors(next[:0], free[done])
		for _, target := range next {
			entries[target]--
			if entries[target] == 0 {
				free = append(free, target)
			}
		}
	}
	return len(free) < len(c.Insns)
}
