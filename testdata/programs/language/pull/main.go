// iter.Pull behaves alike whether its sequence is known, is found at run time, or needs a stack.
package main

import (
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"
)

func try(f func()) {
	defer func() { fmt.Println("recovered:", recover()) }()
	f()
}

func elsewhere(f func()) {
	done := make(chan bool)
	go func() {
		defer close(done)
		f()
		fmt.Println("returned")
	}()
	<-done
}

var action func()

func acting(yield func(int) bool) {
	defer fmt.Println("sequence ends")
	defer func() {
		if failure := recover(); failure != nil && failure != "mine" {
			panic(failure)
		}
	}()
	for i := 0; yield(i); i++ {
		action()
	}
	action()
	fmt.Println("once more:", yield(-1))
}

type puller func() (func() (int, bool), func())

func known() (func() (int, bool), func()) { return iter.Pull(acting) }

//go:noinline
func pullAny(seq iter.Seq[int]) (func() (int, bool), func()) { return iter.Pull(seq) }

func found() (func() (int, bool), func()) { return pullAny(acting) }

var leaked func(int) bool

func needsStack() (func() (int, bool), func()) {
	return iter.Pull(func(yield func(int) bool) {
		leaked = yield
		acting(yield)
	})
}

func exercise(pull puller) {
	var next func() (int, bool)
	var stop func()
	begin := func(f func()) {
		action = f
		next, stop = pull()
		next()
	}

	before := runtime.NumGoroutine()
	next, stop = pull()
	fmt.Println("goroutines:", runtime.NumGoroutine()-before)
	stop()
	fmt.Println("goroutines:", runtime.NumGoroutine()-before)
	fmt.Println(next())

	begin(runtime.GC)
	elsewhere(func() { fmt.Println(next()) })
	stop()
	stop()

	for _, f := range []func(){
		func() { panic("boom") },
		func() { panic("mine") },
		func() { _ = []int{}[len(text)] },
		func() { next() },
	} {
		begin(f)
		try(func() { fmt.Println(next()) })
		fmt.Println(next())
		begin(f)
		try(stop)
	}

	begin(runtime.Goexit)
	elsewhere(func() { next() })
	fmt.Println(next())
	begin(runtime.Goexit)
	elsewhere(stop)

	// A panic during the sequence's Goexit reaches the caller, who can recover and go on.
	begin(func() {
		defer panic("while exiting")
		runtime.Goexit()
	})
	elsewhere(func() { try(func() { next() }) })

	// The sequence cannot recover the panic of whoever stops it.
	begin(func() {})
	try(func() {
		defer stop()
		panic("mine")
	})

	// A panic comes from next, whose caller does not see the sequence's frames.
	begin(func() { panic("traced") })
	try(func() {
		defer func() { fmt.Println("sees the sequence:", onStack("main.acting")) }()
		next()
	})

	begin(func() { fmt.Println("sees:", onStack("main.acting"), onStack("main.exercise")) })
	stop()
	for runtime.NumGoroutine() > before {
		runtime.Gosched()
	}
}

var text = "long"

func onStack(function string) bool {
	pcs := make([]uintptr, 50)
	for frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs)]); ; {
		if frame, more := frames.Next(); frame.Function == function || !more {
			return frame.Function == function
		}
	}
}

func mapped[T, U any](seq iter.Seq[T], f func(T) U) iter.Seq[U] {
	return func(yield func(U) bool) {
		for v := range seq {
			if !yield(f(v)) {
				return
			}
		}
	}
}

func countdown(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if n == 0 || !yield(n) {
			return
		}
		next, stop := iter.Pull(countdown(n - 1))
		defer stop()
		for v, ok := next(); ok && yield(v); v, ok = next() {
		}
	}
}

func drain[V any](next func() (V, bool), stop func()) (values []V) {
	defer stop()
	for v, ok := next(); ok; v, ok = next() {
		values = append(values, v)
	}
	return values
}

func main() {
	for _, pull := range []puller{known, found, needsStack} {
		fmt.Println("--")
		exercise(pull)
	}

	action = func() {}
	next, stop := needsStack()
	next()
	try(func() { leaked(1) })
	stop()
	try(func() { drain(pullAny(nil)) })

	scale := 3
	fmt.Println(drain(iter.Pull(mapped(slices.Values([]int{1, 2}), func(v int) [12]int { return [12]int{11: v * scale} }))))
	fmt.Println(drain(iter.Pull(countdown(8))))
	try(func() {
		drain(iter.Pull(func(yield func(int) bool) {
			for i := 2; yield(6 / i); i-- {
			}
		}))
	})
	try(func() {
		drain(iter.Pull(func(yield func(int) bool) {
			defer func() { panic("in the first deferred call") }()
			yield(1)
		}))
	})
	fmt.Println(drain(iter.Pull(func(yield func(int) bool) {
		defer yield(9)
		for i := range 2 {
			defer fmt.Println("deferred", i)
			yield(i)
		}
	})))
	fmt.Println(drain(iter.Pull(func(yield func(int) bool) {
		for i := range 2 {
			defer fmt.Println("deferred", i)
			yield(i)
		}
	})))

	pairs, stop := iter.Pull2(maps.All(map[string]int{"only": 1}))
	fmt.Println(pairs())
	fmt.Println(pairs())
	stop()
}
