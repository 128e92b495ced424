// A coroutine suspends inside range-over-func loops, and leaves them in every way.
package main

import (
	"fmt"
	"iter"
	"llgo/async"
	"runtime"
	"slices"
	"time"
)

func noisy(name string, n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		defer fmt.Println(name, "ends")
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

func twice(yield func() bool) { _ = yield() && yield() }

func nested() (co *async.Promise[string]) {
	defer fmt.Println("nested ends")
outer:
	for i := range noisy("outer", 4) {
		for j, word := range slices.All([]string{"a", "b", "c"}) {
			switch {
			case j == 2:
				continue outer
			case i == 2:
				break outer
			}
			co.Yield(fmt.Sprint(word, i))
		}
	}
	for range twice {
		co.Yield("again")
	}
	for i := range noisy("last", 4) {
		if i == 1 {
			co.Return("returned")
		}
		co.Suspend()
	}
	return
}

func deferring[S ~func(func(int) bool)](seq S) (co *async.Promise[int]) {
	for i := range seq {
		defer fmt.Println("deferred", i)
		co.Yield(i)
	}
	fmt.Println("loop is over")
	return
}

func failing() (co *async.Promise[int]) {
	defer func() { fmt.Println("caught", recover()) }()
	for i := range noisy("failing", 2) {
		co.Yield(i)
		panic("in the body")
	}
	return
}

func ticks(n int) (co *async.Promise[int]) {
	defer fmt.Println("ticks end")
	for i := range n {
		async.Sleep(time.Millisecond).Await()
		co.Yield(i + 1)
	}
	return
}

func total(limit int) (co *async.Promise[int]) {
	sum := 0
	for tick := range ticks(5).All() {
		if sum += tick; sum > limit {
			break
		}
	}
	co.Return(sum)
	return
}

func main() {
	n := nested()
	fmt.Println(slices.Collect(n.All()), n.Value())

	n = nested()
	n.Close()
	fmt.Println(slices.Collect(deferring(noisy("seq", 2)).All()))
	fmt.Println(slices.Collect(failing().All()))

	fmt.Println(slices.Collect(ticks(3).All()))
	t := total(5)
	fmt.Println("suspended:", !t.Done())
	fmt.Println(async.Run(t), runtime.NumGoroutine())
}
