// Package sequence has what the coroutine benchmarks share: the values, their consumer and the command line.
package sequence

import (
	"fmt"
	"os"
	"strconv"
)

// Seed is a variable, so that no compiler knows the values.
var Seed uint64 = 88172645463325252

// Step is xorshift64. Each value depends on the one before, so the loop cannot be folded or vectorized.
func Step(x uint64) uint64 {
	x ^= x << 13
	x ^= x >> 7
	return x ^ x<<17
}

// Mix adds a value to a checksum.
func Mix(sum, x uint64) uint64 { return sum*31 + x }

// Main runs the variant that the first argument names, for as many values as the second says.
func Main(variants map[string]func(n int) uint64) {
	if len(os.Args) == 3 {
		if n, err := strconv.Atoi(os.Args[2]); err == nil && variants[os.Args[1]] != nil {
			fmt.Println(variants[os.Args[1]](n))
			return
		}
	}
	fmt.Fprintln(os.Stderr, "usage:", os.Args[0], "VARIANT COUNT")
	os.Exit(2)
}
