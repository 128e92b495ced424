package runtime

// The metrics of runtime/metrics. A name that is unknown reads as KindBad.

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

// counters has the same fields as the Rust half's record of that name.
type counters struct {
	percent, memoryLimit                                 uint64
	liveBytes, scannedBytes, stackBytes, variableBytes   uint64
	queued, executed                                     struct{ finalizers, cleanups uint64 }
	firstSegmentBytes, threads                           uint64
	created, runnable, running, inSyscall, waiting       uint64
	uptimeNanos, cpuNanos, dedicatedNanos, assistedNanos uint64
	collectorPauses, otherPauses                         struct{ stopping, total durationCounts }
}

// durationCounts has at index n the count of durations that take n bits in nanoseconds.
type durationCounts [64]uint64

//go:noescape
func readCounters(counters *counters, size uintptr)

// A histogram is a metrics.Float64Histogram.
type histogram struct {
	counts []uint64
	bounds []float64
}

// A snapshot is what one call of metrics.Read reports from.
type snapshot struct {
	MemStats
	counters
}

//go:linkname readMetrics runtime/metrics.runtime_readMetrics
func readMetrics(first *metricSample, count, _ int) {
	const kindBad, kindUint64, kindFloat64, kindHistogram = 0, 1, 2, 3
	now := new(snapshot)
	ReadMemStats(&now.MemStats)
	readCounters(&now.counters, unsafe.Sizeof(now.counters))
	samples := unsafe.Slice(first, count)
	for index := range samples {
		sample := &samples[index]
		if value, isKnown := now.integer(sample.name); isKnown {
			sample.kind, sample.scalar = kindUint64, value
		} else if nanos, isKnown := now.duration(sample.name); isKnown {
			seconds := float64(nanos) / 1e9
			sample.kind, sample.scalar = kindFloat64, *(*uint64)(unsafe.Pointer(&seconds))
		} else if value := now.histogram(sample.name); value != nil {
			sample.kind, sample.pointer = kindHistogram, unsafe.Pointer(value)
		} else {
			sample.kind = kindBad
		}
	}
}

// duration divides the time of all processors into classes. What the system has not charged to the process counts as idle.
func (s *snapshot) duration(name string) (nanos uint64, isKnown bool) {
	processors := uint64(GOMAXPROCS(0))
	paused := s.PauseTotalNs * processors
	collecting := paused + s.dedicatedNanos + s.assistedNanos
	busy := max(s.cpuNanos, collecting)
	total := max(s.uptimeNanos*processors, busy)
	switch name {
	case "/cpu/classes/gc/mark/assist:cpu-seconds":
		return s.assistedNanos, true
	case "/cpu/classes/gc/mark/dedicated:cpu-seconds":
		return s.dedicatedNanos, true
	case "/cpu/classes/gc/pause:cpu-seconds":
		return paused, true
	case "/cpu/classes/gc/total:cpu-seconds":
		return collecting, true
	case "/cpu/classes/idle:cpu-seconds":
		return total - busy, true
	case "/cpu/classes/total:cpu-seconds":
		return total, true
	case "/cpu/classes/user:cpu-seconds":
		return busy - collecting, true
	case "/cpu/classes/gc/mark/idle:cpu-seconds", "/cpu/classes/scavenge/assist:cpu-seconds",
		"/cpu/classes/scavenge/background:cpu-seconds", "/cpu/classes/scavenge/total:cpu-seconds":
		// Idle processors do not mark, and memory is given back within the pauses.
		return 0, true
	case "/sync/mutex/wait/total:seconds":
		// It is not measured.
		return 0, true
	}
	return 0, false
}

func infinity() float64 {
	bits := uint64(0x7ff) << 52
	return *(*float64)(unsafe.Pointer(&bits))
}

func (counts *durationCounts) histogram() *histogram {
	bounds := []float64{-infinity(), 0}
	for bits := range len(counts) - 1 {
		bounds = append(bounds, float64(uint64(1)<<bits)/1e9)
	}
	return &histogram{append([]uint64{0}, counts[:]...), append(bounds, infinity())}
}

// bySize takes one count from each size class. The last bucket has the rest of total.
func (s *snapshot) bySize(total uint64, count func(class int) uint64) *histogram {
	result := &histogram{bounds: []float64{1}}
	for class := 1; class < len(s.BySize); class++ {
		result.counts = append(result.counts, count(class))
		result.bounds = append(result.bounds, float64(s.BySize[class].Size+1))
		total -= count(class)
	}
	return &histogram{append(result.counts, total), append(result.bounds, infinity())}
}

func (s *snapshot) histogram(name string) *histogram {
	switch name {
	case "/gc/heap/allocs-by-size:bytes":
		return s.bySize(s.Mallocs, func(class int) uint64 { return s.BySize[class].Mallocs })
	case "/gc/heap/frees-by-size:bytes":
		return s.bySize(s.Frees, func(class int) uint64 { return s.BySize[class].Frees })
	case "/gc/pauses:seconds", "/sched/pauses/total/gc:seconds":
		return s.collectorPauses.total.histogram()
	case "/sched/pauses/stopping/gc:seconds":
		return s.collectorPauses.stopping.histogram()
	case "/sched/pauses/total/other:seconds":
		return s.otherPauses.total.histogram()
	case "/sched/pauses/stopping/other:seconds":
		return s.otherPauses.stopping.histogram()
	case "/sched/latencies:seconds":
		// They are not measured.
		return new(durationCounts).histogram()
	}
	return nil
}

func (s *snapshot) integer(name string) (value uint64, isKnown bool) {
	switch name {
	case "/cgo/go-to-c-calls:calls":
		return uint64(NumCgoCall()), true
	case "/gc/cleanups/executed:cleanups":
		return s.executed.cleanups, true
	case "/gc/cleanups/queued:cleanups":
		return s.queued.cleanups, true
	case "/gc/cycles/automatic:gc-cycles":
		return uint64(s.NumGC - s.NumForcedGC), true
	case "/gc/cycles/forced:gc-cycles":
		return uint64(s.NumForcedGC), true
	case "/gc/cycles/total:gc-cycles":
		return uint64(s.NumGC), true
	case "/gc/finalizers/executed:finalizers":
		return s.executed.finalizers, true
	case "/gc/finalizers/queued:finalizers":
		return s.queued.finalizers, true
	case "/gc/gogc:percent":
		return s.percent, true
	case "/gc/gomemlimit:bytes":
		return s.memoryLimit, true
	case "/gc/heap/allocs:bytes":
		return s.TotalAlloc, true
	case "/gc/heap/allocs:objects":
		return s.Mallocs, true
	case "/gc/heap/frees:bytes":
		return s.TotalAlloc - s.HeapAlloc, true
	case "/gc/heap/frees:objects":
		return s.Frees, true
	case "/gc/heap/goal:bytes":
		return s.NextGC, true
	case "/gc/heap/live:bytes":
		return s.liveBytes, true
	case "/gc/heap/objects:objects":
		return s.HeapObjects, true
	case "/gc/scan/globals:bytes":
		return s.variableBytes, true
	case "/gc/scan/heap:bytes":
		return s.scannedBytes, true
	case "/gc/scan/stack:bytes":
		return s.stackBytes, true
	case "/gc/scan/total:bytes":
		return s.variableBytes + s.scannedBytes + s.stackBytes, true
	case "/gc/stack/starting-size:bytes":
		return s.firstSegmentBytes, true
	case "/memory/classes/heap/free:bytes":
		return s.HeapIdle - s.HeapReleased, true
	case "/memory/classes/heap/objects:bytes":
		return s.HeapAlloc, true
	case "/memory/classes/heap/released:bytes":
		return s.HeapReleased, true
	case "/memory/classes/heap/stacks:bytes":
		return s.StackInuse, true
	case "/memory/classes/heap/unused:bytes":
		return s.HeapInuse - s.HeapAlloc, true
	case "/memory/classes/metadata/mspan/free:bytes":
		return s.MSpanSys - s.MSpanInuse, true
	case "/memory/classes/metadata/mspan/inuse:bytes":
		return s.MSpanInuse, true
	case "/memory/classes/metadata/other:bytes":
		return s.GCSys, true
	case "/memory/classes/other:bytes":
		return s.OtherSys, true
	case "/memory/classes/total:bytes":
		return s.Sys, true
	case "/sched/gomaxprocs:threads":
		return uint64(GOMAXPROCS(0)), true
	case "/sched/goroutines-created:goroutines":
		return s.created, true
	case "/sched/goroutines/not-in-go:goroutines":
		return s.inSyscall, true
	case "/sched/goroutines/runnable:goroutines":
		return s.runnable, true
	case "/sched/goroutines/running:goroutines":
		return s.running, true
	case "/sched/goroutines/waiting:goroutines":
		return s.waiting, true
	case "/sched/goroutines:goroutines":
		return uint64(NumGoroutine()), true
	case "/sched/threads/total:threads":
		return s.threads, true
	case "/gc/heap/tiny/allocs:objects", "/gc/limiter/last-enabled:gc-cycle", "/memory/classes/os-stacks:bytes",
		"/memory/classes/metadata/mcache/free:bytes", "/memory/classes/metadata/mcache/inuse:bytes",
		"/memory/classes/profiling/buckets:bytes":
		// This runtime has no such thing, or counts it as other memory.
		return 0, true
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
