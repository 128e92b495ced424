// Package cgo has what programs that use cgo need of the runtime.
package cgo

import (
	"internal/runtime/sys"
	_ "unsafe" // for go:linkname
)

// Incomplete stands for a C type whose definition is unknown.
type Incomplete struct {
	_ sys.NotInHeap
}

//go:linkname goString runtime.gostring
func goString(*byte) string

// C code that wants to panic passes this to crosscall2.
//
//go:linkname panicForC _cgo_panic
func panicForC(message **byte) { panic(goString(*message)) }
