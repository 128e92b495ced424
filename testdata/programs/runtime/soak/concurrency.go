package main

import (
	"bytes"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// pipeline passes new strings along a chain of channels, which must keep them whole and in order.
func pipeline(r *rand.Rand) {
	count := r.IntN(2000)
	source := make(chan string, r.IntN(3))
	go func() {
		defer close(source)
		for i := range count {
			source <- strconv.Itoa(i)
		}
	}()
	last, suffix := source, ""
	for range r.IntN(8) {
		in, out := last, make(chan string, r.IntN(2)*r.IntN(40))
		go func() {
			defer close(out)
			for text := range in {
				out <- text + "+"
			}
		}()
		last, suffix = out, suffix+"+"
	}
	received := 0
	for text := range last {
		check(text == strconv.Itoa(received)+suffix, "message %d is %q", received, text)
		received++
	}
	check(received == count, "received %d of %d", received, count)
}

// selects has senders and receivers race on the same channels. Each value must arrive once.
func selects(r *rand.Rand) {
	a, b := make(chan *int), make(chan *int, r.IntN(4))
	pairs, each := 1+r.IntN(6), r.IntN(500)
	seen := make([]atomic.Int32, pairs*each)
	together(r, 2*pairs, func(index int, r *rand.Rand) {
		for done := 0; done < each; {
			var timeout <-chan time.Time
			if r.IntN(8) == 0 {
				timeout = time.After(time.Duration(r.IntN(50_000)))
			}
			if index < pairs {
				value := index*each + done
				select {
				case a <- &value:
				case b <- &value:
				case <-timeout:
					continue
				}
			} else {
				select {
				case value := <-a:
					seen[*value].Add(1)
				case value := <-b:
					seen[*value].Add(1)
				case <-timeout:
					continue
				}
			}
			done++
		}
	})
	for value := range seen {
		check(seen[value].Load() == 1, "value %d arrived %d times", value, seen[value].Load())
	}
}

// locks guards two counters that must stay equal, and passes a turn round by a condition variable.
func locks(r *rand.Rand) {
	var guard sync.RWMutex
	var pool sync.Pool
	first, second, turn := 0, 0, 0
	turnChanged := sync.NewCond(new(sync.Mutex))
	workers, each := 1+r.IntN(12), r.IntN(1000)
	together(r, workers, func(index int, r *rand.Rand) {
		for range each {
			guard.Lock()
			first++
			if r.IntN(64) == 0 {
				runtime.Gosched()
			}
			second++
			guard.Unlock()
			guard.RLock()
			check(first == second, "a reader saw %d and %d", first, second)
			guard.RUnlock()

			item, _ := pool.Get().(*atomic.Int32)
			if item == nil {
				item = new(atomic.Int32)
			}
			check(item.Add(1) == 1 && item.Add(-1) == 0, "a pool gave one item to two goroutines")
			pool.Put(item)
		}
		turnChanged.L.Lock()
		defer turnChanged.L.Unlock()
		for turn != index {
			turnChanged.Wait()
		}
		turn++
		turnChanged.Broadcast()
	})
	check(first == workers*each, "counted %d of %d", first, workers*each)
}

// timers must never fire early, twice, or after a Stop that succeeded.
func timers(r *rand.Rand) {
	together(r, 1+r.IntN(20), func(_ int, r *rand.Rand) {
		delay := func() time.Duration { return time.Duration(r.IntN(300_000)) }
		timer := time.NewTimer(delay())
		for range r.IntN(8) {
			time.Sleep(delay())
			wait, start := delay(), time.Now()
			timer.Reset(wait)
			<-timer.C
			check(time.Since(start) >= wait, "a timer for %v fired after %v", wait, time.Since(start))

			var outcomes atomic.Int32
			fired := make(chan struct{})
			call := time.AfterFunc(delay(), func() { outcomes.Add(1); close(fired) })
			time.Sleep(delay())
			if call.Stop() {
				outcomes.Add(1)
				time.Sleep(delay())
			} else {
				<-fired
			}
			check(outcomes.Load() == 1, "a call was both stopped and made")
		}
	})
}

// pipes sends data through the poller, or through system calls that block.
func pipes(r *rand.Rand) {
	in, out, err := os.Pipe()
	check(err == nil, "pipe: %v", err)
	if r.IntN(2) == 0 {
		in.Fd() // This makes the descriptor blocking.
	}
	sent := make([]byte, r.IntN(300_000))
	for i := range sent {
		sent[i] = byte(i * 7)
	}
	go func() {
		defer out.Close()
		for rest := sent; len(rest) > 0; {
			n, _ := out.Write(rest[:min(len(rest), 1+r.IntN(20_000))])
			rest = rest[n:]
			time.Sleep(time.Duration(r.IntN(2) * 100_000))
		}
	}()
	received, err := io.ReadAll(in)
	in.Close()
	check(err == nil && bytes.Equal(sent, received), "read %d of %d bytes: %v", len(received), len(sent), err)
}

// coroutines pulls through a tower of iterators, from a different goroutine now and then.
func coroutines(r *rand.Rand) {
	numbers := iter.Seq[*int](func(yield func(*int) bool) {
		for i := 0; yield(new(i)); i++ {
		}
	})
	height := r.IntN(6)
	for range height {
		inner := numbers
		numbers = func(yield func(*int) bool) {
			next, stop := iter.Pull(inner)
			defer stop()
			for value, _ := next(); yield(new(*value + 1)); value, _ = next() {
			}
		}
	}
	next, stop := iter.Pull(numbers)
	defer stop()
	expected := height
	for range r.IntN(30) {
		together(r, 1, func(_ int, r *rand.Rand) {
			for range r.IntN(200) {
				value, _ := next()
				check(*value == expected, "pulled %d for %d", *value, expected)
				expected++
			}
		})
	}
}

// lockedThreads keeps goroutines on their threads as they block, and ends some of those threads.
func lockedThreads(r *rand.Rand) {
	token := make(chan int, 1)
	token <- 0
	together(r, 1+r.IntN(4), func(_ int, r *rand.Rand) {
		runtime.LockOSThread()
		if r.IntN(2) == 0 {
			defer runtime.UnlockOSThread()
		}
		thread := syscall.Gettid()
		for range r.IntN(30) {
			count := <-token
			runtime.Gosched()
			token <- count + 1
			check(syscall.Gettid() == thread, "a locked goroutine changed threads")
		}
	})
}
