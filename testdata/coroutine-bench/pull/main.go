// Pull sums a sequence in a plain loop, and through iter.Pull.
package main

import (
	"iter"

	"coroutinebench/sequence"
)

func loop(n int) (sum uint64) {
	x := sequence.Seed
	for range n {
		x = sequence.Step(x)
		sum = sequence.Mix(sum, x)
	}
	return sum
}

func values(n int) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		x := sequence.Seed
		for range n {
			if x = sequence.Step(x); !yield(x) {
				return
			}
		}
	}
}

func known(n int) (sum uint64) {
	next, stop := iter.Pull(values(n))
	defer stop()
	for x, ok := next(); ok; x, ok = next() {
		sum = sequence.Mix(sum, x)
	}
	return sum
}

//go:noinline
func drain(next func() (uint64, bool), stop func()) (sum uint64) {
	defer stop()
	for x, ok := next(); ok; x, ok = next() {
		sum = sequence.Mix(sum, x)
	}
	return sum
}

var step = sequence.Step

// calling has a call that may panic in its sequence, and hands next to a function that does not know it.
func calling(n int) uint64 {
	return drain(iter.Pull(func(yield func(uint64) bool) {
		x := sequence.Seed
		for range n {
			if x = step(x); !yield(x) {
				return
			}
		}
	}))
}

var hidden iter.Seq[uint64]

// switching passes yield to an unknown function, and so needs a stack.
func switching(n int) uint64 {
	hidden = values(n)
	return drain(iter.Pull(func(yield func(uint64) bool) { hidden(yield) }))
}

func main() {
	sequence.Main(map[string]func(int) uint64{"loop": loop, "known": known, "calling": calling, "switching": switching})
}
