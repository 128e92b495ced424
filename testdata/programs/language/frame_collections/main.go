// Maps and appended slices that may live in a frame keep their contents, and those that outlive it are not there.
package main

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
)

//go:noinline
func overwriteStack(depth int) int {
	var junk [64]int
	for i := range junk {
		junk[i] = -depth
	}
	if depth == 0 {
		runtime.GC()
		return 0
	}
	return overwriteStack(depth-1) + junk[depth]
}

//go:noinline
func sumOfMap(entries, hint int) (sum int) {
	m := make(map[int]*int, hint)
	for i := range entries {
		m[i] = new(i)
	}
	overwriteStack(4)
	delete(m, 1)
	for _, value := range m {
		sum += *value
	}
	return sum + len(m)
}

//go:noinline
func mapOfEachTurn() (lengths [3]int) {
	var previous map[string]int
	for turn := range lengths {
		fresh, kept := map[string]int{}, map[string]int{}
		fresh[fmt.Sprint(turn)]++
		lengths[turn] = 10*len(fresh) + previous["turn"]
		kept["turn"] = turn + 1
		previous = kept
	}
	return lengths
}

//go:noinline
func clonedMap() map[int]int { return maps.Clone(map[int]int{1: 2, 3: 4}) }

// Each turn starts a slice while that of the turn before is in use.
//
//go:noinline
func sliceOfEachTurn() (sum int) {
	var previous []int
	for turn := range 4 {
		var fresh []int
		for i := range turn + 2 {
			fresh = append(fresh, 10*turn+i)
		}
		for _, n := range previous {
			sum += n
		}
		previous = fresh
	}
	return sum
}

//go:noinline
func spareRoomIsZero(x int) bool {
	s := []int{}
	s = append(s, x)
	return !slices.ContainsFunc(s[1:cap(s)], func(n int) bool { return n != 0 })
}

type queue struct{ items, spare []int }

//go:noinline
func (q *queue) pop() { q.spare, q.items = q.items[:1], q.items[1:] }

//go:noinline
func (q *queue) takeFrom(other *queue) { q.items = other.items[1:] }

//go:noinline
func (q *queue) start(x int) {
	var items []int
	q.items = append(items, x)
}

//go:noinline
func poppedQueue() []int {
	q := queue{items: []int{1, 2, 3}}
	q.pop()
	return q.spare
}

//go:noinline
func takenQueue(to *queue) { to.takeFrom(&queue{items: []int{4, 5, 6}}) }

func main() {
	fmt.Println(sumOfMap(0, 0), sumOfMap(8, 0), sumOfMap(9, 8), sumOfMap(100, 9), sumOfMap(3, -1))
	fmt.Println(mapOfEachTurn(), sliceOfEachTurn())
	overwriteStack(4)
	fmt.Println(spareRoomIsZero(7))

	var taken, started queue
	cloned, popped := clonedMap(), poppedQueue()
	takenQueue(&taken)
	started.start(7)
	overwriteStack(8)
	fmt.Println(cloned, popped, taken.items, started.items)
}
