// What differs between targets: the way to the thread's record, conversions of floats, and C's calling convention.
package p

import _ "unsafe"

type pair struct {
	weight float32
	count  int8
}

type box struct{ width, height, depth float64 }

//go:linkname weigh C.weigh
func weigh(p pair, b box, __llgo_va_list ...any) box

func Weigh(p pair, b box) float64 { return weigh(p, b, int32(1), 2.5).depth }

func Truncate(x float64) (int32, uint64) { return int32(x), uint64(x) }

func Deferring(f func()) {
	for range 2 {
		defer f()
	}
}
