package runtime

// The goroutine profile, and what all profiles share. A request for a kind that
// the runtime does not take gets a warning on standard error and an empty profile.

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

// enclosingCall gives the call into which that at pc was inlined, or zero.
func enclosingCall(pc uintptr) uintptr

// expandFinalInlineFrame completes the machine frame in which a long stack was cut off.
//
//go:linkname expandFinalInlineFrame runtime/pprof.runtime_expandFinalInlineFrame
func expandFinalInlineFrame(stack []uintptr) []uintptr {
	stack = stack[:len(stack):len(stack)]
	for len(stack) > 0 {
		outer := enclosingCall(stack[len(stack)-1])
		if outer == 0 {
			break
		}
		stack = append(stack, outer)
	}
	return stack
}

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
	threadProfile = missingProfile{name: "thread creation"}
	leakProfile   = missingProfile{name: "goroutine leak"}
)

func (p *missingProfile) warn() {
	if p.hasWarned.CompareAndSwap(0, 1) {
		println("runtime: llgo-rs does not take", p.name, "profiles; this one will be empty")
	}
}

func (p *missingProfile) read() (n int, ok bool) {
	p.warn()
	return 0, true
}

// ThreadCreateProfile warns, and returns no records.
func ThreadCreateProfile(p []StackRecord) (n int, ok bool) { return threadProfile.read() }

//go:linkname pprof_threadCreateInternal
func pprof_threadCreateInternal([]profilerecord.StackRecord) (int, bool) { return threadProfile.read() }

//go:linkname pprof_goroutineLeakProfileWithLabels
func pprof_goroutineLeakProfileWithLabels([]profilerecord.StackRecord, []unsafe.Pointer) (int, bool) {
	return leakProfile.read()
}

//go:linkname findLeakedGoroutines runtime/pprof.runtime_goroutineLeakGC
func findLeakedGoroutines() { leakProfile.warn() }

//go:linkname leakedGoroutineCount runtime/pprof.runtime_goroutineleakcount
func leakedGoroutineCount() int { return 0 }
