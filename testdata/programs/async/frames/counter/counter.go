// Package counter has a generator for another package to elide.
package counter

import "llgo/async"

// UpTo yields the numbers below n.
func UpTo(n int) (co *async.Promise[int]) {
	for i := range n {
		co.Yield(i)
	}
	return
}
