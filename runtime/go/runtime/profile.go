package runtime

// Profiles. That of goroutines is complete, and that of the heap has a file of its own. The runtime
// takes no other samples, so a request for any other kind gets a warning on standard error and an empty profile.

import (
	"internal/profilerecord"
	"internal/runtime/atomic"
	"unsafe"
)

// profileDepth is gc's default limit on the frames of one record.
const profileDepth = 128

// A StackRecord is one call stack.
type StackRecord struct {
	// Stack0 ends at its first zero.
	Stack0 [32]uintptr
}

// Stack returns the part of Stack0 that is in use.
func (r *StackRecord) Stack() []uintptr { return upToZero(r.Stack0[:]) }

// A BlockProfileRecord sums the waits at one call stack.
type BlockProfileRecord struct {
	Count  int64
	Cycles int64
	StackRecord
}

func upToZero(stack []uintptr) []uintptr {
	for index, pc := range stack {
		if pc == 0 {
			return stack[:index]
		}
	}
	return stack
}

//go:noescape
func recordGoroutines(stacks *uintptr, labels *unsafe.Pointer, rows, depth int) int

// GoroutineProfile returns the number of goroutines. If p has room for all their stacks, it fills it and ok is true.
func GoroutineProfile(p []StackRecord) (n int, ok bool) {
	clear(p)
	stacks, labels := (*uintptr)(unsafe.Pointer(unsafe.SliceData(p))), make([]unsafe.Pointer, len(p))
	n = recordGoroutines(stacks, unsafe.SliceData(labels), len(p), len(StackRecord{}.Stack0))
	return n, n <= len(p)
}

//go:linkname pprof_goroutineProfileWithLabels
func pprof_goroutineProfileWithLabels(p []profilerecord.StackRecord, labels []unsafe.Pointer) (n int, ok bool) {
	if len(labels) != len(p) {
		labels = make([]unsafe.Pointer, len(p))
	}
	stacks := make([]uintptr, len(p)*profileDepth)
	n = recordGoroutines(unsafe.SliceData(stacks), unsafe.SliceData(labels), len(p), profileDepth)
	for index := range min(n, len(p)) {
		p[index].Stack = upToZero(stacks[index*profileDepth:][:profileDepth])
	}
	return n, n <= len(p)
}

// Each program counter is one frame already, and a frame's name is its symbol.

//go:linkname pprof_fpunwindExpand
func pprof_fpunwindExpand(to, from []uintptr) int { return copy(to, from) }

//go:linkname expandFinalInlineFrame runtime/pprof.runtime_expandFinalInlineFrame
func expandFinalInlineFrame(stack []uintptr) []uintptr { return stack }

//go:linkname frameSymbolName runtime/pprof.runtime_FrameSymbolName
func frameSymbolName(frame *Frame) string { return frame.Function }

// frameStartLine gives zero, for "unknown", if the function was inlined.
//
//go:linkname frameStartLine runtime/pprof.runtime_FrameStartLine
func frameStartLine(frame *Frame) int { return frame.Func.location().line }

//go:linkname pprof_makeProfStack
func pprof_makeProfStack() []uintptr { return make([]uintptr, profileDepth) }

//go:linkname cyclesPerSecond runtime/pprof.runtime_cyclesPerSecond
func cyclesPerSecond() int64 { return 1e9 }

// A missingProfile is a kind of profile that the runtime cannot take.
type missingProfile struct {
	name      string
	hasWarned atomic.Uint32
}

var (
	cpuProfile    = missingProfile{name: "CPU"}
	blockProfile  = missingProfile{name: "block"}
	mutexProfile  = missingProfile{name: "mutex"}
	threadProfile = missingProfile{name: "thread creation"}
	leakProfile   = missingProfile{name: "goroutine leak"}
)

func (p *missingProfile) warnIf(isWanted bool) {
	if isWanted && p.hasWarned.CompareAndSwap(0, 1) {
		println("runtime: llgo-rs does not take", p.name, "profiles; this one will be empty")
	}
}

func (p *missingProfile) read() (n int, ok bool) {
	p.warnIf(true)
	return 0, true
}

var (
	mutexProfileFraction atomic.Int64
	latestCPUProfileRate atomic.Uint64
)

// SetCPUProfileRate warns that the profile will be empty.
func SetCPUProfileRate(hz int) {
	cpuProfile.warnIf(hz > 0)
	if hz > 0 {
		latestCPUProfileRate.Store(uint64(hz))
	}
}

// SetBlockProfileRate warns that the profile will be empty.
func SetBlockProfileRate(rate int) { blockProfile.warnIf(rate > 0) }

// SetMutexProfileFraction warns that the profile will be empty. It returns
// the previous rate, and leaves it unchanged if the new one is negative.
func SetMutexProfileFraction(rate int) int {
	mutexProfile.warnIf(rate > 0)
	if rate < 0 {
		return int(mutexProfileFraction.Load())
	}
	return int(mutexProfileFraction.Swap(int64(rate)))
}

// BlockProfile warns, and returns no records.
func BlockProfile(p []BlockProfileRecord) (n int, ok bool) { return blockProfile.read() }

// MutexProfile warns, and returns no records.
func MutexProfile(p []BlockProfileRecord) (n int, ok bool) { return mutexProfile.read() }

// ThreadCreateProfile warns, and returns no records.
func ThreadCreateProfile(p []StackRecord) (n int, ok bool) { return threadProfile.read() }

// CPUProfile panics, as it does with gc.
//
// Deprecated: Use the runtime/pprof package.
func CPUProfile() []byte { panic("CPUProfile no longer available") }

//go:linkname pprof_blockProfileInternal
func pprof_blockProfileInternal([]profilerecord.BlockProfileRecord) (int, bool) {
	return blockProfile.read()
}

//go:linkname pprof_mutexProfileInternal
func pprof_mutexProfileInternal([]profilerecord.BlockProfileRecord) (int, bool) {
	return mutexProfile.read()
}

//go:linkname pprof_threadCreateInternal
func pprof_threadCreateInternal([]profilerecord.StackRecord) (int, bool) { return threadProfile.read() }

//go:linkname pprof_goroutineLeakProfileWithLabels
func pprof_goroutineLeakProfileWithLabels([]profilerecord.StackRecord, []unsafe.Pointer) (int, bool) {
	return leakProfile.read()
}

//go:linkname findLeakedGoroutines runtime/pprof.runtime_goroutineLeakGC
func findLeakedGoroutines() { leakProfile.warnIf(true) }

//go:linkname leakedGoroutineCount runtime/pprof.runtime_goroutineleakcount
func leakedGoroutineCount() int { return 0 }

// readCPUProfile gives only the record that opens every profile: its length, a time and the rate.
//
//go:linkname readCPUProfile runtime/pprof.readProfile
func readCPUProfile() (data []uint64, tags []unsafe.Pointer, isAtEnd bool) {
	return []uint64{3, 0, latestCPUProfileRate.Load()}, make([]unsafe.Pointer, 1), true
}
