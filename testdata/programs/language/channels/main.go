// Channels, select and the blocking parts of package sync, under contention.
package main

import (
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
)

type parcel struct {
	label  string
	weight *int
	filler [5]int
}

// crossed has selects on both sides of the same channels, named in opposite orders.
func crossed(capacity int) int {
	const workers, each = 4, 2000
	a, b := make(chan parcel, capacity), make(chan parcel, capacity)
	var senders, receivers sync.WaitGroup
	var total atomic.Int64
	for range workers {
		senders.Go(func() {
			for n := range each {
				select {
				case a <- parcel{label: "a", weight: &n}:
				case b <- parcel{label: "bb", weight: new(n - 1)}:
				}
			}
		})
		receivers.Go(func() {
			for a, b := a, b; a != nil || b != nil; {
				var got parcel
				var ok bool
				select {
				case got, ok = <-b:
					if !ok {
						b = nil
					}
				case got, ok = <-a:
					if !ok {
						a = nil
					}
				}
				if ok {
					total.Add(int64(*got.weight + len(got.label)))
				}
			}
		})
	}
	senders.Wait()
	close(a)
	close(b)
	receivers.Wait()
	return int(total.Load())
}

func isFair() bool {
	ready := make(chan int)
	close(ready)
	var counts [3]int
	for range 9000 {
		select {
		case <-ready:
			counts[0]++
		case <-make(chan int):
		case <-ready:
			counts[1]++
		case <-ready:
			counts[2]++
		}
	}
	return min(counts[0], counts[1], counts[2]) > 2600
}

// neverDefaults moves a value between two channels so that one of them is always ready.
func neverDefaults() bool {
	for range 3000 {
		a, b, result := make(chan int, 1), make(chan int, 1), make(chan bool, 1)
		a <- 1
		go func() {
			select {
			case <-a:
			case <-b:
			default:
				result <- false
				return
			}
			result <- true
		}()
		b <- 1
		select {
		case <-a:
		default:
		}
		if !<-result {
			return false
		}
	}
	return true
}

func closingWakesSenders() (panics int) {
	full, results := make(chan int), make(chan any)
	for index := range 6 {
		go func() {
			defer func() { results <- recover() }()
			if index%2 == 0 {
				full <- 1
			}
			select {
			case full <- 1:
			case <-make(chan int):
			}
		}()
	}
	time.Sleep(5 * time.Millisecond)
	close(full)
	for range 6 {
		if fmt.Sprint(<-results) == "send on closed channel" {
			panics++
		}
	}
	return panics
}

func wideSelect() (int, any) {
	cases := make([]reflect.SelectCase, 500)
	for index := range cases {
		cases[index] = reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(make(chan string))}
	}
	time.AfterFunc(time.Millisecond, func() { cases[321].Chan.Send(reflect.ValueOf("late")) })
	chosen, value, _ := reflect.Select(cases)
	return chosen, value
}

// manyLocks blocks goroutines on thousands of addresses at once, and frees them in a scattered order.
func manyLocks() int {
	locks, counts := make([]sync.Mutex, 1500), make([]int, 1500)
	var group sync.WaitGroup
	for index := range locks {
		locks[index].Lock()
		for range 1 + index%3 {
			group.Go(func() { locks[index].Lock(); counts[index]++; locks[index].Unlock() })
		}
	}
	time.Sleep(20 * time.Millisecond)
	for index := range locks {
		locks[index*7%len(locks)].Unlock()
	}
	group.Wait()
	total := 0
	for _, count := range counts {
		total += count
	}
	return total
}

func takeTurns() (order []int) {
	var lock sync.Mutex
	var group sync.WaitGroup
	changed := sync.NewCond(&lock)
	for id := range 4 {
		group.Go(func() {
			for range 3 {
				lock.Lock()
				for len(order)%4 != id {
					changed.Wait()
				}
				order = append(order, id)
				lock.Unlock()
				changed.Broadcast()
			}
		})
	}
	group.Wait()
	return order
}

func main() {
	fmt.Println(crossed(0), crossed(1), crossed(7))
	fmt.Println(isFair(), neverDefaults(), closingWakesSenders())
	fmt.Println(wideSelect())
	fmt.Println(manyLocks(), takeTurns())

	timer := time.NewTimer(time.Microsecond)
	time.Sleep(2 * time.Millisecond)
	fmt.Println(len(timer.C), cap(timer.C), timer.Reset(time.Hour))
	select {
	case <-timer.C:
		fmt.Println("a stale value")
	case <-time.After(time.Millisecond):
		fmt.Println("no stale value")
	}
}
