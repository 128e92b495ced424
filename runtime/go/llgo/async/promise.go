// Package async has generators and tasks that need no goroutine. Only llgo-rs compiles it.
//
// A function is a coroutine when its only result is a *[Promise] and its body calls [Promise.Await],
// or calls [Promise.Yield], [Promise.Suspend] or [Promise.Return] on that named result.
// Calling it runs the body up to its first suspension.
package async

import (
	"iter"
	"sync/atomic"
)

// Void is the value of a promise that has none.
type Void struct{}

// A Promise stands for a coroutine, or for a value that is still to come. It must not be copied.
type Promise[T any] struct {
	task
	value T
}

// Yield sets the coroutine's value and suspends it.
func (p *Promise[T]) Yield(value T) {
	own().state = yielded
	p.value = value
	p.pause()
}

// Suspend suspends the coroutine until it is resumed.
func (p *Promise[T]) Suspend() {
	own().state = paused
	p.pause()
}

// Return sets the coroutine's value and ends it.
func (p *Promise[T]) Return(value T) {
	p.value = value
	leave()
}

// Await suspends the calling coroutine until p is done, and then gives p's value or raises its panic.
func (p *Promise[T]) Await() T {
	for !p.Done() {
		own().waitFor(&p.task)
		p.pause()
	}
	p.raise()
	return p.value
}

// Value returns the latest value.
func (p *Promise[T]) Value() T { return p.value }

// Done reports whether the coroutine has ended, or the value has come. Any goroutine may ask.
func (p *Promise[T]) Done() bool { return atomic.LoadUint32(&p.state) == done }

// Resume runs the coroutine to its next suspension. Its panic reaches the caller.
// Resume does nothing if p is done or awaits what is not, and panics if p is running.
func (p *Promise[T]) Resume() { p.resume() }

// Next is another name for [Promise.Resume].
func (p *Promise[T]) Next() { p.resume() }

// Close ends p early, with the value that it has, and runs its deferred calls.
func (p *Promise[T]) Close() {
	p.isClosing = p.state != running
	p.resume()
}

// All returns the values that p yields, from the current one on. Leaving the loop closes p.
// While p awaits, a coroutine that ranges over this call suspends, and other code runs tasks as [Run] does.
func (p *Promise[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for !p.Done() {
			if p.state == yielded && !yield(p.value) {
				p.Close()
				return
			}
			if p.isWaiting() {
				p.block()
			} else {
				p.resume()
			}
		}
		p.raise()
	}
}
