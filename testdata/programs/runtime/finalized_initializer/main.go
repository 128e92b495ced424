// An object that a package initializer makes can have a finalizer.
package main

import (
	"runtime"
	"time"
)

type resource struct{ handles [4]int }

var closed = make(chan bool)

func open() *resource {
	r := new(resource)
	runtime.SetFinalizer(r, func(*resource) { close(closed) })
	return r
}

var shared = open()

func main() {
	shared = nil
	runtime.GC()
	select {
	case <-closed:
		println("closed")
	case <-time.After(20 * time.Second):
		println("still open")
	}
}
