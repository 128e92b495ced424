// Calls happen from left to right, each after its own operands, and before the statement's other reads.
package main

import "fmt"

var (
	n     int
	list  []int
	table = map[string]int{}
)

func bump() int { n++; return 0 }

func grow() int { list = append(list[:len(list):len(list)], 0); return 7 }

func same(v int) int { return v }

func pointee(p *int, _ int) int { return *p }

func noted[T any](name string, v T) T {
	fmt.Print(name, " ")
	return v
}

func main() {
	fmt.Println(n, same(n), bump(), same(n+bump()), n)
	fmt.Println(struct{ a, b int }{n, bump()}, pointee(new(n), bump()))

	list = []int{0}
	list[0] = grow()
	fmt.Println(len(list), list, grow())

	fmt.Println(table["k"], func() int { table["k"] = 1; return 0 }())

	fmt.Println(noted("string", "abc")[noted("index", 1)])
	fmt.Println(noted("array", [2]int{3, 4})[noted("index", 1)])

	earlier := n
	bump()
	fmt.Println(earlier, n)
}
