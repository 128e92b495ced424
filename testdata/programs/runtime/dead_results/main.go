// A goroutine that waits does not keep alive what its earlier calls returned,
// though there were too many results for the registers.
package main

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"weak"
)

type tree struct {
	children [4]*tree
	label    int
}

//go:noinline
func parse(label int) (*tree, []byte, error) {
	if label < 0 {
		return nil, nil, errors.New("negative label")
	}
	// A pointer in a frame also keeps the object before its target, so the trees stand apart.
	trees := make([]tree, 3)
	trees[1].label = label
	return &trees[1], []byte{byte(label), 1}, nil
}

//go:noinline
func watch(t *tree) (weak.Pointer[tree], int) { return weak.Make(t), t.label }

func main() {
	const n = 200
	var pointers [n]weak.Pointer[tree]
	var sums [n]int
	var parsed, done sync.WaitGroup
	turn := make(chan bool)
	parsed.Add(n)
	for i := range n {
		done.Go(func() {
			t, text, err := parse(i)
			if err != nil {
				panic(err)
			}
			pointers[i], sums[i] = watch(t)
			parsed.Done()
			<-turn
			sums[i] += int(text[0]) + int(text[1])
		})
	}
	parsed.Wait()
	runtime.GC()
	runtime.GC()
	freed := 0
	for _, p := range pointers {
		if p.Value() == nil {
			freed++
		}
	}
	close(turn)
	done.Wait()
	sum := 0
	for _, s := range sums {
		sum += s
	}
	fmt.Println(freed >= n*9/10, sum)
}
