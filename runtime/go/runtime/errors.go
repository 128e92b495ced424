package runtime

// The values with which the runtime panics.

import (
	"internal/abi"
	"internal/strconv"
	_ "unsafe" // for go:linkname
)

// An Error is a failure that the language defines, such as an index out of range.
type Error interface {
	error

	// RuntimeError does nothing. It sets these errors apart from others.
	RuntimeError()
}

type errorString string

func (errorString) RuntimeError()   {}
func (e errorString) Error() string { return "runtime error: " + string(e) }

// A plainError is an [Error] whose text has no prefix.
type plainError string

func (plainError) RuntimeError()   {}
func (e plainError) Error() string { return string(e) }

// An errorAddressString is a fault at an address that debug.SetPanicOnFault lets a program inspect.
type errorAddressString struct {
	errorString
	address uintptr
}

func (e errorAddressString) Addr() uintptr { return e.address }

const badAccess errorString = "invalid memory address or nil pointer dereference"

// Package math/bits panics with these too.
//
//go:linkname divideError
//go:linkname overflowError
var (
	divideError   error = errorString("integer divide by zero")
	overflowError error = errorString("integer overflow")
)

// A PanicNilError is what recover returns after panic(nil), unless GODEBUG has panicnil=1.
type PanicNilError struct {
	// Programs must not count on comparing or converting these.
	_ [0]*PanicNilError
}

func (*PanicNilError) RuntimeError() {}
func (*PanicNilError) Error() string { return "panic called with nil argument" }

// A TypeAssertionError explains a failed type assertion.
type TypeAssertionError struct {
	// operand is nil when it is not known, and dynamic when the interface was nil.
	operand, dynamic, wanted *abi.Type
}

func (*TypeAssertionError) RuntimeError() {}

func (e *TypeAssertionError) Error() string {
	const prefix = "interface conversion: "
	operand, wanted := "interface", typeString(e.wanted)
	wantsInterface := e.wanted.Kind() == abi.Interface
	if e.operand != nil && !wantsInterface {
		operand = typeString(e.operand)
	}
	if e.dynamic == nil {
		return prefix + operand + " is nil, not " + wanted
	}
	dynamic := typeString(e.dynamic)
	if wantsInterface {
		return prefix + dynamic + " is not " + wanted + ": missing method " + missingMethod(e.wanted, e.dynamic)
	}
	text := prefix + operand + " is " + dynamic + ", not " + wanted
	switch {
	case dynamic != wanted:
		return text
	case typePackagePath(e.dynamic) != typePackagePath(e.wanted):
		return text + " (types from different packages)"
	default:
		return text + " (types from different scopes)"
	}
}

func typeString(t *abi.Type) string
func typePackagePath(t *abi.Type) string
func missingMethod(iface, t *abi.Type) string

// A boundsError is a failed index, slice expression or conversion to an array.
// The Bounds enumeration in runtime/abi says what x and y are.
type boundsError struct {
	x, y       int
	code       abi.BoundsErrorCode
	isUnsigned bool
}

func (boundsError) RuntimeError() {}

func (e boundsError) Error() string {
	x, y := strconv.FormatUint(uint64(e.x), 10), strconv.Itoa(e.y)
	length, capacity := " with length "+y, " with capacity "+y
	// A negative operand is wrong whatever the other one is.
	if e.x < 0 && !e.isUnsigned {
		x, y, length, capacity = strconv.Itoa(e.x), "", "", ""
	}
	const slice = "slice bounds out of range "
	var text string
	switch e.code {
	case abi.BoundsIndex:
		text = "index out of range [" + x + "]" + length
	case abi.BoundsSliceAlen:
		text = slice + "[:" + x + "]" + length
	case abi.BoundsSliceAcap:
		text = slice + "[:" + x + "]" + capacity
	case abi.BoundsSliceB:
		text = slice + "[" + x + ":" + y + "]"
	case abi.BoundsSlice3Alen:
		text = slice + "[::" + x + "]" + length
	case abi.BoundsSlice3Acap:
		text = slice + "[::" + x + "]" + capacity
	case abi.BoundsSlice3B:
		text = slice + "[:" + x + ":" + y + "]"
	case abi.BoundsSlice3C:
		text = slice + "[" + x + ":" + y + ":]"
	case abi.BoundsConvert:
		text = "cannot convert slice" + length + " to array or pointer to array with length " + x
	}
	return errorString(text).Error()
}
