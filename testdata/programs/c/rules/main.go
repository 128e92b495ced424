// cgo's rules for pointers and its directives hold as under gc.
package main

/*
#cgo noescape peek
#cgo nocallback peek
#cgo CFLAGS: -DFACTOR=3
#cgo LDFLAGS: -lm
#include <complex.h>
#include <math.h>

static void take(void *pointer) {}
static int peek(int *cell) { return *cell * FACTOR; }
static double complex turn(double complex z) { return z * I; }
static int twice(int x) { return 2 * x; }
typedef int (*operation)(int);
static operation choose(void) { return twice; }
static int apply(operation f, int x) { return f(x); }
enum colour { RED, GREEN = 5 };
union either { int whole; char bytes[4]; };
*/
import "C"

import (
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

type holder struct {
	plain   [2]int
	pointer *int
}

func attempt(name string, call func()) {
	defer func() {
		failure := fmt.Sprint(recover())
		fmt.Println(name, strings.Contains(failure, "unpinned Go pointer"))
	}()
	call()
}

func main() {
	h := &holder{pointer: new(int)}
	list := []*int{nil, new(int)}
	attempt("a struct with a pointer", func() { C.take(unsafe.Pointer(h)) })
	attempt("its plain field", func() { C.take(unsafe.Pointer(&h.plain)) })
	attempt("a slice with a pointer", func() { C.take(unsafe.Pointer(&list[0])) })
	attempt("bytes", func() { C.take(unsafe.Pointer(&make([]byte, 9)[1])) })
	var pinner runtime.Pinner
	pinner.Pin(h.pointer)
	attempt("pinned", func() { C.take(unsafe.Pointer(h)) })
	pinner.Unpin()
	attempt("unpinned again", func() { C.take(unsafe.Pointer(h)) })

	cell := C.int(14)
	var either C.union_either
	fmt.Println(C.peek(&cell), C.turn(1+2i), C.apply(C.choose(), 4), C.GREEN, len(either), C.pow(2, 10))
	_, err := C.sqrt(-1)
	fmt.Println(err)
}
