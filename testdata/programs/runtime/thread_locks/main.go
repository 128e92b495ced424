// A locked goroutine has its thread to itself, and blocked threads hold up nobody.
package main

import (
	"fmt"
	"iter"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

func init() {
	runtime.LockOSThread()
}

func main() {
	runtime.GOMAXPROCS(1)
	time.Sleep(time.Millisecond)
	fmt.Println("main thread", syscall.Gettid() == os.Getpid())

	next, stop := iter.Pull(func(yield func(int) bool) {
		time.Sleep(time.Millisecond)
		yield(syscall.Gettid())
	})
	thread, _ := next()
	stop()
	fmt.Println("coroutine shares it", thread == os.Getpid(), syscall.Gettid() == os.Getpid())

	threads := make(chan int)
	go func() {
		runtime.LockOSThread()
		threads <- syscall.Gettid()
	}()
	thread = <-threads
	for syscall.Tgkill(os.Getpid(), thread, 0) == nil {
		time.Sleep(time.Millisecond)
	}
	fmt.Println("a thread ends with its goroutine", thread != os.Getpid())

	var pipe [2]int
	syscall.Pipe(pipe[:])
	var readers sync.WaitGroup
	for range 50 {
		readers.Go(func() { syscall.Read(pipe[0], make([]byte, 1)) })
	}
	time.Sleep(20 * time.Millisecond)
	runtime.GC()

	const setKeepCaps, getKeepCaps = 8, 7
	_, _, errno := syscall.AllThreadsSyscall(syscall.SYS_PRCTL, setKeepCaps, 1, 0)
	go func() {
		kept, _, _ := syscall.RawSyscall(syscall.SYS_PRCTL, getKeepCaps, 0, 0)
		threads <- int(kept)
	}()
	fmt.Println("a call on all threads", int(errno), <-threads)

	syscall.Write(pipe[1], make([]byte, 50))
	readers.Wait()
	fmt.Println("blocked readers finished")
}
