// Atomics and bit operations are instructions.
package p

import (
	"math/bits"
	"sync/atomic"
)

func Next(counter *atomic.Uint32) int { return bits.TrailingZeros32(counter.Add(1)) }
