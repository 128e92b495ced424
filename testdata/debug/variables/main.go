// The tests of the debuggers stop at the lines that end in a label.
package main

import "os"

type Point struct{ X, Y int }

type Shape struct {
	Name    string
	Corners []Point
	Next    *Shape
}

type (
	loop  *loop
	lists []lists
)

var (
	counter  = 41
	greeting = "hello"
	knot     loop
	nested   lists
	used     []any
)

//go:noinline
func use(values ...any) { used = values }

//go:noinline
func area(origin Point, name string, sides []int, scale float64) int {
	total := 0 // entry
	for i, side := range sides {
		total += side * (i + origin.X)
		use(i, side) // loop
	}
	shape := Shape{Name: name + "!", Corners: []Point{origin, {3, 4}}}
	ok := total > 10
	use(&shape, ok) // locals
	use(origin, name, sides, scale, ok)
	return total
}

//go:noinline
func scopes(x int, thing any) {
	if x > 0 {
		x := "inner" + greeting
		use(x) // shadowed
		use(x)
	}
	calls := 0
	count := func() {
		calls++
		use(x, calls) // closure
		use(x)
	}
	use(count)
	count()
	switch v := thing.(type) {
	case Point:
		use(v) // clause
		use(v)
	case string:
		use(v)
	}
	x = 7
	use(x) // reassigned
}

//go:noinline
func largest[T int | string](items []T) T {
	best := items[0]
	for _, item := range items {
		best = max(best, item)
	}
	use(best) // generic
	return best
}

//go:noinline
func descend(depth int) int {
	var room [512]int
	if depth == 0 {
		use(depth) // deep
		return 0
	}
	room[depth%len(room)] = depth
	return descend(depth-1) + room[counter%len(room)]
}

func main() {
	one := len(os.Args)
	total := area(Point{one, 2 * one}, "tri"[one-1:], []int{3 * one, 4, 5}, 1.5*float64(one)) // call
	scopes(5*one, Point{8, 9})
	largest([]string{"a", "c", "b"})
	// A goroutine starts on a small stack, so these calls take several segments.
	done := make(chan int)
	go func() { done <- descend(100) }()
	<-done
	use(&knot, &nested, &greeting, &counter, &used)
	println(total)
}
