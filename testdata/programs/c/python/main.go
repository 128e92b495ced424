// Go calls Python by llgo's directives.
package main

import (
	"fmt"
	"time"

	"cases/c/python/math"
	"cases/c/python/numpy"
	"cases/c/python/py"
)

func main() {
	fmt.Println(math.Sqrt(py.Float(2)).Float64(), math.Pi)
	// The goroutine must come back to the thread that holds Python's lock.
	time.Sleep(10 * time.Millisecond)
	fmt.Println(numpy.Add(py.List(1.0, 2.5), py.List(py.Float(10), 20)))
	fmt.Println(py.Tuple(true, int8(-1), uint64(1<<63), "é", float32(0.5), py.Str("s"), py.List()))

	sides := []*py.Object{py.Float(2), py.Float(3), py.Float(6)}
	fmt.Println(math.Hypot(sides[0], sides[1]).Float64() > 3.6, math.Hypot(sides...), math.Hypot())
	fmt.Println(math.Sqrt(py.Float(-1)) == nil)
	py.ClearError()
}
