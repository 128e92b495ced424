// Which calls of recover stop a panic, and how panics meet each other and Goexit.
package main

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
)

var trace []any

func note(value any) { trace = append(trace, value) }

// scenario runs body on its own goroutine and prints what got out of it.
func scenario(name string, body func()) {
	trace = nil
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { fmt.Println(name+":", trace, "escaped:", recover()) }()
		body()
		note("returned")
	}()
	<-done
}

type small struct{ a, b int }

func (small) Catch() { note(recover()) }

type embedding struct{ *small }

type catcher interface{ Catch() }

var absent catcher = (*small)(nil)

func catch()                    { note(recover()) }
func catchGeneric[T any](_ T)   { note(recover()) }
func catchWith(_ [40]int) []int { note(recover()); return nil }

func deep(levels int, then func()) int {
	if levels == 0 {
		then()
		return 0
	}
	return deep(levels-1, then) + 1
}

func rethrow(levels int) {
	defer func() { panic(recover().(int) + 1) }()
	if levels == 0 {
		panic(0)
	}
	rethrow(levels - 1)
}

func main() {
	scenario("one call too deep", func() { defer func() { catch() }(); panic(1) })
	scenario("deferred itself", func() { defer recover(); panic(2) })
	scenario("deferred by the deferred", func() { defer func() { defer recover() }(); panic(3) })
	scenario("twice", func() { defer func() { note(recover()); note(recover()) }(); panic(4) })
	scenario("method", func() { defer small{}.Catch(); panic(5) })
	scenario("promoted", func() { defer catcher(embedding{&small{}}).Catch(); panic(6) })
	scenario("method value", func() { bound := catcher(&small{}).Catch; defer bound(); panic(7) })
	scenario("generic", func() { defer catchGeneric("x"); panic(8) })
	scenario("arguments and results", func() { defer catchWith([40]int{}); panic(9) })
	scenario("made by reflect", func() {
		body := func([]reflect.Value) []reflect.Value { note(recover()); return nil }
		defer reflect.MakeFunc(reflect.TypeFor[func()](), body).Interface().(func())()
		panic(10)
	})
	scenario("reflect's method value", func() {
		defer reflect.ValueOf(small{}).Method(0).Interface().(func())()
		panic(11)
	})
	scenario("inner panic ends alone", func() {
		defer catch()
		defer func() { defer catch(); panic("inner") }()
		panic("outer")
	})
	scenario("later panic replaces", func() { defer catch(); defer panic("second"); panic("first") })
	scenario("replaced across frames", func() {
		func() {
			defer catch()
			func() { defer panic("third"); defer panic("second"); panic("first") }()
		}()
		defer catch()
	})
	scenario("across stack segments", func() {
		for range 3 {
			func() { defer catch(); deep(20000, func() { panic("deep") }) }()
		}
	})
	scenario("long chain", func() { rethrow(3000) })
	scenario("goexit is no panic", func() { defer catch(); runtime.Goexit() })
	scenario("goexit ends a panic", func() { defer catch(); defer runtime.Goexit(); panic(12) })
	scenario("goexit outlasts a panic", func() {
		defer note("outer")
		func() { defer catch(); defer panic(13); runtime.Goexit() }()
		note("unreachable")
	})
	scenario("panic within goexit", func() {
		defer func() { func() { defer catch(); panic(14) }(); note("goes on") }()
		runtime.Goexit()
	})
	scenario("nil", func() { panic(nil) })
	os.Setenv("GODEBUG", "panicnil=1")
	scenario("nil of old", func() { defer catch(); panic(nil) })
	scenario("nil receiver", func() { absent.Catch() })
}
