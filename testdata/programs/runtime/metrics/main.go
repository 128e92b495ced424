// Each metric that runtime/metrics lists can be read, and they agree with each other and with what the program did.
package main

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"time"
)

type values map[string]metrics.Value

func read() values {
	var samples []metrics.Sample
	for _, description := range metrics.All() {
		samples = append(samples, metrics.Sample{Name: description.Name})
	}
	metrics.Read(samples)
	all := values{}
	for index, description := range metrics.All() {
		if samples[index].Value.Kind() != description.Kind {
			fmt.Println("wrong kind:", description.Name)
		}
		all[description.Name] = samples[index].Value
	}
	return all
}

// number gives a histogram's count of samples, or any other metric's value.
func (v values) number(name string) (sum float64) {
	switch value := v[name]; value.Kind() {
	case metrics.KindUint64:
		return float64(value.Uint64())
	case metrics.KindFloat64:
		return value.Float64()
	}
	histogram := v[name].Float64Histogram()
	if len(histogram.Buckets) != len(histogram.Counts)+1 || !slices.IsSorted(histogram.Buckets) {
		fmt.Println("wrong buckets:", name)
	}
	for _, count := range histogram.Counts {
		sum += float64(count)
	}
	return sum
}

// addsUp says whether the classes under a prefix make up its total.
func (v values) addsUp(prefix, unit string) bool {
	sum := 0.0
	for name := range v {
		if strings.HasPrefix(name, prefix) && !strings.Contains(name, "/total:") {
			sum += v.number(name)
		}
	}
	return math.Abs(sum/v.number(prefix+"total:"+unit)-1) < 0.02
}

var kept []*int

func main() {
	debug.SetGCPercent(250)
	debug.SetMemoryLimit(1 << 40)
	runtime.GC()
	before, stop := read(), make(chan int)
	for range 100 {
		go func() { <-stop }()
		runtime.SetFinalizer(new([4]*int), func(*[4]*int) {})
		runtime.AddCleanup(new([4]*int), func(int) {}, 0)
	}
	kept = make([]*int, 1<<20)
	for range 3 {
		runtime.GC()
		runtime.ReadMemStats(new(runtime.MemStats))
		time.Sleep(50 * time.Millisecond)
	}
	after := read()
	for _, least := range []struct {
		name   string
		growth float64
	}{
		{"/cpu/classes/gc/pause:cpu-seconds", 1e-7}, {"/cpu/classes/total:cpu-seconds", 0.05},
		{"/gc/cleanups/executed:cleanups", 90}, {"/gc/cleanups/queued:cleanups", 90},
		{"/gc/finalizers/executed:finalizers", 90}, {"/gc/finalizers/queued:finalizers", 90},
		{"/gc/heap/allocs-by-size:bytes", 200}, {"/gc/heap/frees-by-size:bytes", 180},
		{"/gc/heap/live:bytes", 8e6}, {"/gc/scan/heap:bytes", 8e6}, {"/gc/scan/stack:bytes", 3200},
		{"/sched/goroutines-created:goroutines", 100}, {"/sched/goroutines/waiting:goroutines", 95},
		{"/sched/pauses/stopping/gc:seconds", 3}, {"/sched/pauses/total/gc:seconds", 3},
		{"/sched/pauses/stopping/other:seconds", 3}, {"/sched/pauses/total/other:seconds", 3},
	} {
		fmt.Println(least.name, after.number(least.name)-before.number(least.name) >= least.growth)
	}
	fmt.Println(after.number("/gc/gogc:percent"), after.number("/gc/gomemlimit:bytes"))
	fmt.Println(after.addsUp("/memory/classes/", "bytes"), after.addsUp("/cpu/classes/", "cpu-seconds"))
	fmt.Println(after.number("/gc/heap/allocs-by-size:bytes") == after.number("/gc/heap/allocs:objects"))
	fmt.Println(after.number("/sched/goroutines/running:goroutines") >= 1, after.number("/sched/threads/total:threads") >= 2)
}
