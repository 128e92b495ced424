// Timers have the semantics of Go 1.23: no stale values, and no need to stop them.
package main

import (
	"fmt"
	"runtime"
	"time"
)

func isReady(c <-chan time.Time) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func main() {
	timer := time.NewTimer(time.Microsecond)
	time.Sleep(5 * time.Millisecond)
	fmt.Println("unbuffered", len(timer.C), cap(timer.C))
	fmt.Println("stop after expiry", timer.Stop(), isReady(timer.C), timer.Stop())
	fmt.Println("reset", timer.Reset(0), isReady(timer.C), timer.Reset(time.Hour), isReady(timer.C), timer.Stop())

	ticker := time.NewTicker(time.Millisecond)
	start := time.Now()
	for range 5 {
		<-ticker.C
	}
	time.Sleep(5 * time.Millisecond)
	ticker.Stop()
	fmt.Println("ticker", time.Since(start) >= 9*time.Millisecond, isReady(ticker.C))

	order := make(chan int)
	for _, n := range []int{3, 1, 2} {
		time.AfterFunc(time.Duration(n)*60*time.Millisecond, func() { order <- n })
	}
	runtime.GC()
	fmt.Println("order", <-order, <-order, <-order)

	// A goroutine that is already waiting sees a later Reset.
	timer = time.NewTimer(time.Hour)
	time.AfterFunc(time.Millisecond, func() { timer.Reset(time.Millisecond) })
	<-timer.C

	for range 500_000 {
		time.After(time.Hour)
	}
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Println("abandoned timers are freed", stats.HeapAlloc < 8<<20)
}
