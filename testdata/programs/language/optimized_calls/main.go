// Guarded method calls, copies for known funcs and peeled loops behave as the plain code does.
package main

import (
	"fmt"
	"math"
	"math/bits"
	"runtime"
	"slices"
)

type shape interface{ size() (int, string) }

type (
	dot    struct{}
	line   struct{ length int }
	square struct{ side shape }
)

func (dot) size() (int, string)     { return 0, "dot" }
func (l *line) size() (int, string) { return l.length, "line" }
func (s square) size() (int, string) {
	side, _ := s.side.size()
	return side * side, "square"
}

func attempt(body func()) {
	defer func() {
		if r := recover(); r != nil {
			pcs := make([]uintptr, 8)
			frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
			frame, more := frames.Next()
			for more && frame.Function[:5] != "main." {
				frame, more = frames.Next()
			}
			fmt.Println(r, "at line", frame.Line)
		}
	}()
	body()
}

type grid struct{ rows [][]int }

//go:noinline
func (g *grid) addRow(to, from, count int) (last, turns int) {
	for j := 0; j < count; j++ {
		last = g.rows[from][j]
		if last < 0 {
			break
		}
		g.rows[to][j] += last
		turns++
	}
	return last, turns
}

func repeat(count int, step func(int)) {
	if count > 0 {
		repeat(count-1, step)
		step(count)
	}
}

type holder struct{ counts map[string]int }

func (h *holder) forget(keys map[string]int) {
	for key := range keys {
		delete(h.counts, key)
	}
}

func (h *holder) reset() {
	for key := range h.counts {
		delete(h.counts, key)
	}
}

var half, bitsSet = -2.5, uint64(0xf0f0_0000_0000_0101)

func main() {
	for _, s := range []shape{dot{}, &dot{}, &line{3}, square{&line{4}}, (*line)(nil), nil} {
		attempt(func() { fmt.Println(s.size()) })
	}

	g := grid{[][]int{{1, 2, 3}, {10, 20, -1, 40}, {5, 6, 7, 8, 9}}}
	for _, call := range [][3]int{{0, 1, 0}, {0, 1, 1}, {0, 1, 4}, {0, 2, 5}, {7, 0, 0}, {7, 0, 1}, {2, 2, 5}} {
		attempt(func() { fmt.Println(g.addRow(call[0], call[1], call[2])) })
	}
	fmt.Println(g.rows)

	numbers, comparisons := make([]int, 200), 0
	for modulus := 7; modulus < 10; modulus++ {
		for i := range numbers {
			numbers[i] = i * 7919 % 1009
		}
		slices.SortStableFunc(numbers, func(a, b int) int { comparisons++; return a%modulus - b%modulus })
		fmt.Println(numbers[:4], comparisons)
	}
	repeat(3, func(turn int) { comparisons = comparisons%100*10 + turn })
	fmt.Println(comparisons)

	h := holder{map[string]int{"a": 1, "b": 2, "c": 3}}
	h.forget(map[string]int{"a": 0})
	fmt.Println(h.counts)
	h.reset()
	floats := map[float64]int{1: 1, math.NaN(): 2}
	for key := range floats {
		delete(floats, key)
	}
	fmt.Println(h.counts, floats)

	fmt.Println(math.Floor(half), math.Ceil(half), math.Trunc(half), math.RoundToEven(half), math.Ceil(half/10))
	fmt.Println(math.FMA(half/25, 10, 1), bits.OnesCount64(bitsSet), bits.OnesCount8(uint8(bitsSet-2)))
}
