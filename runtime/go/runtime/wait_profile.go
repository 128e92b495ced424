package runtime

// The block and mutex profiles. Their cycles are nanoseconds.

import (
	"internal/profilerecord"
	"unsafe"
)

// A BlockProfileRecord sums the waits at one call stack.
type BlockProfileRecord struct {
	Count  int64
	Cycles int64
	StackRecord
}

// A waitRecord is the Record of runtime/src/profile/waits.rs.
type waitRecord struct {
	stack *uintptr
	depth int
	count float64
	nanos int64
}

// A waitProfile indexes the profiles there.
type waitProfile int

const (
	blockProfile waitProfile = iota
	mutexProfile
)

// swapWaitRate leaves the rate as it is if the new one is negative.
func swapWaitRate(profile waitProfile, rate int) int

//go:noescape
func readWaitRecord(profile waitProfile, index int, record *waitRecord) bool

// SetBlockProfileRate asks for one sample of blocking for about each rate nanoseconds of it. At 1 it takes all, and at 0 none.
func SetBlockProfileRate(rate int) { swapWaitRate(blockProfile, max(rate, 0)) }

// SetMutexProfileFraction asks for a sample of one in rate waits for a mutex, or of none at 0.
// It returns the previous rate, and leaves it unchanged if the new one is negative.
func SetMutexProfileFraction(rate int) int { return swapWaitRate(mutexProfile, rate) }

// read fills as much of p as there are records for, and returns how many there are.
func (profile waitProfile) read(p []profilerecord.BlockProfileRecord) (n int, ok bool) {
	var r waitRecord
	for ; readWaitRecord(profile, n, &r); n++ {
		if n < len(p) {
			p[n] = profilerecord.BlockProfileRecord{Count: int64(r.count), Cycles: r.nanos, Stack: unsafe.Slice(r.stack, r.depth)}
		}
	}
	return n, n <= len(p)
}

func (profile waitProfile) readTruncated(p []BlockProfileRecord) (n int, ok bool) {
	records := make([]profilerecord.BlockProfileRecord, len(p))
	if n, ok = profile.read(records); ok {
		for index, r := range records[:n] {
			p[index] = BlockProfileRecord{Count: r.Count, Cycles: r.Cycles}
			copy(p[index].Stack0[:], r.Stack)
		}
	}
	return n, ok
}

// BlockProfile returns the number of records in the block profile. If p has room for them all, it fills it and ok is true.
func BlockProfile(p []BlockProfileRecord) (n int, ok bool) { return blockProfile.readTruncated(p) }

// MutexProfile does the same for the mutex profile, whose stacks are those of the calls that unlocked.
func MutexProfile(p []BlockProfileRecord) (n int, ok bool) { return mutexProfile.readTruncated(p) }

//go:linkname pprof_blockProfileInternal
func pprof_blockProfileInternal(p []profilerecord.BlockProfileRecord) (int, bool) {
	return blockProfile.read(p)
}

//go:linkname pprof_mutexProfileInternal
func pprof_mutexProfileInternal(p []profilerecord.BlockProfileRecord) (int, bool) {
	return mutexProfile.read(p)
}
