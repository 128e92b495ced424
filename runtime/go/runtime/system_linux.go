package runtime

// System calls that the library expects the runtime to make for it.

import (
	"internal/runtime/syscall/linux"
	"unsafe"
)

//go:linkname write
func write(descriptor uintptr, data unsafe.Pointer, length int32) int32 {
	written, _, errno := linux.Syscall6(systemCallWrite, descriptor, uintptr(data), uintptr(length), 0, 0, 0)
	KeepAlive(data)
	if errno != 0 {
		return -int32(errno)
	}
	return int32(written)
}

//go:linkname fcntl
func fcntl(descriptor, command, argument int32) (result, errno int32) {
	value, _, failure := linux.Syscall6(linux.SYS_FCNTL, uintptr(descriptor), uintptr(command), uintptr(argument), 0, 0, 0)
	return int32(value), int32(failure)
}

// vgetrandom declines, so that the library makes the ordinary system call.
//
//go:linkname vgetrandom
func vgetrandom([]byte, uint32) (count int, isSupported bool) { return 0, false }
