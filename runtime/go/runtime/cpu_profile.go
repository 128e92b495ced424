package runtime

import (
	"internal/abi"
	"unsafe"
)

// A cpuSample is the Sample of runtime/src/profile/cpu.rs.
type cpuSample struct {
	periods, activity uintptr
	depth             int
	stack             [profileDepth]uintptr
}

// These lend their names to the innermost frame of a sample that was not in Go code.
func _System()       { throw("runtime._System was called") }
func _ExternalCode() { throw("runtime._ExternalCode was called") }
func _Assembly()     { throw("runtime._Assembly was called") }

func startCPUSamples(hz int) bool
func stopCPUSamples()

// takeCPUSample returns the sample's labels. Its periods are zero if there was none.
//
//go:noescape
func takeCPUSample(sample *cpuSample) unsafe.Pointer

// awaitCPUSamples returns the rate of a profile that has just begun, zero while one goes on, and -1 once it has ended.
func awaitCPUSamples() int

// takeLostCPUPeriods returns how many periods found no room for their samples since the last call.
func takeLostCPUPeriods() uint64

// SetCPUProfileRate starts taking hz samples for each second of CPU time, or stops if hz is not positive.
// The rate cannot change until the profile has been stopped and read.
func SetCPUProfileRate(hz int) {
	const maxRate = 1_000_000
	if hz <= 0 {
		stopCPUSamples()
	} else if !startCPUSamples(min(hz, maxRate)) {
		println("runtime: cannot set cpu profile rate until previous profile has finished.")
	}
}

// CPUProfile panics, as it does with gc.
//
// Deprecated: Use the runtime/pprof package.
func CPUProfile() []byte { panic("CPUProfile no longer available") }

// readCPUProfile gives records of a length, a time, a count and a stack, and the labels of each.
// The first has the rate for its count, and one without a count has the number of lost samples for its stack.
//
//go:linkname readCPUProfile runtime/pprof.readProfile
func readCPUProfile() (data []uint64, tags []unsafe.Pointer, isAtEnd bool) {
	state := awaitCPUSamples()
	if state > 0 {
		data, tags = append(data, 3, 0, uint64(state)), append(tags, nil)
	}
	activities := [...]uintptr{
		1: abi.FuncPCABIInternal(_System), 2: abi.FuncPCABIInternal(_ExternalCode), 3: abi.FuncPCABIInternal(_Assembly),
	}
	for sample := new(cpuSample); ; {
		labels := takeCPUSample(sample)
		if sample.periods == 0 {
			break
		}
		start := len(data)
		data, tags = append(data, 0, 0, uint64(sample.periods)), append(tags, labels)
		if entry := activities[sample.activity]; entry != 0 {
			data = append(data, uint64(entry+1))
		}
		for _, pc := range sample.stack[:sample.depth] {
			data = append(data, uint64(pc))
		}
		data[start] = uint64(len(data) - start)
	}
	if lost := takeLostCPUPeriods(); lost > 0 {
		data, tags = append(data, 4, 0, 0, lost), append(tags, nil)
	}
	return data, tags, state < 0
}
