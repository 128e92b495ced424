package syscall

import "unsafe"

// findInC gives nil in a program without the C library.
func findInC(name string) unsafe.Pointer

// Only the C library knows all the threads of a program that has one, so it must change their credentials.
func init() {
	cgo_libc_setegid, cgo_libc_seteuid = findInC("setegid"), findInC("seteuid")
	cgo_libc_setgid, cgo_libc_setuid = findInC("setgid"), findInC("setuid")
	cgo_libc_setregid, cgo_libc_setreuid = findInC("setregid"), findInC("setreuid")
	cgo_libc_setresgid, cgo_libc_setresuid = findInC("setresgid"), findInC("setresuid")
	cgo_libc_setgroups = findInC("setgroups")
}
