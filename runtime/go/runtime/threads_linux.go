package runtime

import _ "unsafe" // for go:linkname

//go:noescape
func callOnAllThreads(request *[7]uintptr) int

//go:linkname doAllThreadsSyscall syscall.runtime_doAllThreadsSyscall
//go:uintptrescapes
func doAllThreadsSyscall(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, errno uintptr) {
	result := callOnAllThreads(&[7]uintptr{trap, a1, a2, a3, a4, a5, a6})
	if result < 0 {
		return ^uintptr(0), 0, uintptr(-result)
	}
	return uintptr(result), 0, 0
}
