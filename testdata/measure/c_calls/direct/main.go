// Prints the nanoseconds of a trivial call of C by llgo's directive, the fastest of many rounds.
package main

import (
	"fmt"
	"time"
	_ "unsafe"
)

const LLGoFiles = "c/same.c"

//go:linkname same C.same
func same(int32) int32

func main() {
	const calls = 200_000
	go func() { select {} }()
	best := time.Hour
	for range 50 {
		start := time.Now()
		for i := range int32(calls) {
			same(i)
		}
		best = min(best, time.Since(start))
	}
	fmt.Println(float64(best) / calls)
}
