// Crossing times two nested calls at each depth of a new goroutine's stack, and prints the
// typical and the worst cost. The worst is where a call crosses into another segment.
package main

import (
	"fmt"
	"slices"
	"time"
)

// As variables, these can be neither inlined nor left out. The outer one checks its stack.
var (
	inner = func() {}
	outer = func() { inner() }
)

//go:noinline
func timeCalls() float64 {
	const calls = 10_000
	start := time.Now()
	for range calls {
		outer()
	}
	return float64(time.Since(start)) / calls
}

//go:noinline
func descend(costs []float64) {
	if len(costs) > 0 {
		costs[0] = min(timeCalls(), timeCalls(), timeCalls())
		descend(costs[1:])
	}
}

func main() {
	costs, done := make([]float64, 2000), make(chan bool)
	go func() {
		descend(costs)
		done <- true
	}()
	<-done
	slices.Sort(costs)
	fmt.Printf("%.1f ns, at worst %.1f ns\n", costs[len(costs)/2], costs[len(costs)-1])
}
