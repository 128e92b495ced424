// Variables whose address leaves their function by a roundabout way, and a large array as their only holder.
package main

import (
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"
)

//go:noinline
func overwriteStack(depth int) int {
	var filler [200]int
	for i := range filler {
		filler[i] = -depth - i
	}
	if depth == 0 {
		runtime.GC()
		return 0
	}
	return overwriteStack(depth-1) + filler[depth]
}

var ways = []func(out []*int){
	func(out []*int) {
		x := 1
		copy(out, []*int{&x})
	},
	func(out []*int) {
		x := 2
		reflect.ValueOf(out).Index(0).Set(reflect.ValueOf(&x))
	},
	// gc 1.26.8 leaves this one in the frame, and prints whatever has overwritten it.
	func(out []*int) {
		x := 3
		reflect.Copy(reflect.ValueOf(out), reflect.ValueOf([]*int{&x}))
	},
	func(out []*int) {
		x := 4
		atomic.StorePointer((*unsafe.Pointer)(unsafe.Pointer(&out[0])), unsafe.Pointer(&x))
	},
	func(out []*int) {
		pair := [2]int{0, 5}
		out[0] = (*int)(unsafe.Pointer(uintptr(unsafe.Pointer(&pair)) + unsafe.Sizeof(0)))
	},
	func(out []*int) {
		defer func() { out[0] = recover().(*int) }()
		x := 6
		panic(&x)
	},
	func(out []*int) {
		for p := range func(yield func(*int) bool) { yield(new(7)) } {
			out[0] = p
		}
	},
}

var holder *[300][100]*int

func main() {
	holder = new([300][100]*int)
	for i, way := range ways {
		way(holder[299-i][99:])
	}
	overwriteStack(3)
	for i := range ways {
		println(*holder[299-i][99])
	}
}
