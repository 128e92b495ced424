package runtime

// Call stacks. Each program counter stands for one call in the source: bits
// above the address say how many inlined calls to step out of.

import "unsafe"

type location struct {
	function, file string
	line           int
	entry          uintptr
	isInlined      bool
}

//go:noescape
func locate(pc uintptr, result *location) bool

//go:noescape
func recordCallers(skip int, buffer *uintptr, length int) int

//go:noescape
func formatStack(buffer *byte, length int, all bool) int

// goexit lends its name to the last frame of every stack.
//
//go:linkname goexit
func goexit() { throw("runtime.goexit was called") }

// Callers fills pc with the calling goroutine's return addresses and says how many it wrote.
// With a skip of 0 the first stands for Callers itself. Read them with [CallersFrames].
func Callers(skip int, pc []uintptr) int {
	return recordCallers(skip, unsafe.SliceData(pc), len(pc))
}

// Caller describes the call that is skip calls above its own, if there is one.
func Caller(skip int) (pc uintptr, file string, line int, ok bool) {
	var at location
	if recordCallers(skip+1, &pc, 1) == 0 || !locate(pc-1, &at) {
		return 0, "", 0, false
	}
	return pc - 1, at.file, at.line, true
}

// Stack writes as much as fits of the calling goroutine's traceback, followed by
// those of the others if all is set. It returns the number of bytes written.
func Stack(buf []byte, all bool) int {
	return formatStack(unsafe.SliceData(buf), len(buf), all)
}

// A Frame describes one call.
type Frame struct {
	// PC lies inside the call instruction.
	PC uintptr
	// Func is nil if the function was inlined.
	Func *Func
	// Function is the name with its package's path.
	Function string
	File     string
	Line     int
	// Entry is the start of the machine code that holds the call.
	Entry uintptr

	// Keeps other packages from writing literals without field names.
	_ struct{}
}

// Frames turns the results of [Callers] into frames.
type Frames struct {
	// The first of these is the one that next describes, if isLocated is set.
	callers   []uintptr
	next      location
	isLocated bool
}

// CallersFrames prepares to read callers, which must not change meanwhile.
func CallersFrames(callers []uintptr) *Frames {
	return &Frames{callers: callers}
}

// Next returns the next frame, and whether there is another after it.
func (f *Frames) Next() (frame Frame, more bool) {
	if !f.isLocated && !f.findNext() {
		return Frame{}, false
	}
	at := &f.next
	frame = Frame{PC: max(f.callers[0]-1, at.entry), Function: at.function, File: at.file, Line: at.line, Entry: at.entry}
	if !at.isInlined {
		frame.Func = funcAt(at.entry)
	}
	f.callers = f.callers[1:]
	return frame, f.findNext()
}

// findNext passes over addresses outside Go code.
func (f *Frames) findNext() bool {
	for ; len(f.callers) > 0; f.callers = f.callers[1:] {
		// Programs also pass the entries of functions, which follow no call.
		if pc := f.callers[0]; locate(pc-1, &f.next) || locate(pc, &f.next) {
			break
		}
	}
	f.isLocated = len(f.callers) > 0
	return f.isLocated
}

// A Func is a function of the running program.
type Func struct {
	// A *Func is really a program counter in the function, so it is never followed.
	_ struct{}
}

func funcAt(pc uintptr) *Func { return *(**Func)(unsafe.Pointer(&pc)) }

func (f *Func) location() (at location) {
	locate(uintptr(unsafe.Pointer(f)), &at)
	return at
}

// FuncForPC returns the function that holds pc, or nil. If calls were inlined there it is the innermost.
func FuncForPC(pc uintptr) *Func {
	var at location
	switch {
	case !locate(pc, &at):
		return nil
	case at.isInlined:
		return funcAt(pc)
	default:
		return funcAt(at.entry)
	}
}

// Name returns the function's name with its package's path.
func (f *Func) Name() string { return f.location().function }

// Entry returns the start of the machine code that holds the function.
func (f *Func) Entry() uintptr { return f.location().entry }

// FileLine returns the source position of pc, which should lie in f.
func (f *Func) FileLine(pc uintptr) (file string, line int) {
	at := location{file: "?"}
	locate(pc, &at)
	return at.file, at.line
}
