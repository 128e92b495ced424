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

type inner struct{ cells [2]int }

type outer struct {
	inner
	rows []inner
}

func main() {
	done := make([]int, 4)
	var nowhere *outer
	try("array in a target", func() { done[0], missing[1] = 1, 2 })
	try("field in a target", func() { done[1], nowhere.cells[0] = 1, 2 })
	try("element in a target", func() { done[2], new(outer).rows[3].cells[0] = 1, 2 })
	try("operand of a target", func() { done[3], nowhere.rows[0].cells[0] = 1, 2 })
	println(done[0], done[1], done[2], done[3])
	try("method value", func() {
		var m maker[int]
		_ = m.Make
	})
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
