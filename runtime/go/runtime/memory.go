package runtime

import "unsafe"

// MemStats describes the heap and its collector. Sizes are in bytes, and times in nanoseconds.
// The Rust half of the runtime declares the same fields in the same order.
type MemStats struct {
	Alloc      uint64 // the same as HeapAlloc
	TotalAlloc uint64 // all objects ever allocated
	Sys        uint64 // the sum of the fields below that end in Sys
	Lookups    uint64 // always zero
	Mallocs    uint64 // the count of all objects ever allocated
	Frees      uint64 // the count of those that have been freed

	HeapAlloc    uint64 // objects that have not been freed
	HeapSys      uint64 // address space that the heap has made usable, less stacks
	HeapIdle     uint64 // of that, pages that hold no object
	HeapInuse    uint64 // and pages that do
	HeapReleased uint64 // idle pages that have no memory behind them
	HeapObjects  uint64 // the count of objects that have not been freed

	StackInuse  uint64 // pages that hold goroutines' stacks
	StackSys    uint64
	MSpanInuse  uint64 // descriptions of pages
	MSpanSys    uint64
	MCacheInuse uint64 // always zero: allocation caches count as OtherSys
	MCacheSys   uint64
	BuckHashSys uint64 // always zero
	GCSys       uint64 // mark bits
	OtherSys    uint64 // the runtime's other tables

	NextGC        uint64      // the value of HeapAlloc at which the next collection is due
	LastGC        uint64      // when the last collection ended, since 1970
	PauseTotalNs  uint64      // the time for which collections have stopped the program
	PauseNs       [256]uint64 // recent pauses, the latest at (NumGC+255)%256
	PauseEnd      [256]uint64 // when each of those ended, since 1970
	NumGC         uint32      // collections
	NumForcedGC   uint32      // collections that the program asked for
	GCCPUFraction float64     // the share of the program's time that collections have taken
	EnableGC      bool        // always true
	DebugGC       bool        // always false

	// BySize counts objects by the size to which they were rounded.
	BySize [61]struct {
		Size    uint32
		Mallocs uint64
		Frees   uint64
	}
}

//go:noescape
func readMemStats(stats *MemStats, size uintptr)

func collectNow()

// ReadMemStats fills m with figures that are exact at the moment of the call.
func ReadMemStats(m *MemStats) {
	*m = MemStats{}
	readMemStats(m, unsafe.Sizeof(*m))
}

// GC runs a whole collection, and lets other goroutines run before and after it.
//
//go:noinline
func GC() {
	// One that is about to return may hold dead pointers, which gc would know to ignore.
	yield()
	clearDeadFrames()
	collectNow()
	yield()
}

// clearDeadFrames zeroes the stack just below its caller. The next frames will lie there, and the
// collector would take what finished calls left in their unused slots for live pointers.
//
//go:noinline
func clearDeadFrames() {
	var frames [1024]byte
	KeepAlive(&frames)
}

// readGCStats stores recent pauses and then their ends, latest first, and after them the end of the last
// collection, the number of collections and the total pause. The caller has made room.
//
//go:linkname readGCStats runtime/debug.readGCStats
func readGCStats(history *[]uint64) {
	var stats MemStats
	ReadMemStats(&stats)
	const kept = uint32(len(stats.PauseNs))
	list := (*history)[:0]
	for _, ring := range []*[kept]uint64{&stats.PauseNs, &stats.PauseEnd} {
		for age := range min(stats.NumGC, kept) {
			list = append(list, ring[(stats.NumGC-1-age)%kept])
		}
	}
	*history = append(list, stats.LastGC, uint64(stats.NumGC), stats.PauseTotalNs)
}
