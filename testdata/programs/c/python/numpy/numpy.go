package numpy

import (
	_ "unsafe"

	"cases/c/python/py"
)

const LLGoPackage = "py.numpy"

//go:linkname Add py.add
func Add(a, b *py.Object) *py.Object
