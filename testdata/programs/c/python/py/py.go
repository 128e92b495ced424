// Package py binds a little of Python's C interface, in the style of llgo's bindings.
package py

import _ "unsafe"

const LLGoPackage = "link: $LLGO_LIB_PYTHON; $(pkg-config --libs python3-embed)"

type Object struct{ _ [0]byte }

//go:linkname Float C.PyFloat_FromDouble
func Float(float64) *Object

//go:linkname Str llgo.pystr
func Str(string) *Object

//go:linkname List llgo.pyList
func List(__llgo_va_list ...any) *Object

//go:linkname Tuple llgo.pyTuple
func Tuple(__llgo_va_list ...any) *Object

//go:linkname ClearError C.PyErr_Clear
func ClearError()

// llgo:link (*Object).Float64 C.PyFloat_AsDouble
func (o *Object) Float64() float64 { return 0 }

// llgo:link (*Object).repr C.PyObject_Repr
func (o *Object) repr() *Object { return nil }

// llgo:link (*Object).utf8 C.PyUnicode_AsUTF8
func (o *Object) utf8() *int8 { return nil }

//go:linkname goString llgo.string
func goString(text *int8, __llgo_va_list ...any) string

func (o *Object) String() string { return goString(o.repr().utf8()) }
