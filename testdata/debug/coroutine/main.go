package main

import "llgo/async"

var used []any

//go:noinline
func use(values ...any) { used = values }

func fib(n int, label string) (co *async.Promise[int]) {
	a, b := 0, 1
	for range n {
		co.Yield(a)
		use(a, b, label) // resumed
		a, b = b, a+b
	}
	return
}

//go:noinline
func drain(p *async.Promise[int]) {
	for !p.Done() {
		p.Resume()
	}
}

func main() {
	drain(fib(6, "numbers"))
	println(len(used))
}
