// Soak runs seeded rounds of concurrent work, each of which checks its own results.
// scripts/stress passes a seed and a number of rounds.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"sync"
)

var scenarios = []func(*rand.Rand){
	pipeline, selects, locks, timers, pipes, coroutines, lockedThreads,
	graphs, tightAllocation, deepStacks, weakCache, disturbances,
}

func check(ok bool, format string, arguments ...any) {
	if !ok {
		panic(fmt.Sprintf(format, arguments...))
	}
}

// together runs body on n goroutines, each with a generator of its own, and waits for them.
func together(r *rand.Rand, n int, body func(index int, r *rand.Rand)) {
	var group sync.WaitGroup
	for index := range n {
		own := rand.New(rand.NewPCG(r.Uint64(), 0))
		group.Go(func() { body(index, own) })
	}
	group.Wait()
}

// disturbances stops the world in each way that a program can.
func disturbances(r *rand.Rand) {
	switch r.IntN(4) {
	case 0:
		runtime.GC()
	case 1:
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		check(stats.Frees <= stats.Mallocs, "%d frees of %d objects", stats.Frees, stats.Mallocs)
	case 2:
		check(runtime.Stack(make([]byte, 1<<14), true) > 0, "an empty dump of all goroutines")
	case 3:
		resizing.Lock()
		defer resizing.Unlock()
		usual := runtime.GOMAXPROCS(1 + r.IntN(4))
		runtime.Gosched()
		runtime.GOMAXPROCS(usual)
	}
}

var resizing sync.Mutex

func argument(index int, fallback uint64) uint64 {
	if index >= len(os.Args) {
		return fallback
	}
	value, err := strconv.ParseUint(os.Args[index], 10, 64)
	check(err == nil, "usage: soak [seed [rounds]]: %v", err)
	return value
}

func main() {
	r := rand.New(rand.NewPCG(argument(1, 1), 0))
	for range argument(2, 20) {
		together(r, 1+r.IntN(8), func(_ int, r *rand.Rand) { scenarios[r.IntN(len(scenarios))](r) })
	}
	fmt.Println("ok")
}
