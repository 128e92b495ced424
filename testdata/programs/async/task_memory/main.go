// A million suspended tasks take at most 256 bytes each, with the timers that they await. -v prints the figure.
package main

import (
	"fmt"
	"llgo/async"
	"os"
	"runtime"
	"time"
)

func task(id int, name string, weight float64) (co *async.Promise[int]) {
	async.Sleep(time.Hour).Await()
	co.Return(id + len(name) + int(weight))
	return
}

func liveBytes() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func main() {
	tasks := make([]*async.Promise[int], 1_000_000)
	before := liveBytes()
	for i := range tasks {
		tasks[i] = task(i, os.Args[0], float64(i))
	}
	each := float64(liveBytes()-before) / float64(len(tasks))
	if len(os.Args) > 1 && os.Args[1] == "-v" {
		fmt.Printf("%.0f bytes for each task\n", each)
	}
	fmt.Println(tasks[0].Done(), 64 < each && each <= 256)
}
