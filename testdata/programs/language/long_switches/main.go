// Switches that are long enough for a jump table choose the first case that matches.
package main

import "fmt"

type node interface{ kind() int }

type (
	a struct{ n int }
	b struct{ n int }
	c struct{ n int }
	d struct{ n int }
	e struct{ n int }
	f struct{ n int }
	g struct{ n int }
	h struct{ n int }
	i struct{ n int }
	j struct{ n [20]int }
)

func (a) kind() int { return 1 }
func (b) kind() int { return 2 }
func (c) kind() int { return 3 }
func (d) kind() int { return 4 }
func (e) kind() int { return 5 }
func (f) kind() int { return 6 }
func (g) kind() int { return 7 }
func (h) kind() int { return 8 }
func (i) kind() int { return 9 }
func (j) kind() int { return 10 }

//go:noinline
func byItab(x node) (n int) {
	n = -1
	switch x := x.(type) {
	case a:
		n = x.n
	case *a:
		n = x.n + 100
	case b, c:
		n = x.kind() + 200
	case d:
	case e:
		return x.n + 300
	case f:
		n = x.n + 400
	case *g:
		n = x.n + 500
	case j:
		n = x.n[19]
	case h:
		n = x.n + 600
	}
	return n
}

// T repeats one of the other cases.
//
//go:noinline
func byDescriptor[T any](x any) string {
	switch x.(type) {
	case int8:
		return "int8"
	case int16:
		return "int16"
	case T:
		return "T"
	case int32:
		return "int32"
	case int64:
		return "int64"
	case string:
		return "string"
	case []int:
		return "[]int"
	case a:
		return "a"
	case map[int]int:
		return "map"
	case node:
		return "node"
	case b:
		return "never"
	case nil:
		return "nil"
	}
	return "other"
}

// Later arms see what the earlier assertions gave.
//
//go:noinline
func ladder(x any) any {
	if _, ok := x.(a); ok {
		return 1
	} else if _, ok := x.(b); ok {
		return 2
	} else if early, isC := x.(c); isC {
		return 3
	} else if _, ok := x.(d); ok {
		return 4
	} else if _, ok := x.(e); ok {
		return 5
	} else if _, ok := x.(f); ok {
		return early
	} else if _, ok := x.(g); ok {
		return 7
	} else if _, ok := x.(h); ok {
		return 8
	} else if last, ok := x.(i); ok {
		return isC
	} else {
		return last
	}
}

//go:noinline
func keyword(word string) (n int) {
	switch word {
	case "if", "go":
		n = 1
	case "":
		n = 2
	case "for":
		n = 3
		fallthrough
	case "var":
		n += 4
	default:
		n = -1
	case "func", "type", "range":
		n = 5
	case "fallthrough":
	case "map":
		n = 6
	}
	return n
}

func main() {
	nodes := []node{a{1}, &a{2}, b{3}, &b{3}, c{4}, d{5}, e{6}, f{7}, g{8}, &g{9}, h{10}, i{11}, j{[20]int{19: 12}}, nil}
	for _, x := range nodes {
		fmt.Println(byItab(x), byDescriptor[a](x), ladder(x))
	}
	for _, x := range []any{int8(0), int16(0), int32(0), int64(0), "", []int{}, map[int]int{}, 0.5} {
		fmt.Println(byDescriptor[int64](x), byDescriptor[int8](x))
	}
	for _, word := range []string{"if", "go", "of", "", "for", "var", "map", "fun", "func", "type", "range", "fallthrough", "x"} {
		fmt.Print(keyword(word), ";")
	}
	fmt.Println()
}
