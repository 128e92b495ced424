// Initializers become data, up to the first thing that has to run.
package p

//go:noinline
func compute() int { return 7 }

var (
	Table   = []int16{1, 2, 5: 3}
	Names   = [...]string{"a", "bc"}
	Pointer = &Names[1]
	Late    = [2]int{1, compute()}
)
