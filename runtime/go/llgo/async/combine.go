package async

import "slices"

// New calls begin at once, and returns a promise for the first value that is passed to resolve.
// Any goroutine may call resolve.
func New[T any](begin func(resolve func(T))) *Promise[T] {
	p := new(Promise[T])
	begin(p.resolve)
	return p
}

func (p *Promise[T]) resolve(value T) {
	if p.reserve() {
		p.value = value
		p.finish()
	}
}

// All awaits each promise in turn, and gives their values in order or raises the first panic that it meets.
func All[T any](promises ...*Promise[T]) (co *Promise[[]T]) {
	promises = slices.Clone(promises)
	for _, p := range promises {
		p.isClaimed = true
	}
	values := make([]T, len(promises))
	for i, p := range promises {
		values[i] = p.Await()
	}
	co.Return(values)
	return
}

// Race gives the value or the panic of the promise that is done first. The others go on.
func Race[T any](promises ...*Promise[T]) *Promise[T] {
	if len(promises) == 0 {
		panic("async: Race needs a promise")
	}
	first := new(Promise[T])
	for _, p := range promises {
		relay(p, first)
	}
	return first
}

func relay[T any](from, to *Promise[T]) *Promise[Void] {
	defer func() {
		if failure := recover(); failure != nil && to.reserve() {
			to.failure = &failure
			currentLoop().noteFailure(&to.task)
			to.finish()
		}
	}()
	to.resolve(from.Await())
	return nil
}
