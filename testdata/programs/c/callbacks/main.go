// C calls Go: from its own threads, recursively, across collections, and through panics.
package main

// #cgo CXXFLAGS: -std=c++17
// #include <stdlib.h>
// #include "host.h"
import "C"

import (
	"fmt"
	"os"
	"runtime"
	"runtime/cgo"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

//export run
func run(handle C.uintptr_t, argument C.int) C.int {
	return C.int(cgo.Handle(handle).Value().(func(int) int)(int(argument)))
}

func throughC(argument int, function func(int) int) int {
	handle := cgo.NewHandle(function)
	defer handle.Delete()
	return int(C.call_go(C.uintptr_t(handle), C.int(argument)))
}

func depth(n int) int {
	if n == 0 {
		runtime.GC()
		return 0
	}
	kept := &[]int{n}
	return throughC(n-1, depth) + (*kept)[0]
}

func fromThreads() {
	var total atomic.Int64
	squares := make(chan int)
	go func() {
		for i := 0; ; i++ {
			squares <- len(fmt.Sprint(i % 10))
		}
	}()
	handle := cgo.NewHandle(func(i int) int {
		total.Add(int64(i + <-squares))
		if i == 50 {
			runtime.GC()
		}
		return throughC(i, func(i int) int { return i })
	})
	defer handle.Delete()
	before := runtime.NumGoroutine()
	for range 5 {
		fmt.Println(C.call_go_from_threads(C.uintptr_t(handle), 8, 100), total.Load())
	}
	fmt.Println("goroutines left over:", runtime.NumGoroutine()-before)
}

func staysOnItsThread() {
	var group sync.WaitGroup
	var moved atomic.Bool
	for range 8 {
		group.Go(func() {
			throughC(0, func(int) int {
				thread := C.thread_id()
				for range 20 {
					time.Sleep(100 * time.Microsecond)
					moved.CompareAndSwap(false, C.thread_id() != thread)
				}
				return 0
			})
		})
	}
	group.Wait()
	fmt.Println("a callback changed threads:", moved.Load())
}

func panicsAndExits() {
	// The runtime says once that C has been abandoned.
	quiet, _ := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	saved, _ := syscall.Dup(2)
	C.redirect(C.int(quiet.Fd()), 2)
	recovered := 0
	for range 20000 {
		func() {
			defer func() { recovered += recover().(int) }()
			throughC(0, func(int) int { return throughC(0, func(int) int { panic(1) }) })
		}()
	}
	C.redirect(C.int(saved), 2)
	fmt.Println("recovered", recovered)

	done := make(chan bool)
	go func() {
		defer close(done)
		throughC(0, func(int) int { runtime.Goexit(); return 0 })
	}()
	<-done
	fmt.Println(throughC(0, func(int) (inner int) {
		defer func() { recover(); inner = 7 }()
		var missing *int
		return *missing
	}))
}

func collectsWhileCSpins() {
	done := make(chan C.int)
	go func() {
		cell := new([64]C.int)
		cell[0] = 41
		done <- C.spin_then_read(&cell[0])
	}()
	for C.is_spinning() == 0 {
		runtime.Gosched()
	}
	for range 3 {
		runtime.GC()
	}
	C.stop_spinning()
	fmt.Println(<-done)
}

// The C library signals every thread for this, also those that are starting or ending.
func changesCredentials() {
	var group sync.WaitGroup
	for range 40 {
		group.Go(func() {
			runtime.LockOSThread()
			syscall.Setgid(os.Getgid())
		})
	}
	group.Wait()
}

func main() {
	fmt.Println(depth(300))
	fromThreads()
	staysOnItsThread()
	panicsAndExits()
	collectsWhileCSpins()
	changesCredentials()
	throughC(0, func(int) int {
		stack := make([]byte, 1<<14)
		fmt.Println("main is a caller:", strings.Contains(string(stack[:runtime.Stack(stack, false)]), "main.main("))
		return 0
	})

	used := make(chan C.int)
	go func() { used <- C.use_stack(4 << 20) }()
	fmt.Println("a large frame:", <-used, "an exception:", C.throw_and_catch(6))

	os.Setenv("FROM_GO", "seen")
	name := C.CString("FROM_GO")
	defer C.free(unsafe.Pointer(name))
	fmt.Println(C.GoString(C.getenv(name)), C.GoBytes(unsafe.Pointer(name), 2), C.GoStringN(name, 4), C.limit)
	os.Unsetenv("FROM_GO")
	calls := runtime.NumCgoCall()
	fmt.Println(C.getenv(name) == nil, runtime.NumCgoCall()-calls, syscall.Setgid(os.Getgid()))
}
