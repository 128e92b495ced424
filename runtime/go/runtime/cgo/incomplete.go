// Package cgo has what programs that use cgo need of the runtime.
package cgo

import "internal/runtime/sys"

// Incomplete stands for a C type whose definition is unknown.
type Incomplete struct {
	_ sys.NotInHeap
}
