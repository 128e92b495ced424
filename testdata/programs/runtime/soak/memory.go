package main

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"unique"
	"weak"
)

// A node has each kind of reference, all of which can be checked against its id.
type node struct {
	id      int
	name    string
	payload []int
	boxed   any
	inner   *int
	get     func() int
	edges   []*node
	byName  map[string]*node
}

func newNode(r *rand.Rand) *node {
	id := r.IntN(1 << 30)
	n := &node{id: id, name: strconv.Itoa(id), boxed: [2]int{id, id}, get: func() int { return id }}
	n.payload = make([]int, 1+r.IntN(1<<r.IntN(14)))
	for i, value := range n.payload {
		check(value == 0, "new memory holds %#x", value)
		n.payload[i] = id
	}
	n.inner = &(&[9]int{8: id})[8]
	return n
}

func (n *node) verify(depth int) {
	ok := n.name == strconv.Itoa(n.id) && n.boxed == [2]int{n.id, n.id} && *n.inner == n.id && n.get() == n.id
	check(ok && n.payload[0] == n.id && n.payload[len(n.payload)-1] == n.id, "node %d is damaged", n.id)
	if depth > 0 {
		for _, other := range n.edges {
			other.verify(depth - 1)
		}
		for name, other := range n.byName {
			check(other.name == name, "node %s is filed under %s", other.name, name)
		}
	}
}

// graphs rewires a graph at random, so that objects of every size die at every age.
func graphs(r *rand.Rand) {
	roots := make([]*node, 1+r.IntN(300))
	for i := range roots {
		roots[i] = newNode(r)
	}
	for range r.IntN(3000) {
		from, to := roots[r.IntN(len(roots))], roots[r.IntN(len(roots))]
		switch r.IntN(4) {
		case 0:
			roots[r.IntN(len(roots))] = newNode(r)
		case 1:
			from.edges = append(from.edges[:min(len(from.edges), 20)], to)
		case 2:
			if from.byName == nil {
				from.byName = map[string]*node{}
			}
			from.byName[to.name] = to
		case 3:
			from.verify(1)
		}
	}
}

type link struct {
	next  *link
	value int
}

// tightAllocation allocates in loops with no other calls, which only signals interrupt.
func tightAllocation(r *rand.Rand) {
	together(r, 1+r.IntN(4), func(index int, r *rand.Rand) {
		var head *link
		length, work, sum := r.IntN(20_000), r.IntN(300), 0.0
		for i := range length {
			head = &link{head, i<<8 | index}
			for j := range work {
				sum += float64(j)
			}
		}
		check(sum == float64(length*(work*(work-1)/2)), "a sum came to %v", sum)
		for ; head != nil; head = head.next {
			length--
			check(head.value == length<<8|index, "link %d holds %#x", length, head.value)
		}
		check(length == 0, "%d links are lost", length)
	})
}

// descend has more arguments than there are registers, and the only pointer to an object in each frame.
func descend(depth int, bottom func(), a, b, c, d, e, f int, scale float64) float64 {
	if depth == 0 {
		bottom()
		return float64(a+b+c+d+e+f) * scale
	}
	own := kept(&link{value: depth})
	result := descend(depth-1, bottom, b, c, d, e, f, a, scale)
	check(own.value == depth, "frame %d lost its object", depth)
	return result
}

var kept = func(l *link) *link { return l }

// deepStacks crosses the ends of stack segments by calls, returns and panics.
func deepStacks(r *rand.Rand) {
	together(r, 1+r.IntN(1<<r.IntN(9)), func(_ int, r *rand.Rand) {
		for range 3 {
			depth := r.IntN(1 << r.IntN(13))
			check(descend(depth, runtime.Gosched, 1, 2, 3, 4, 5, 6, 0.5) == 10.5, "arguments changed on the way down")
			func() {
				defer func() { check(recover() == depth, "the wrong panic") }()
				descend(depth, func() { panic(depth) }, 0, 0, 0, 0, 0, 0, 0)
			}()
		}
	})
}

// weakCache checks that weak pointers, cleanups and finalizers see only whole objects, and never a live one.
func weakCache(r *rand.Rand) {
	var live []*node
	var pointers []weak.Pointer[node]
	for range r.IntN(100) {
		n := newNode(r)
		pointers = append(pointers, weak.Make(n))
		if r.IntN(2) == 0 {
			runtime.SetFinalizer(n, func(n *node) { n.verify(0) })
			continue
		}
		live = append(live, n)
		defer runtime.KeepAlive(n)
		defer runtime.AddCleanup(n, func(id int) { check(false, "live node %d was cleaned up", id) }, n.id).Stop()
	}
	for _, n := range live {
		check(weak.Make(n).Value() == n && unique.Make(n.name) == unique.Make(strconv.Itoa(n.id)), "node %d is lost", n.id)
	}
	for _, pointer := range pointers {
		if n := pointer.Value(); n != nil {
			n.verify(0)
		}
	}
}
