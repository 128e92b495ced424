// Functions that are copied for the dynamic type of an argument behave like the originals.
package main

import (
	"bytes"
	"container/heap"
	"fmt"
	"io"
	"runtime"
	"sort"
	"strings"
)

type byLength []string

func (s byLength) Len() int           { return len(s) }
func (s byLength) Less(i, j int) bool { return len(s[i]) < len(s[j]) }
func (s byLength) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }

type numbers struct{ sort.IntSlice }

func (n *numbers) Push(x any) { n.IntSlice = append(n.IntSlice, x.(int)) }
func (n *numbers) Pop() any {
	last := n.IntSlice[n.Len()-1]
	n.IntSlice = n.IntSlice[:n.Len()-1]
	return last
}

type overlong struct{ byLength }

func (o overlong) Len() int { return len(o.byLength) + 1 }

type stepper interface{ step() int }

// A counter's step works on a copy, and a pointer's does not.
type counter struct{ n int }
type shared struct{ n int }

func (c counter) step() int { c.n++; return c.n }
func (s *shared) step() int { s.n++; return s.n }

func walk(s stepper, depth int) int {
	if depth == 0 {
		if c, ok := s.(counter); ok {
			return 1000 * c.n
		}
		return 0
	}
	sum := 0
	for range depth {
		sum += s.step() + walk(s, depth-1) + walk(s, 0)
	}
	return sum
}

func reportPanic() {
	fmt.Print(recover())
	pcs := make([]uintptr, 32)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, "runtime.") {
			fmt.Print(" < ", frame.Function)
		}
	}
	fmt.Println()
}

func sortPastTheEnd() {
	defer reportPanic()
	sort.Sort(overlong{byLength{"a", "bb"}})
}

func main() {
	words := strings.FieldsFunc("a stable sort keeps words of the same length in the order that they came in, however many there are of them", func(r rune) bool { return r == ' ' })
	sort.Stable(byLength(words))
	fmt.Println(words, sort.IsSorted(byLength(words)))

	var queue numbers
	for i := range 20 {
		heap.Push(&queue, i*7%20)
	}
	heap.Remove(&queue, 0)
	for queue.Len() > 0 {
		fmt.Print(heap.Pop(&queue), ";")
	}

	var buffer [8]byte
	n, err := io.ReadFull(bytes.NewReader([]byte("short")), buffer[:])
	fmt.Println(n, err, buffer)
	fmt.Println(walk(counter{1}, 3), walk(&shared{1}, 3), walk(&counter{2}, 2))
	sortPastTheEnd()
}
