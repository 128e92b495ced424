package runtime

// What cgo's output, llgo's intrinsics and the library call to work with C.

import (
	"internal/bytealg"
	"unsafe"
)

func countCallsOfC() int64
func abandonCallback(outerStack uintptr)

// findInC gives zero in a program without the C library.
//
//go:noescape
func findInC(name string) uintptr

// A wordCall mirrors the Rust type of that name.
type wordCall struct {
	function  uintptr
	arguments [9]uintptr
	float     float64
	results   [2]uintptr
	errno     uintptr
}

//go:noescape
func callWithWords(call *wordCall, mayBlock bool)

// NumCgoCall returns the number of calls that the program has made to C.
func NumCgoCall() int64 { return countCallsOfC() }

//go:linkname callForErrno syscall.cgocaller
//go:uintptrescapes
func callForErrno(function unsafe.Pointer, arguments ...uintptr) (errno uintptr) {
	call := wordCall{function: uintptr(function)}
	copy(call.arguments[:], arguments)
	if callWithWords(&call, true); int32(call.results[0]) == -1 {
		return call.errno
	}
	return 0
}

// tellC keeps the C library's environment, if there is one, the same as Go's.
func tellC(function, name, value string) {
	if address := findInC(function); address != 0 {
		var blocks *frameBlock
		const overwrite = 1
		callWithWords(&wordCall{function: address, arguments: [9]uintptr{
			uintptr(allocaCStr(&blocks, name)), uintptr(allocaCStr(&blocks, value)), overwrite,
		}}, true)
		KeepAlive(blocks)
	}
}

//go:linkname runCallback
func runCallback(function func(unsafe.Pointer), frame unsafe.Pointer, outerStack uintptr, isForbidden bool) {
	returned := false
	defer func() {
		if !returned {
			abandonCallback(outerStack)
		}
	}()
	if isForbidden {
		panic("runtime: function marked with #cgo nocallback called back into Go")
	}
	function(frame)
	returned = true
}

// cgo's output passes its arguments to these two, on a path that never runs, for the sake of escape analysis.
//
//go:linkname cgoAlwaysFalse runtime.cgoAlwaysFalse
var cgoAlwaysFalse bool

//go:linkname cgoUse
func cgoUse(any) { throw("cgoUse should not be called") }

//go:linkname cgoKeepAlive
func cgoKeepAlive(any) { throw("cgoKeepAlive should not be called") }

//go:linkname gostring
func gostring(text *byte) string {
	length := 0
	for text != nil && *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		length++
	}
	return gostringn(text, length)
}

//go:linkname gostringn
func gostringn(text *byte, length int) string { return string(unsafe.Slice(text, length)) }

//go:linkname gobytes
func gobytes(data *byte, length int) []byte {
	if length < 0 {
		panic(errorString("gobytes: length out of range"))
	}
	bytes := bytealg.MakeNoZero(length)
	copy(bytes, unsafe.Slice(data, length))
	return bytes[:length:length]
}

// A frameBlock is memory that llgo would take from the stack. The function that asked holds the list until it returns.
type frameBlock struct {
	earlier *frameBlock
	words   []unsafe.Pointer
}

//go:linkname alloca
func alloca(blocks **frameBlock, bytes uintptr) unsafe.Pointer {
	const word, alignment = 8, 16
	*blocks = &frameBlock{*blocks, make([]unsafe.Pointer, bytes/word+1+alignment/word)}
	start := unsafe.Pointer(&(*blocks).words[0])
	return unsafe.Add(start, -uintptr(start)%alignment)
}

//go:linkname allocaCStr
func allocaCStr(blocks **frameBlock, text string) unsafe.Pointer {
	bytes := make([]byte, len(text)+1)
	copy(bytes, text)
	*blocks = &frameBlock{*blocks, []unsafe.Pointer{unsafe.Pointer(&bytes[0])}}
	return (*blocks).words[0]
}

// allocaCStrs ends the list with nil in any case.
//
//go:linkname allocaCStrs
func allocaCStrs(blocks **frameBlock, texts []string, endWithNil bool) unsafe.Pointer {
	list := make([]unsafe.Pointer, len(texts)+1)
	for i, text := range texts {
		list[i] = allocaCStr(blocks, text)
	}
	*blocks = &frameBlock{*blocks, list}
	return unsafe.Pointer(&list[0])
}

//go:linkname releaseBlocks
func releaseBlocks(blocks **frameBlock) { *blocks = nil }

// funcFromC gives the func value that calls a C function pointer, or nil for nil.
//
//go:linkname funcFromC
func funcFromC(caller, pointer unsafe.Pointer) unsafe.Pointer {
	if pointer == nil {
		return nil
	}
	return caller
}

//go:linkname reachUnreachable
func reachUnreachable() { throw("unreachable code was reached") }
