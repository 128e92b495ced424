// Strings are ordered by their first unequal byte, taken as unsigned, and then by length.
package main

import (
	"bytes"
	"strings"
)

func model(a, b string) int {
	for i := 0; i < len(a) || i < len(b); i++ {
		switch {
		case i == len(a) || i < len(b) && a[i] < b[i]:
			return -1
		case i == len(b) || a[i] > b[i]:
			return 1
		}
	}
	return 0
}

func main() {
	var texts []string
	for _, length := range []int{0, 1, 2, 14, 15, 16, 17, 70} {
		start := strings.Repeat("m", length)
		for _, end := range []string{"", "\x00", "l", "n", "\x7f", "\x80", "\xff", "\x00\xff"} {
			texts = append(texts, start+end)
		}
	}
	counts, wrong := [3]int{}, 0
	for _, a := range texts {
		for _, b := range texts {
			order := model(a, b)
			counts[order+1]++
			if strings.Compare(a, b) != order || bytes.Compare([]byte(a), []byte(b)) != order || a < b != (order < 0) {
				wrong++
			}
		}
	}
	println(counts[0], counts[1], counts[2], wrong)
}
