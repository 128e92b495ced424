// llgo's directives and intrinsics, as its bindings use them.
package main

import (
	"fmt"
	"runtime"
	"unsafe"
)

const LLGoFiles = "wrap/wrap.c"

//go:linkname cstr llgo.cstr
func cstr(string) *int8

//go:linkname allocaCStr llgo.allocaCStr
func allocaCStr(string) *int8

//go:linkname allocaCStrs llgo.allocaCStrs
func allocaCStrs(list []string, endWithNil bool) **int8

//go:linkname goString llgo.string
func goString(text *int8, __llgo_va_list ...any) string

//go:linkname stringData llgo.stringData
func stringData(string) *int8

//go:linkname alloca llgo.alloca
func alloca(size uintptr) unsafe.Pointer

//go:linkname funcAddr llgo.funcAddr
func funcAddr(any) unsafe.Pointer

// llgo:link advance llgo.advance
func advance[P any](pointer P, count int) P { return pointer }

//llgo:link index llgo.index
func index[T any](pointer *T, at int32) T { return *pointer }

//llgo:link atomicMax llgo.atomicMax
func atomicMax[T int32 | uint8](cell *T, value T) T { return value }

//llgo:link atomicSub llgo.atomicSub
func atomicSub[T int32 | uint8](cell *T, value T) T { return value }

//llgo:link exchangeIf llgo.atomicCmpXchg
func exchangeIf[T int32](cell *T, old, new T) (T, bool) { return old, false }

//go:linkname jumpBuffer llgo.sigjmpbuf
func jumpBuffer() unsafe.Pointer

//go:linkname setJump llgo.sigsetjmp
func setJump(buffer unsafe.Pointer, saveMask int32) int32

//go:linkname longJump llgo.siglongjmp
func longJump(buffer unsafe.Pointer, value int32)

type text int8

// llgo:link (*text).length C.strlen
func (t *text) length() uintptr { return 0 }

//go:linkname printf C.printf
func printf(format *int8, __llgo_va_list ...any) int32

//go:linkname abs C.abs
func abs(int32) int32

//go:linkname count wrapped_count
var count int32

//llgo:type C
type operations struct {
	combine func(a, b int32) int32
	bias    int32
}

// llgo:type C
type combiner func(a, b int32) int32

//go:linkname fillOperations C.fill_operations
func fillOperations(*operations)

//go:linkname runOperations C.run_operations
func runOperations(*operations) int32

//go:linkname findMultiply C.find_multiply
func findMultiply() combiner

//go:linkname countStrings C.count_strings
func countStrings(**int8) int32

//go:linkname sumOf C.sum_of
func sumOf(count int32, __llgo_va_list ...any) float64

//go:linkname negateTwicePlusOne C.negate_twice_plus_one
func negateTwicePlusOne(int32) int32

//go:linkname callAddress C.call_address
func callAddress(function unsafe.Pointer, x int32) int32

//export exported_negate
func exported_negate(x int32) int32 { return -x }

func add(a, b int32) int32 { return a + b }

//go:noinline
func apply(function func(a, b int32) int32) int32 { return function(3, 5) }

func functionPointers() {
	ours, theirs := operations{combine: add, bias: 100}, operations{}
	fmt.Println(theirs.combine == nil, runOperations(&ours), ours.combine(1, 2))
	fillOperations(&theirs)
	ours.combine = theirs.combine
	fmt.Println(theirs.combine(2, 4), apply(theirs.combine), runOperations(&ours), findMultiply()(9, 9), apply(findMultiply()))
	fmt.Println(callAddress(funcAddr(abs), -8), callAddress(funcAddr(exported_negate), 8), negateTwicePlusOne(1))

	defer func() { fmt.Println(recover()) }()
	ours.combine = func(a, b int32) int32 { return ours.bias }
}

//go:noinline
func leap(buffer unsafe.Pointer, depth int) {
	if depth == 0 {
		longJump(buffer, 5)
	}
	leap(buffer, depth-1)
	panic("the jump came back")
}

func main() {
	word := allocaCStr("goroutine"[:2] + "pher")
	cells := (*[4]int32)(alloca(16))
	*cells = [4]int32{10, 20, 30, 40}
	runtime.GC()
	fmt.Println(goString(word), goString(word, 3), goString(advance(stringData("a slice"), 2), int32(5)))
	fmt.Println(*advance(&cells[0], 2), index(&cells[3], -2), *(*int32)(advance(unsafe.Pointer(cells), 12)))
	fmt.Println(countStrings(allocaCStrs([]string{"a", "b"}, true)), count, sumOf(10, 1.0, float32(2), 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.5))

	var measured interface{ length() uintptr } = (*text)(word)
	asValue := abs
	fmt.Println(measured.length(), (*text)(cstr("abc")).length(), asValue(-2))

	small := uint8(3)
	fmt.Println(atomicMax(&cells[0], 15), atomicSub(&small, 4), small)
	fmt.Println(exchangeIf(&cells[0], 15, 16))
	fmt.Println(exchangeIf(&cells[0], 15, 17))
	functionPointers()

	buffer := jumpBuffer()
	if value := setJump(buffer, 0); value == 0 {
		leap(buffer, 100000)
	} else {
		fmt.Println("jumped with", value)
	}
	// C's buffer is flushed at exit.
	defer printf(cstr("%s %ld\n"), cstr("deferred"), 1<<40)
}
