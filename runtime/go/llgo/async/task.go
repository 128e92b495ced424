package async

// A coroutine sets its state as it suspends; whoever resumed it does the rest. So a coroutine that
// only its caller can see needs none of the methods marked noinline, and the compiler drops their calls.
//
// Other goroutines read state and add waiters. The side that ends a task stores the state and then
// takes the waiters, and the side that waits adds itself and then loads the state, so one sees the other.

import (
	"errors"
	"sync/atomic"
	"unsafe"
)

// The states of a task. Their order matters.
const (
	// The first three have no coroutine.
	pending uint32 = iota
	sleeping
	resolving
	awaiting
	running
	done
	paused
	yielded
)

// A task is the part of a promise that does not depend on its type.
type task struct {
	state     uint32
	isClosing bool
	// isClaimed says that something has asked for the outcome, so that Run need not report a panic.
	isClaimed bool
	// home is the task's own address, by which a copy is known.
	home    uintptr
	waiters atomic.Pointer[waiter]
	// waiting is the one waiter that may resume the task.
	waiting *waiter
	// failure points at the value of the panic that ended the task.
	failure *any
}

// A waiter is on the list of the task that it waits for, and later in its loop's queue.
type waiter struct {
	// task is nil where the loop itself waits.
	task    *task
	loop    *loop
	next    *waiter
	isWoken atomic.Bool
}

var errGoexit = errors.New("async: the coroutine called runtime.Goexit")

// panicValue is that of the goroutine's innermost panic, and nil for a Goexit.
//
//go:linkname panicValue
func panicValue() any

func (t *task) address() uintptr { return uintptr(unsafe.Pointer(t)) }

func (t *task) isWaiting() bool { return t.state <= awaiting }

func (t *task) resume() {
	if t.state < paused {
		t.resumeUnlessIdle()
		return
	}
	t.state = running
	t.enter()
	// This is left to do only where the compiler has reduced enter to resumeFrame.
	if t.state == running {
		t.state = done
	}
}

// enter runs a coroutine whose state is running.
//
//go:noinline
func (t *task) enter() {
	if t.home != t.address() {
		if t.home != 0 {
			panic("async: a copy of a Promise was resumed")
		}
		t.home = t.address()
	}
	defer t.settle()
	resumeFrame(t)
	if t.state == running {
		atomic.StoreUint32(&t.state, done)
	}
}

func (t *task) settle() {
	if t.state == running || t.waiters.Load() != nil {
		t.announce()
	}
}

// announce ends a coroutine that is unwinding, and wakes the waiters of one that has got anywhere.
//
//go:noinline
func (t *task) announce() {
	switch t.state {
	case awaiting:
	case running:
		failure := panicValue()
		if failure == nil {
			failure = errGoexit
		}
		t.failure = &failure
		t.finish()
	default:
		t.wakeWaiters()
	}
}

// resumeUnlessIdle deals with a task that has neither yielded nor paused.
//
//go:noinline
func (t *task) resumeUnlessIdle() {
	switch {
	case t.state == running:
		panic("async: the coroutine is already running")
	case t.state == awaiting:
		if t.isClosing || t.waiting.isWoken.Load() && t.waiting.loop == existingLoop() {
			t.stopWaiting()
		}
	case t.isClosing && t.reserve():
		t.finish()
	}
}

func (t *task) stopWaiting() {
	t.state, t.waiting = running, nil
	t.enter()
}

// reserve gives one caller the right to finish a task that has no coroutine.
func (t *task) reserve() bool {
	state := atomic.LoadUint32(&t.state)
	return state < resolving && atomic.CompareAndSwapUint32(&t.state, state, resolving)
}

func (t *task) finish() {
	atomic.StoreUint32(&t.state, done)
	t.wakeWaiters()
}

func (t *task) wakeWaiters() {
	for w := takeAll(&t.waiters); w != nil; {
		next := w.next
		w.loop.wake(w)
		w = next
	}
}

func (t *task) raise() {
	if t.failure != nil {
		t.isClaimed = true
		panic(*t.failure)
	}
}

// waitFor prepares the running coroutine t to suspend until other has got anywhere.
func (t *task) waitFor(other *task) {
	l := currentLoop()
	l.watchTimer(other)
	t.state, t.waiting = awaiting, &waiter{task: t, loop: l}
	other.listen(t.waiting)
}

func (t *task) listen(w *waiter) {
	t.isClaimed = true
	push(&t.waiters, w)
	if atomic.LoadUint32(&t.state) == done {
		t.wakeWaiters()
	}
}

// block runs tasks until t has got anywhere.
//
//go:noinline
func (t *task) block() { currentLoop().runUntilWoken(t) }

func push(list *atomic.Pointer[waiter], w *waiter) {
	for {
		w.next = list.Load()
		if list.CompareAndSwap(w.next, w) {
			return
		}
	}
}

// takeAll empties a list, and returns its waiters in the order in which they came.
func takeAll(list *atomic.Pointer[waiter]) (first *waiter) {
	if list.Load() == nil {
		return nil
	}
	for w := list.Swap(nil); w != nil; {
		w.next, first, w = first, w, w.next
	}
	return first
}
