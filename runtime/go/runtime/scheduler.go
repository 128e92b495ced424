package runtime

import (
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname
)

func yield()
func lockThread()
func unlockThread()
func cpuCount() int
func goroutineCount() int
func setProcessorCount(count int) (previous int)
func defaultProcessorCount() int

// Gosched lets other goroutines run. The caller resumes later by itself.
func Gosched() { yield() }

// LockOSThread ties the calling goroutine to its thread, and the thread to the goroutine, until as many
// calls of [UnlockOSThread]. If the goroutine ends first, so does the thread.
func LockOSThread() { lockThread() }

// UnlockOSThread undoes one call of [LockOSThread], if there is one to undo.
func UnlockOSThread() { unlockThread() }

// NumCPU returns the number of CPUs on which the process could run when it started.
func NumCPU() int { return cpuCount() }

// stacklessPulls counts the unfinished calls of iter.Pull that do without their goroutine.
//
//go:linkname stacklessPulls
var stacklessPulls int64

// NumGoroutine returns the number of goroutines that exist.
func NumGoroutine() int { return max(goroutineCount()+int(atomic.Loadint64(&stacklessPulls)), 1) }

// GOMAXPROCS sets how many threads may run Go code at once, unless n is below 1, and returns the previous limit.
func GOMAXPROCS(n int) int { return setProcessorCount(n) }

// SetDefaultGOMAXPROCS sets that limit from the number of CPUs and the container's present quota.
func SetDefaultGOMAXPROCS() { setProcessorCount(defaultProcessorCount()) }

//go:noescape
func readClocks(clocks *[3]int64)

//go:linkname timeNow time.now
func timeNow() (seconds int64, nanos int32, monotonic int64) {
	var clocks [3]int64
	readClocks(&clocks)
	return clocks[0], int32(clocks[1]), clocks[2]
}
