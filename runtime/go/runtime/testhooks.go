package runtime

// What the standard library's own tests ask of the runtime.

import (
	"internal/abi"
	"unsafe"
)

func mapPointers(object unsafe.Pointer, bits *byte, room int) (words int)
func hasPendingCleanups() bool

//go:linkname monotonicNanos runtime.nanotime
func monotonicNanos() int64

// pointerBits has a byte for each word of a heap object up to its last pointer: 1 where the collector looks.
//
//go:linkname pointerBits reflect.gcbits
func pointerBits(pointer any) []byte {
	object := (*abi.EmptyInterface)(unsafe.Pointer(&pointer)).Data
	bits := make([]byte, mapPointers(object, nil, 0))
	mapPointers(object, unsafe.SliceData(bits), len(bits))
	return bits
}

// awaitCleanups reports whether all the cleanups that are due ran in time.
//
//go:linkname awaitCleanups sync_test.runtime_blockUntilEmptyCleanupQueue
func awaitCleanups(timeoutNanos int64) bool {
	for start := monotonicNanos(); hasPendingCleanups(); Gosched() {
		if monotonicNanos()-start > timeoutNanos {
			return false
		}
	}
	return true
}

//go:linkname awaitCleanupsOfUnique unique.runtime_blockUntilEmptyCleanupQueue
func awaitCleanupsOfUnique(timeoutNanos int64) bool { return awaitCleanups(timeoutNanos) }

//go:linkname haveHighResSleep runtime.haveHighResSleep
var haveHighResSleep = true
