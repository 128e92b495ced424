// Only what outlives the function, or the turn of its loop, is on the heap.
package p

//go:noinline
func read(p *int) int { return *p }

func Stays() int { return read(new(int)) }

func Returned() *int { return new(int) }

func Carried(n int) int {
	var last *int
	for i := 0; i < n; i++ {
		next := new(int)
		if last != nil {
			*next = *last + 1
		}
		last = next
	}
	return read(last)
}
