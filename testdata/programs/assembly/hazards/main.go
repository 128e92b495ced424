// Assembly takes large frames, overwrites every register, faults and blocks, while the collector runs.
package main

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// fillFrames writes its argument all over a frame of 64 KiB and a callee's of 32 KiB, and returns their sum.
func fillFrames(x uint64) uint64

func fillInner(x uint64) uint64

// loadAmidRubbish overwrites all registers, and then loads.
func loadAmidRubbish(p *int) int

// loadAfterCollecting calls collect, and then loads.
func loadAfterCollecting(p *[64]int) int

// blockingRead tells the scheduler of its system call.
func blockingRead(descriptor, buffer, size uintptr) uintptr

var sink []*[64]int

func collect() {
	runtime.GC()
	sink = nil
	for range 100 {
		sink = append(sink, &[64]int{-1})
	}
	fmt.Println("main is a caller:", isCalledFrom("main.main"))
}

func isCalledFrom(function string) bool {
	stack := make([]byte, 1<<14)
	return strings.Contains(string(stack[:runtime.Stack(stack, false)]), function+"(")
}

func largeFramesOnSmallStacks() {
	var group sync.WaitGroup
	var total atomic.Uint64
	for i := range uint64(200) {
		group.Go(func() { total.Add(fillFrames(i)) })
	}
	group.Wait()
	fmt.Println(total.Load())
}

func registersSurvive() {
	a, b, c, d, e, f := 1, 2, 3, 4, 5, 6
	for i := range 10 {
		x := loadAmidRubbish(&i)
		a, b, c, d, e, f = b+x, c+a, d^x, e+b, f*3, a-x
	}
	fmt.Println(a, b, c, d, e, f)
}

//go:noinline
func fault() {
	defer func() { fmt.Println(recover(), isCalledFrom("main.main")) }()
	loadAmidRubbish(nil)
}

// The loop spends nearly all its time in assembly, and the collector has to stop it.
func collectBesideAssembly() {
	var stop atomic.Bool
	var group sync.WaitGroup
	group.Go(func() {
		for !stop.Load() {
			if fillFrames(1) != 12288 {
				panic("a frame was overwritten")
			}
		}
	})
	for range 20 {
		runtime.Gosched()
		runtime.GC()
	}
	stop.Store(true)
	group.Wait()
	fmt.Println("collected beside assembly")
}

func collectDuringSystemCall() {
	var pipe [2]int
	if err := syscall.Pipe(pipe[:]); err != nil {
		panic(err)
	}
	started, read := make(chan bool), make(chan string)
	go func() {
		buffer := new([16]byte)
		started <- true
		count := blockingRead(uintptr(pipe[0]), uintptr(unsafe.Pointer(buffer)), 16)
		read <- string(buffer[:count])
	}()
	<-started
	for range 5 {
		runtime.GC()
	}
	syscall.Write(pipe[1], []byte("unblocked"))
	fmt.Println(<-read)
}

func main() {
	largeFramesOnSmallStacks()
	registersSurvive()
	fault()
	fmt.Println(loadAfterCollecting(&[64]int{42}))
	collectBesideAssembly()
	collectDuringSystemCall()
}
