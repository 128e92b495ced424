// None of these allocates.
package main

import (
	"fmt"
	"hash/maphash"
	"testing"
)

type reader struct{ data []byte }

//go:noinline
func (r *reader) skip() { r.data = r.data[1:] }

func (r *reader) Len() int { return len(r.data) }

type skipper interface{ skip() }

func newReader(data []byte) *reader {
	r := &reader{data}
	if data[0] == ' ' {
		r.trimSlow()
	}
	return r
}

// Inlined, it would make newReader too large to inline in turn.
func (r *reader) trimSlow() {
	for r.data[0] == ' ' {
		r.skip()
	}
	if r.data[0] == '#' {
		r.skip()
		r.skip()
	}
}

var (
	sink  int
	boxed any
	three = 3
	word  = "word"
)

// In a loop, larger functions are inlined.
//
//go:noinline
func readOnce() { sink = newReader(make([]byte, 100)).Len() }

func report(name string, run func()) { fmt.Println(name, testing.AllocsPerRun(100, run)) }

func main() {
	report("small map", func() {
		m := map[int]int{}
		for i := range three {
			m[i]++
		}
		sink = len(m)
	})
	report("short append", func() {
		var s []int
		for i := range three {
			s = append(s, i)
		}
		sink = s[1]
	})
	report("reslicing a field", func() {
		r := reader{make([]byte, 100)}
		r.skip()
		sink = r.Len()
	})
	report("assertion to an interface", func() {
		var s skipper = &reader{make([]byte, 100)}
		sink = s.(interface{ Len() int }).Len()
	})
	report("constructor with a slow path", readOnce)
	constant := 2000
	report("captured constant", func() { boxed = constant })
	seed := maphash.MakeSeed()
	report("hashed string", func() { sink = int(maphash.Comparable(seed, "a"+word)) })
}
