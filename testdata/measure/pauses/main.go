// Pauses keeps the given number of megabytes alive in small linked objects, allocates
// through several collections, and prints the longest time for which one stopped the program.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"
)

// A node takes 64 bytes.
type node struct {
	left, right *node
	data        [6]int
}

func build(count int) *node {
	if count == 0 {
		return nil
	}
	n := new(node)
	n.left = build((count - 1) / 2)
	n.right = build(count / 2)
	return n
}

var garbage *node

func main() {
	megabytes, err := strconv.Atoi(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	live := build(megabytes * 1_000_000 / 64)
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	for first := stats.NumGC; stats.NumGC < first+5; runtime.ReadMemStats(&stats) {
		for range 100 {
			garbage = build(1000)
		}
	}
	runtime.KeepAlive(live)
	fmt.Println(time.Duration(slices.Max(stats.PauseNs[:])).Round(10 * time.Microsecond))
}
