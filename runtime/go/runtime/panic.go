package runtime

// The ways into a panic. The functions that compiled code calls are listed in runtime/abi.

import (
	"internal/abi"
	_ "unsafe" // for go:linkname
)

func runPanic(value any)
func runGoexit()

// Goexit runs the calling goroutine's deferred calls and then ends it. It is not a
// panic, so recover returns nil in them. If the main goroutine calls it, the others go on.
func Goexit() { runGoexit() }

//go:linkname gopanic
func gopanic(value any) {
	if value == nil && !panicNil.isEnabled() {
		value = new(PanicNilError)
	}
	runPanic(value)
}

// describePanicValue gives what a crash report should print for a value.
//
//go:linkname describePanicValue
func describePanicValue(value any) any {
	defer func() {
		const text = "panic while printing panic value: "
		switch failure := recover().(type) {
		case nil:
		case string:
			throw(text + failure)
		default:
			throw(text + "type " + typeString(abi.TypeOf(failure)))
		}
	}()
	switch value := value.(type) {
	case error:
		return value.Error()
	case interface{ String() string }:
		return value.String()
	}
	return value
}

//go:linkname panicRuntimeError
func panicRuntimeError(message, subject string) { panic(errorString(message + subject)) }

//go:linkname panicPlainError
func panicPlainError(message string) { panic(plainError(message)) }

//go:linkname panicmem
func panicmem() { panic(badAccess) }

//go:linkname panicAddress
func panicAddress(address uintptr) { panic(errorAddressString{badAccess, address}) }

//go:linkname panicBounds
func panicBounds(x, y, test int) {
	const unsigned = 16
	panic(boundsError{x, y, abi.BoundsErrorCode(test &^ unsigned), test&unsigned != 0})
}

// faults is in the order of the Fault enumeration in runtime/abi.
var faults = [...]error{
	divideError,
	errorString("negative shift amount"),
	errorString("unsafe.Slice: len out of range"),
	errorString("unsafe.Slice: ptr is nil and len is not zero"),
	errorString("unsafe.String: len out of range"),
	errorString("unsafe.String: ptr is nil and len is not zero"),
}

//go:linkname panicFault
func panicFault(fault int) { panic(faults[fault]) }

//go:linkname panicAssertion
func panicAssertion(dynamic, wanted, operand *abi.Type) {
	panic(&TypeAssertionError{operand, dynamic, wanted})
}

// panicNilReceiver takes the type's name with its package.
//
//go:linkname panicNilReceiver
func panicNilReceiver(typeName, method string) {
	start := 0
	for index := 0; index < len(typeName) && typeName[index] != '['; index++ {
		if typeName[index] == '.' {
			start = index + 1
		}
	}
	panic(plainError("value method " + typeName + "." + method + " called using nil *" + typeName[start:] + " pointer"))
}

//go:linkname panicrangestate
func panicrangestate(state int) {
	const continued = "range function continued iteration after "
	switch abi.RF_State(state) {
	case abi.RF_DONE:
		panic(errorString(continued + "function for loop body returned false"))
	case abi.RF_PANIC:
		panic(errorString(continued + "loop body panic"))
	case abi.RF_EXHAUSTED:
		panic(errorString(continued + "whole loop exit"))
	default:
		panic(errorString("range function recovered a loop body panic and did not resume panicking"))
	}
}
