// Generator sums a sequence through a coroutine of package llgo/async.
package main

import (
	"llgo/async"

	"coroutinebench/sequence"
)

func values(n int) (co *async.Promise[uint64]) {
	x := sequence.Seed
	for range n {
		x = sequence.Step(x)
		co.Yield(x)
	}
	return
}

func elided(n int) (sum uint64) {
	for g := values(n); !g.Done(); g.Resume() {
		sum = sequence.Mix(sum, g.Value())
	}
	return sum
}

var escaped *async.Promise[uint64]

//go:noinline
func drain() (sum uint64) {
	for g := escaped; !g.Done(); g.Resume() {
		sum = sequence.Mix(sum, g.Value())
	}
	return sum
}

func escaping(n int) uint64 {
	escaped = values(n)
	return drain()
}

func main() { sequence.Main(map[string]func(int) uint64{"elided": elided, "escaping": escaping}) }
