package runtime

// Calls of libSystem that the library expects the runtime to make for it.

import (
	"internal/goarch"
	"unsafe"
)

func describeProcessor() {}

func callSystem(function uintptr, arguments []uintptr, mayBlock bool) (r1, r2, errno uintptr) {
	call := wordCall{function: function}
	copy(call.arguments[:], arguments)
	// On arm64, variadic arguments go on the stack, as the ninth does. Open, fcntl and ioctl have one after
	// two others. Openat has one after three, and may be called with six.
	if count := len(arguments); goarch.IsArm64 == 1 && count >= 3 && count <= 6 {
		call.arguments[8] = arguments[min(count, 4)-1]
	}
	callWithWords(&call, mayBlock)
	return call.results[0], call.results[1], call.errno
}

//go:linkname blockingSystemCall syscall.syscalln
func blockingSystemCall(function uintptr, arguments ...uintptr) (r1, r2, errno uintptr) {
	return callSystem(function, arguments, true)
}

//go:linkname quickSystemCall syscall.rawsyscalln
func quickSystemCall(function uintptr, arguments ...uintptr) (r1, r2, errno uintptr) {
	return callSystem(function, arguments, false)
}

//go:linkname callFramework crypto/x509/internal/macos.syscall
func callFramework(function, a1, a2, a3, a4, a5 uintptr, float float64) uintptr {
	call := wordCall{function: function, arguments: [9]uintptr{a1, a2, a3, a4, a5}, float: float}
	callWithWords(&call, true)
	return call.results[0]
}

//go:linkname write
func write(descriptor uintptr, data unsafe.Pointer, length int32) int32 {
	written, _, errno := quickSystemCall(findInC("write"), descriptor, uintptr(data), uintptr(length))
	KeepAlive(data)
	if int32(written) < 0 {
		return -int32(errno)
	}
	return int32(written)
}

//go:linkname fcntl
func fcntl(descriptor, command, argument int32) (result, errno int32) {
	value, _, failure := quickSystemCall(findInC("fcntl"), uintptr(descriptor), uintptr(command), uintptr(argument))
	if int32(value) != -1 {
		failure = 0
	}
	return int32(value), int32(failure)
}

//go:linkname sysctlBytes internal/cpu.sysctlbynameBytes
func sysctlBytes(name, value []byte) (status int32) {
	size := len(value)
	result, _, _ := quickSystemCall(findInC("sysctlbyname"),
		uintptr(unsafe.Pointer(&name[0])), uintptr(unsafe.Pointer(&value[0])), uintptr(unsafe.Pointer(&size)), 0, 0)
	KeepAlive(name)
	KeepAlive(value)
	KeepAlive(&size)
	return int32(result)
}

//go:linkname sysctlInt32 internal/cpu.sysctlbynameInt32
func sysctlInt32(name []byte) (status, value int32) {
	status = sysctlBytes(name, (*[4]byte)(unsafe.Pointer(&value))[:])
	return status, value
}

//go:linkname resolverString internal/syscall/unix.gostring
func resolverString(text *byte) string { return gostring(text) }

//go:noescape
func copyExecutablePath(to *byte, room int) (fits bool)

// executablePath is empty if the path is longer than any that can be opened.
//
//go:linkname executablePath os.startingPath
func executablePath() string {
	var path [1024]byte
	if !copyExecutablePath(&path[0], len(path)) {
		return ""
	}
	return gostring(&path[0])
}

// A profile finds no regions, and so names no files. Its functions have names all the same.
//
//go:linkname describeRegion runtime/pprof.mach_vm_region
func describeRegion(address, size *uint64, info unsafe.Pointer) int32 {
	const invalidAddress = 1
	return invalidAddress
}

//go:linkname regionFileName runtime/pprof.proc_regionfilename
func regionFileName(process int, address uint64, buffer *byte, room int64) int32 { return 0 }
