package runtime

// The metrics of runtime/metrics that follow from MemStats and the scheduler's
// counts. The others read as KindBad, which is how that package says "unsupported".

import (
	"internal/godebugs"
	"internal/runtime/atomic"
	"unsafe"
)

// A metricSample is a metrics.Sample.
type metricSample struct {
	name    string
	kind    int
	scalar  uint64
	pointer unsafe.Pointer
}

// A registeredMetric counts the uses of one GODEBUG setting.
type registeredMetric struct {
	name string
	read func() uint64
	next *registeredMetric
}

var registeredMetrics atomic.Pointer[registeredMetric]

//go:linkname registerMetric internal/godebug.registerMetric
func registerMetric(name string, read func() uint64) {
	metric := &registeredMetric{name, read, registeredMetrics.Load()}
	for !registeredMetrics.CompareAndSwap(metric.next, metric) {
		metric.next = registeredMetrics.Load()
	}
}

//go:linkname readMetrics runtime/metrics.runtime_readMetrics
func readMetrics(first *metricSample, count, _ int) {
	const kindBad, kindUint64 = 0, 1
	var stats MemStats
	ReadMemStats(&stats)
	samples := unsafe.Slice(first, count)
	for index := range samples {
		sample := &samples[index]
		sample.kind = kindBad
		if value, isKnown := metricValue(sample.name, &stats); isKnown {
			sample.kind, sample.scalar = kindUint64, value
		}
	}
}

func metricValue(name string, stats *MemStats) (value uint64, isKnown bool) {
	switch name {
	case "/cgo/go-to-c-calls:calls":
		return uint64(NumCgoCall()), true
	case "/gc/cycles/automatic:gc-cycles":
		return uint64(stats.NumGC - stats.NumForcedGC), true
	case "/gc/cycles/forced:gc-cycles":
		return uint64(stats.NumForcedGC), true
	case "/gc/cycles/total:gc-cycles":
		return uint64(stats.NumGC), true
	case "/gc/heap/allocs:bytes":
		return stats.TotalAlloc, true
	case "/gc/heap/allocs:objects":
		return stats.Mallocs, true
	case "/gc/heap/frees:bytes":
		return stats.TotalAlloc - stats.HeapAlloc, true
	case "/gc/heap/frees:objects":
		return stats.Frees, true
	case "/gc/heap/goal:bytes":
		return stats.NextGC, true
	case "/gc/heap/objects:objects":
		return stats.HeapObjects, true
	case "/memory/classes/heap/free:bytes":
		return stats.HeapIdle - stats.HeapReleased, true
	case "/memory/classes/heap/objects:bytes":
		return stats.HeapAlloc, true
	case "/memory/classes/heap/released:bytes":
		return stats.HeapReleased, true
	case "/memory/classes/heap/stacks:bytes":
		return stats.StackInuse, true
	case "/memory/classes/total:bytes":
		return stats.Sys, true
	case "/sched/gomaxprocs:threads":
		return uint64(GOMAXPROCS(0)), true
	case "/sched/goroutines:goroutines":
		return uint64(NumGoroutine()), true
	}
	for metric := registeredMetrics.Load(); metric != nil; metric = metric.next {
		if metric.name == name {
			return metric.read(), true
		}
	}
	// A setting registers itself when it is first used.
	for _, setting := range godebugs.All {
		if !setting.Opaque && name == "/godebug/non-default-behavior/"+setting.Name+":events" {
			return 0, true
		}
	}
	return 0, false
}
