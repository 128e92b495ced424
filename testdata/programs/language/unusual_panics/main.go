// Panics that go/ssa's shortcuts would lose or reword.
package main

func try(name string, f func()) {
	defer func() {
		if err, ok := recover().(error); ok {
			println(name+":", err.Error())
		} else {
			println(name+":", "no panic")
		}
	}()
	f()
}

var missing *[3]int

func find() *[3]int { return missing }

type maker[T any] interface{ Make() T }

func unwrap[T any](m maker[T]) T { return m.(T) }
func widen[T any](m maker[T]) T  { return any(m).(T) }

func main() {
	try("negative length", func() {
		length := -2
		println(len(make([]byte, length, 8)))
	})
	try("range over a variable", func() {
		for range *missing {
		}
	})
	try("range over a result", func() {
		for range *find() {
		}
	})
	try("range over a pointer", func() {
		for range find() {
		}
	})
	try("impossible assertion", func() { unwrap[int](nil) })
	try("widened assertion", func() { widen[int](nil) })
}
