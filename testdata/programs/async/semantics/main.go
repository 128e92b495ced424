// Deferred calls, panics, closing and the collector, across suspensions and goroutines.
package main

import (
	"fmt"
	"llgo/async"
	"runtime"
	"strings"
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
	}()
	<-done
}

func deferring() (co *async.Promise[int]) {
	for i := range 3 {
		defer fmt.Println("deferred", i)
		co.Yield(i)
	}
	return
}

func recovering() (co *async.Promise[string]) {
	defer fmt.Println("after recovery")
	defer func() { fmt.Println("caught", recover()) }()
	co.Yield("first")
	co.Yield("second")
	panic("inside")
}

func reentrant() (co *async.Promise[int]) {
	co.Suspend()
	try(co.Resume)
	try(co.Close)
	co.Return(7)
	return nil
}

func exiting() (co *async.Promise[int]) {
	defer fmt.Println("exiting")
	co.Suspend()
	runtime.Goexit()
	return
}

type large [20]int

func sum(numbers large) (co *async.Promise[large]) {
	co.Suspend()
	numbers[0] += numbers[19]
	co.Return(numbers)
	return
}

//go:noinline
func startSum(n int) *async.Promise[large] { return sum(large{0: n, 19: n}) }

func holding(words *[]string) (co *async.Promise[string]) {
	local := map[int]string{1: strings.Repeat("x", 3)}
	suffix := func() string { return local[1] }
	for _, word := range *words {
		co.Yield(word + suffix())
	}
	return
}

//go:noinline
func startHolding() *async.Promise[string] {
	return holding(&[]string{strings.ToUpper("a"), strings.ToUpper("b")})
}

type counter struct{ n int }

func (c *counter) count() (co *async.Promise[int]) {
	for {
		c.n++
		co.Yield(c.n)
	}
}

func main() {
	g := deferring()
	g.Resume()
	try(func() { panic("not the generator's") })
	g.Close()
	g.Close()
	g.Resume()
	fmt.Println(g.Done(), g.Value())

	// Its creator has gone, and each step is on another goroutine.
	var r *async.Promise[string]
	elsewhere(func() { r = recovering() })
	elsewhere(r.Resume)
	runtime.GC()
	elsewhere(r.Resume)
	fmt.Println(r.Done(), r.Value())

	self := reentrant()
	self.Next()
	fmt.Println(self.Done(), self.Value())

	e := exiting()
	elsewhere(e.Resume)
	fmt.Println(e.Done())
	try(func() { async.Run(e) })

	first, second := startSum(1), startSum(20)
	h := startHolding()
	runtime.GC()
	first.Resume()
	second.Resume()
	h.Resume()
	fmt.Println(first.Value()[0], second.Value()[0], h.Value())

	step := 10
	closure := func(from int) (co *async.Promise[int]) {
		for ; ; from += step {
			co.Yield(from)
		}
	}
	c, m := closure(1), (&counter{5}).count()
	step = 100
	c.Resume()
	m.Resume()
	fmt.Println(c.Value(), m.Value())

	try(func() {
		copied := *(&counter{}).count()
		copied.Resume()
	})
	try(func() { any(m).(interface{ Await() int }).Await() })
}
