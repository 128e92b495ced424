package math

import (
	_ "unsafe"

	"cases/c/python/py"
)

const LLGoPackage = "py.math"

//go:linkname Pi py.pi
var Pi *py.Object

//go:linkname Sqrt py.sqrt
func Sqrt(x *py.Object) *py.Object

//go:linkname Hypot py.hypot
func Hypot(coordinates ...*py.Object) *py.Object
