// The heap profile counts sampled allocations by call stack, and learns which of them have been freed.
package main

import (
	"math"
	"runtime"
	"strings"
)

type node struct {
	next    *node
	payload [5]int
}

var (
	list  *node
	bytes []byte
)

func keep(count int) {
	for range count {
		list = &node{next: list}
	}
}

func drop(count, size int) {
	for range count {
		bytes = make([]byte, size)
		runtime.KeepAlive(bytes)
	}
}

// estimate returns how many objects of a size a function allocated, and how many of them are live.
func estimate(function string, size int64) (allocated, live float64) {
	runtime.GC()
	runtime.GC()
	records := make([]runtime.MemProfileRecord, 1000)
	n, _ := runtime.MemProfile(records, true)
	weight := 1 / (1 - math.Exp(-float64(size)/float64(runtime.MemProfileRate)))
	for _, record := range records[:n] {
		frames := runtime.CallersFrames(record.Stack())
		frame, more := frames.Next()
		for more && strings.HasPrefix(frame.Function, "runtime.") {
			frame, more = frames.Next()
		}
		if frame.Function == function && record.AllocBytes == record.AllocObjects*size {
			allocated += float64(record.AllocObjects) * weight
			live += float64(record.InUseObjects()) * weight
		}
	}
	return allocated, live
}

// tenths rounds a share so coarsely that chance does not show.
func tenths(part, whole float64) int { return int(math.Round(10 * part / whole)) }

func report(function string, size int64, count float64) {
	allocated, live := estimate(function, size)
	println(function, size, "allocated", tenths(allocated, count), "live", tenths(live, count))
}

func main() {
	runtime.MemProfileRate = 1024
	keep(400_000)
	drop(400_000, 64)
	drop(200, 64<<10)
	report("main.keep", 48, 400_000)
	report("main.drop", 64, 400_000)
	report("main.drop", 64<<10, 200)

	runtime.MemProfileRate = 1
	drop(2000, 3072)
	report("main.drop", 3072, 2000)
	runtime.MemProfileRate = 0
	drop(2000, 4096)
	runtime.MemProfileRate = 1
	report("main.drop", 4096, 2000)
}
