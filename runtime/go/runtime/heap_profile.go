package runtime

import (
	"internal/profilerecord"
	"unsafe"
)

// MemProfileRate is the mean distance in bytes between sampled allocations. At 1 all are sampled, and at 0 none.
var MemProfileRate int = 512 * 1024

// A MemProfileRecord sums the objects that one call stack allocated.
type MemProfileRecord struct {
	AllocBytes, FreeBytes     int64
	AllocObjects, FreeObjects int64
	// Stack0 ends at its first zero.
	Stack0 [32]uintptr
}

// InUseBytes returns the bytes that have not been freed.
func (r *MemProfileRecord) InUseBytes() int64 { return r.AllocBytes - r.FreeBytes }

// InUseObjects returns how many objects have not been freed.
func (r *MemProfileRecord) InUseObjects() int64 { return r.AllocObjects - r.FreeObjects }

// Stack returns the part of Stack0 that is in use.
func (r *MemProfileRecord) Stack() []uintptr { return upToZero(r.Stack0[:]) }

// A heapRecord counts the sampled objects of one size that one call stack allocated.
type heapRecord struct {
	stack                         *uintptr
	depth                         int
	objectBytes, allocated, freed int64
}

//go:noescape
func readHeapRecord(index int, record *heapRecord) bool

// readHeapProfile hands out as many records as there is room for, and returns how many there are.
func readHeapProfile(room int, withFreed bool, put func(int, profilerecord.MemProfileRecord)) (n int, ok bool) {
	var r heapRecord
	for index := 0; readHeapRecord(index, &r); index++ {
		if r.allocated == 0 || r.allocated == r.freed && !withFreed {
			continue
		}
		if n < room {
			put(n, profilerecord.MemProfileRecord{
				AllocBytes: r.allocated * r.objectBytes, AllocObjects: r.allocated,
				FreeBytes: r.freed * r.objectBytes, FreeObjects: r.freed,
				Stack: unsafe.Slice(r.stack, r.depth),
			})
		}
		n++
	}
	return n, n <= room
}

// MemProfile returns the number of records in the heap profile, as of the last collection. If p has room
// for them all, it fills it and ok is true. Records whose objects have all been freed count only with inuseZero.
func MemProfile(p []MemProfileRecord, inuseZero bool) (n int, ok bool) {
	return readHeapProfile(len(p), inuseZero, func(index int, r profilerecord.MemProfileRecord) {
		p[index] = MemProfileRecord{
			AllocBytes: r.AllocBytes, AllocObjects: r.AllocObjects, FreeBytes: r.FreeBytes, FreeObjects: r.FreeObjects,
		}
		copy(p[index].Stack0[:], r.Stack)
	})
}

//go:linkname pprof_memProfileInternal
func pprof_memProfileInternal(p []profilerecord.MemProfileRecord, inuseZero bool) (int, bool) {
	return readHeapProfile(len(p), inuseZero, func(index int, r profilerecord.MemProfileRecord) { p[index] = r })
}
