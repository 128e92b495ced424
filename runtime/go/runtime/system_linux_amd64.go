package runtime

import (
	"internal/runtime/syscall/linux"
	"unsafe"
)

const systemCallWrite = 1

func describeProcessor() {}

//go:linkname getTimeOfDay syscall.gettimeofday
func getTimeOfDay(result unsafe.Pointer) (errno uintptr) {
	const number = 96
	_, _, errno = linux.Syscall6(number, uintptr(result), 0, 0, 0, 0, 0)
	KeepAlive(result)
	return errno
}
