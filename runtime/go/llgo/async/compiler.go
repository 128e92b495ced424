package async

// What the compiler builds coroutines from. In a coroutine it inlines each function of this package
// that leads to one of the operations below, and then replaces the operation.

import (
	"iter"
	_ "unsafe" // for go:linkname
)

// The compiler refuses what it can see, so only an interface, a type parameter or reflection gets here.
const outsideCoroutine = "async: Await, Yield, Suspend and Return must be called directly by a coroutine"

// own returns the task of the coroutine that calls it.
//
//go:noinline
func own() *task { panic(outsideCoroutine) }

//go:noinline
func suspend() { panic(outsideCoroutine) }

// leave returns from the coroutine.
//
//go:noinline
func leave() { panic(outsideCoroutine) }

// pushCleanup defers a call in the coroutine. It must do no harm once its loop is over.
//
//go:noinline
func pushCleanup(func()) { panic(outsideCoroutine) }

// popCleanup forgets that call, unless others may have been deferred since.
//
//go:noinline
func popCleanup() { panic(outsideCoroutine) }

// resumeFrame runs the frame around t until it suspends or returns.
//
//go:linkname resumeFrame runtime.resumeCoroutine
func resumeFrame(t *task)

// start is what calling a coroutine does with its new promise.
func start[T any](p *Promise[T]) *Promise[T] {
	p.state = paused
	p.resume()
	return p
}

// pause is a method of a generic type so that each package that needs it has its body.
func (*Promise[T]) pause() {
	suspend()
	if own().isClosing {
		leave()
	}
}

// awaitEach takes the place of p.All() in a coroutine's range clause.
func awaitEach[T any](p *Promise[T]) func(func(T) bool) {
	return func(body func(T) bool) {
		pushCleanup(p.Close)
		for !p.Done() {
			switch {
			case p.state == yielded && !body(p.value):
				p.Close()
				popCleanup()
				return
			case p.isWaiting():
				own().waitFor(&p.task)
				p.pause()
			default:
				p.resume()
			}
		}
		popCleanup()
		p.raise()
	}
}

// pulled0, pulled1 and pulled2 wrap the sequence of a loop that suspends, so that the coroutine itself calls the body.
// The first has a type parameter for the same reason as pause.
func pulled0[V any](seq func(func() bool)) func(func() bool) {
	return func(body func() bool) {
		next, stop := iter.Pull(func(yield func(V) bool) {
			seq(func() bool { return yield(*new(V)) })
		})
		pushCleanup(stop)
		for {
			if _, ok := next(); !ok || !body() {
				break
			}
		}
		popCleanup()
		stop()
	}
}

func pulled1[V any](seq func(func(V) bool)) func(func(V) bool) {
	return func(body func(V) bool) {
		next, stop := iter.Pull(seq)
		pushCleanup(stop)
		for {
			if value, ok := next(); !ok || !body(value) {
				break
			}
		}
		popCleanup()
		stop()
	}
}

func pulled2[K, V any](seq func(func(K, V) bool)) func(func(K, V) bool) {
	return func(body func(K, V) bool) {
		next, stop := iter.Pull2(seq)
		pushCleanup(stop)
		for {
			if key, value, ok := next(); !ok || !body(key, value) {
				break
			}
		}
		popCleanup()
		stop()
	}
}
