// The collector's statistics are exact, and its settings take effect.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

var (
	small *[3]int
	large []byte
	held  [][]byte
)

func read() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

func collectionsDuring(megabytes int) uint32 {
	before := read().NumGC
	for range megabytes {
		large = make([]byte, 1<<20)
	}
	return read().NumGC - before
}

func residentMegabytes() (resident int) {
	text, _ := os.ReadFile("/proc/self/status")
	_, kilobytes, _ := strings.Cut(string(text), "VmRSS:")
	fmt.Sscan(kilobytes, &resident)
	return resident >> 10
}

func main() {
	if len(os.Args) > 1 {
		large = make([]byte, 1<<46)
		return
	}
	runtime.GOMAXPROCS(1)
	before := read()
	for range 1000 {
		small = new([3]int)
	}
	after := read()
	fmt.Println("counted", after.Mallocs-before.Mallocs, after.TotalAlloc-before.TotalAlloc)

	fmt.Println("percent", debug.SetGCPercent(-1), collectionsDuring(100))
	debug.SetMemoryLimit(40 << 20)
	fmt.Println("limit", collectionsDuring(400) >= 8, debug.SetMemoryLimit(1<<62))
	debug.SetGCPercent(100)

	// This leaves no stale pointer in main's own frame.
	var filler sync.WaitGroup
	filler.Go(func() {
		for range 200 {
			held = append(held, []byte(strings.Repeat("x", 1<<20)))
		}
	})
	filler.Wait()
	runtime.GC()
	fmt.Println("held", read().HeapAlloc >= 200<<20, residentMegabytes() >= 200)
	held = nil
	debug.FreeOSMemory()
	fmt.Println("released", read().HeapAlloc < 10<<20, read().HeapReleased >= 190<<20, residentMegabytes() < 50)

	var history debug.GCStats
	debug.ReadGCStats(&history)
	fmt.Println("history", history.NumGC == int64(read().NumGC), len(history.Pause) > 0, history.PauseTotal > 0)

	self, _ := os.Executable()
	output, err := exec.Command(self, "exhaust").CombinedOutput()
	fmt.Println(err, strings.Contains(string(output), "out of memory"))
}
