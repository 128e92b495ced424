// Memory that faults when touched shows what a program has done so far, and what it need not read.
package main

import (
	"runtime/debug"
	"syscall"
	"unsafe"
)

func fill(memory []byte) (written int) {
	defer func() { recover() }()
	for i := range memory {
		memory[i] = 1
		written++
	}
	return written
}

type entry struct {
	name, kind string
	id         int
}

//go:noinline
func same(a, b entry) bool { return a == b }

func main() {
	page := syscall.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 2*page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil || syscall.Mprotect(memory[page:], syscall.PROT_NONE) != nil {
		panic("cannot map memory")
	}
	debug.SetPanicOnFault(true)
	println(fill(memory[page-4093:]))

	// Numbers and lengths are compared before the bytes of strings.
	first, second := unsafe.String(&memory[page], 4), unsafe.String(&memory[page+8], 4)
	println(same(entry{first, "", 1}, entry{second, "", 2}))
	println(any(entry{first, "a", 1}) == any(entry{second, "ab", 1}))
}
