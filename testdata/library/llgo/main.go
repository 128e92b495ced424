// Uses llgo's own bindings, unchanged.
package main

import (
	"unsafe"

	"github.com/goplus/lib/c"
	"github.com/goplus/lib/c/math"
	"github.com/goplus/lib/c/sync/atomic"
	"github.com/goplus/lib/py"
	pymath "github.com/goplus/lib/py/math"
	"github.com/goplus/lib/py/numpy"
)

func main() {
	values := [...]c.Int{100, 8, 23, 2, 7}
	c.Qsort(c.Pointer(&values), uintptr(len(values)), unsafe.Sizeof(values[0]), func(a, b c.Pointer) c.Int {
		return *(*c.Int)(a) - *(*c.Int)(b)
	})
	atomic.Add(&values[0], 1)
	c.Fprintf(c.Stdout, c.Str("%d %d %d %s\n"), values[0], c.Index(&values[0], 4), c.Argc, c.AllocaCStr(c.GoString(c.Str("text"), 2)))
	c.Printf(c.Str("%.3f %.1f\n"), math.Sqrt(2), math.Pow(2, 10))

	c.Printf(c.Str("%.3f %.3f\n"), pymath.Sqrt(py.Float(2)).Float64(), pymath.Pi.Float64())
	sum := numpy.Add(py.List(py.List(1.0, 2.0), py.List(3.0, 4.0)), py.List(10.0, 20.0))
	c.Printf(c.Str("%s\n"), sum.Str().CStr())
}
