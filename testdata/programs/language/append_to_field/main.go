// An append that is stored where its operand came from leaves the whole new slice there.
package main

import "fmt"

type point struct{ x, y int }

type box struct {
	points, others []point
	rows           [][]byte
	next           *box
}

//go:noinline
func (b *box) add(x int) { b.next.points = append(b.next.points, point{x, -x}) }

//go:noinline
func (b *box) addToOthers(from *box) { b.others = append(from.others, point{}) }

//go:noinline
func (b *box) addAcrossFields() { b.others = append(b.points, point{9, 9}) }

//go:noinline
func (b *box) addToRow(to, from int, text string) { b.rows[to] = append(b.rows[from], text...) }

//go:noinline
func (b *box) addAfterReplacing(alias *box) {
	old := b.points
	alias.points = make([]point, 0, cap(old))
	b.points = append(old, point{7, 7})
}

//go:noinline
func (b *box) addAfterRelinking(to *box) {
	old := b.next.points
	b.next = to
	b.next.points = append(old, point{8, 8})
}

func main() {
	inner := &box{}
	outer := &box{next: inner, rows: [][]byte{make([]byte, 1, 8), make([]byte, 2, 8)}}
	for x := range 5 {
		outer.add(x)
	}
	inner.addAcrossFields()
	outer.addToOthers(inner)
	fmt.Println(inner.points, inner.others, outer.others)

	outer.addToRow(0, 1, "a")
	outer.addToRow(1, 1, "longer than eight")
	inner.addAfterReplacing(inner)
	outer.addAfterRelinking(outer)
	fmt.Printf("%q %v %v\n", outer.rows, inner.points, outer.points)
}
