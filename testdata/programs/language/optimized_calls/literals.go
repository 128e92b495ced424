package main

import "fmt"

type entry struct {
	name  string
	count int
	where *uint64
}

//go:noinline
func table(count int) []entry {
	rows := []entry{
		{"a", 1, nil}, {"b", count, nil}, {"c", 3, &bitsSet}, {"d", 4, nil}, {"e", 5, nil}, {"f", 6, nil},
		{"g", 7, nil}, {"h", 8, nil}, {"i", 9, nil}, {"j", 0, nil}, {"k", 1, nil}, {"l", 2, nil},
		{"m", 3, nil}, {"n", 4, nil}, {"o", 5, nil}, {"p", 6, nil}, {"q", 7, nil}, 19: {"t", 8, nil},
	}
	rows[0].count += count
	return rows
}

//go:noinline
func overwritten(index int) (before int, after [18]int) {
	digits := [18]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3, 4, 5, 6, 7, 8, index}
	digits[17] = 70
	digits[1] = 20
	before = digits[2] + digits[index]
	digits[2] = 30
	return before, digits
}

// Each run of a large literal gets its own copy, with the parts that vary and in the order written.
func init() {
	for count := range 2 {
		rows := table(count + 10)
		fmt.Println(rows[0], rows[1], rows[2].where == &bitsSet, rows[18], rows[19])
		fmt.Println(overwritten(count))
	}
}
