// Writes one profile of each kind to the current folder.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"syscall"
	"time"
)

var (
	sink uint64
	kept [][]byte
)

// churn is a leaf, and so has no frame.
//
//go:noinline
func churn(x uint64) uint64 {
	for range 100_000 {
		x = x*x + x>>7
	}
	return x
}

func usedCPU() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

//go:noinline
func spin(d time.Duration) {
	for end := usedCPU() + d; usedCPU() < end; {
		sink += churn(sink + 3)
	}
}

// descend is deeper than a sample can hold, and takes several stack segments.
func descend(depth int, then func()) {
	var room [64]uint64
	room[depth%len(room)] = sink
	if depth == 0 {
		then()
	} else {
		step(depth, then)
	}
	sink += room[sink%uint64(len(room))]
}

func step(depth int, then func()) { descend(depth-1, then) }

//go:noinline
func hoard() {
	for range 64 {
		kept = append(kept, make([]byte, 1<<20))
	}
}

//go:noinline
func idle(started *sync.WaitGroup) {
	started.Done()
	select {}
}

//go:noinline
func receive(from chan int) { <-from }

//go:noinline
func release(lock *sync.Mutex) { lock.Unlock() }

func create(name string) *os.File {
	file, err := os.Create(name + ".pprof")
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)

	// A profile can be taken again.
	for _, name := range []string{"deep", "cpu"} {
		if err := pprof.StartCPUProfile(create(name)); err != nil {
			panic(err)
		}
		if name == "deep" {
			for depth := 500; depth < 504; depth++ {
				descend(depth, func() { spin(50 * time.Millisecond) })
			}
		} else {
			pprof.Do(context.Background(), pprof.Labels("phase", "labelled"), func(context.Context) {
				spin(300 * time.Millisecond)
			})
		}
		pprof.StopCPUProfile()
	}

	hoard()
	runtime.GC()

	var group sync.WaitGroup
	for range 7 {
		group.Add(1)
		go idle(&group)
	}
	group.Wait()

	var lock sync.Mutex
	lock.Lock()
	group.Go(func() { lock.Lock() })
	late := make(chan int)
	time.AfterFunc(200*time.Millisecond, func() { close(late) })
	receive(late)
	release(&lock)
	group.Wait()

	for _, name := range []string{"heap", "goroutine", "block", "mutex"} {
		if err := pprof.Lookup(name).WriteTo(create(name), 0); err != nil {
			panic(err)
		}
	}
	println(len(kept))
}
