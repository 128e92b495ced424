// Prints the nanoseconds of a trivial call of C through cgo, and of a call back, each the fastest of many rounds.
package main

/*
void back(void);
static int same(int x) { return x; }
static void call_back(int count) { while (count--) back(); }
*/
import "C"

import (
	"fmt"
	"time"
)

const calls = 200_000

func fastest(round func()) float64 {
	best := time.Hour
	for range 50 {
		start := time.Now()
		round()
		best = min(best, time.Since(start))
	}
	return float64(best) / calls
}

func main() {
	// With more than one goroutine, both runtimes watch for calls that block.
	go func() { select {} }()
	fmt.Println(fastest(func() {
		for i := range C.int(calls) {
			C.same(i)
		}
	}), fastest(func() { C.call_back(calls) }))
}
