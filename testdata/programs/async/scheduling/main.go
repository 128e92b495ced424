// Who resumes a task, and where its panic goes.
package main

import (
	"fmt"
	"llgo/async"
	"runtime"
	"sync"
	"time"
)

func try(f func()) {
	defer func() { fmt.Println("recovered:", recover()) }()
	f()
}

func later[T any]() (p *async.Promise[T], resolve func(T)) {
	p = async.New(func(r func(T)) { resolve = r })
	return p, resolve
}

func plusOne(p *async.Promise[int]) (co *async.Promise[int]) {
	co.Return(p.Await() + 1)
	return
}

func nap(ms int) *async.Promise[async.Void] {
	async.Sleep(time.Duration(ms) * time.Millisecond).Await()
	return nil
}

func fail(message string) *async.Promise[async.Void] {
	async.Sleep(0).Await()
	panic(message)
}

func awaitLate() (co *async.Promise[int]) {
	defer func() { fmt.Println("awaited late:", recover()) }()
	failed := fail("kept")
	nap(2).Await()
	failed.Await()
	return
}

func closable(p *async.Promise[int]) *async.Promise[int] {
	defer fmt.Println("closed")
	fmt.Println("not reached", p.Await())
	return nil
}

func stackDepth(p *async.Promise[int]) (co *async.Promise[int]) {
	co.Return(max(p.Await(), runtime.Callers(0, make([]uintptr, 100))))
	return
}

func main() {
	async.Run(awaitLate())
	fail("nobody awaits")
	try(func() { async.Run(nap(2)) })
	try(func() { async.Run(async.All(nap(1), fail("in All"), fail("also in All"))) })
	async.Run(nap(1))
	try(func() { async.Run(async.Race(nap(60_000), fail("in Race"))) })
	fmt.Println(async.Run(async.All[int]()))

	// Only the first value counts, and only Run or Resume goes on.
	p, resolve := later[int]()
	task := plusOne(p)
	task.Resume()
	resolve(1)
	resolve(5)
	fmt.Println(task.Done())
	task.Resume()
	fmt.Println(task.Done(), task.Value())

	p, resolve = later[int]()
	closable(p).Close()
	resolve(1)
	async.Run(nap(1))

	// Another goroutine's Run leaves this one's task alone.
	p, resolve = later[int]()
	task = plusOne(p)
	var group sync.WaitGroup
	timer := async.Sleep(time.Millisecond)
	group.Go(func() {
		resolve(10)
		async.Run(timer)
	})
	group.Wait()
	fmt.Println(task.Done(), async.Run(task))

	// A chain of tasks through many goroutines.
	p, resolve = later[int]()
	for range 50 {
		made := make(chan *async.Promise[int])
		previous := p
		group.Go(func() {
			own := plusOne(previous)
			made <- own
			async.Run(own)
		})
		p = <-made
	}
	go resolve(0)
	fmt.Println(async.Run(p))
	group.Wait()

	p, resolve = later[int]()
	for range 500 {
		p = stackDepth(p)
	}
	resolve(0)
	fmt.Println("shallow:", async.Run(p) < 20)
}
