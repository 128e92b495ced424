// An iterator that breaks the rules of range-over-func causes a runtime.Error that says which rule.
package main

import (
	"fmt"
	"runtime"
)

func attempt(loop func()) {
	defer func() { fmt.Println(recover().(runtime.Error)) }()
	loop()
}

func swallow(yield func() bool) {
	defer func() { recover() }()
	yield()
}

func deferredFromBody() (result int) {
	for range func(yield func() bool) { _ = yield() && yield() } {
		defer func() { result *= 2 }()
	}
	return 5
}

func main() {
	attempt(func() {
		for range func(yield func() bool) { yield(); yield() } {
			break
		}
	})
	attempt(func() {
		var kept func() bool
		for range func(yield func() bool) { kept = yield; yield() } {
			break
		}
		kept()
	})
	attempt(func() {
		for range func(yield func() bool) { swallow(yield); yield() } {
			panic("in the body")
		}
	})
	attempt(func() {
		for range swallow {
			panic("in the body")
		}
	})
	fmt.Println(deferredFromBody())
}
