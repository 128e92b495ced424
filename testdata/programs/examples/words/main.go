// Words counts the words of a text, one goroutine to a line.
package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

const text = `the compiler reads the package
the linker joins the objects
the program runs and the program ends`

func main() {
	words := make(chan string)
	var readers sync.WaitGroup
	for line := range strings.Lines(text) {
		readers.Go(func() {
			for word := range strings.FieldsSeq(line) {
				words <- word
			}
		})
	}
	go func() {
		readers.Wait()
		close(words)
	}()

	counts := map[string]int{}
	for word := range words {
		counts[word]++
	}
	ranked := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	for _, word := range ranked[:3] {
		fmt.Printf("%-8s %d\n", word, counts[word])
	}
}
