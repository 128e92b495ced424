// Finalizers run in dependency order and may have any signature. Weak pointers clear first, and cleanups run last.
package main

import (
	"fmt"
	"runtime"
	"time"
	"weak"
)

type object struct {
	name  string
	child *object
}

func (o *object) String() string { return o.name }

var events = make(chan string, 10)

func arrange() {
	leaf := &object{name: "leaf"}
	middle := &object{"middle", leaf}
	root := &object{"root", middle}
	weakRoot := weak.Make(root)
	runtime.SetFinalizer(root, func(o *object) { events <- fmt.Sprint(o, " ", o.child, " ", weakRoot.Value() == nil) })
	runtime.SetFinalizer(middle, func(o fmt.Stringer) (large [40]int) { events <- o.String(); return })
	runtime.SetFinalizer(leaf, func(o any) error { events <- o.(*object).name; return nil })
	runtime.AddCleanup(leaf, func(text string) { events <- text }, "cleanup")

	spared := &object{name: "spared"}
	runtime.SetFinalizer(spared, func(*object) { events <- "a removed finalizer ran" })
	runtime.SetFinalizer(spared, nil)
	runtime.AddCleanup(spared, func(text string) { events <- text }, "a stopped cleanup ran").Stop()
	runtime.KeepAlive(spared)
}

func main() {
	// Its stack is gone afterwards, and any stale pointers with it.
	go arrange()
	for seen := 0; seen < 4; {
		runtime.GC()
		select {
		case event := <-events:
			fmt.Println(event)
			seen++
		case <-time.After(20 * time.Millisecond):
		}
	}
}
