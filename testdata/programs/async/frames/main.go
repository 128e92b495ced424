// Which frames are elided, and which pulls do without a goroutine, by the allocations that are left.
package main

import (
	"fmt"
	"iter"
	"llgo/async"
	"runtime"

	"cases/async/frames/counter"
)

var (
	limit = 10
	sum   int
	kept  []*async.Promise[int]
)

func squares(n int) (co *async.Promise[int]) {
	for g := counter.UpTo(n); !g.Done(); g.Resume() {
		co.Yield(g.Value() * g.Value())
	}
	return
}

func tidy(n int) (co *async.Promise[int]) {
	defer func() { sum += 1000 }()
	for i := range n {
		co.Yield(i)
	}
	return
}

func leaking() (co *async.Promise[int]) {
	kept[0] = co
	co.Yield(1)
	co.Yield(2)
	return
}

func numbers(yield func(int) bool) {
	for i := 0; i < limit && yield(i); i++ {
	}
}

func report(name string, f func()) {
	var before, after runtime.MemStats
	sum = 0
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	fmt.Println(name, sum, after.Mallocs-before.Mallocs)
}

func main() {
	kept = make([]*async.Promise[int], 3)
	report("imported", func() {
		for v := range counter.UpTo(limit).All() {
			if sum += v; v == 5 {
				break
			}
		}
	})
	report("nested, in a loop", func() {
		for n := range limit {
			for g := squares(n); !g.Done(); g.Resume() {
				sum += g.Value()
			}
		}
	})
	report("closed", func() {
		g := tidy(limit)
		defer g.Close()
		g.Resume()
		sum += g.Value()
	})
	report("dropped", func() { sum += tidy(limit).Value() })
	report("pulled", func() {
		next, stop := iter.Pull(numbers)
		defer stop()
		for v, ok := next(); ok; v, ok = next() {
			sum += v
		}
	})
	report("leaks itself", func() { sum += leaking().Value() })
	kept[0].Resume()
	fmt.Println(kept[0].Value())
	report("outlives its turn", func() {
		var previous *async.Promise[int]
		for n := range 3 {
			g := counter.UpTo(limit + n)
			if previous != nil {
				previous.Resume()
				sum += previous.Value() + 10*g.Value()
			}
			previous = g
		}
	})
}
