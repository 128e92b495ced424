// Package iter is written anew, so that a pulled sequence can run on a stack of its own or on none.
//
// Either way it runs inside drive or drive2. The compiler replaces a call of start by a coroutine
// where it can inline the sequence into those, and then coro is nil.
package iter

import (
	"runtime"
	"sync/atomic"
	_ "unsafe" // for go:linkname
)

// A Seq passes values to yield until there are no more, or it returns false.
type Seq[V any] func(yield func(V) bool)

// A Seq2 does the same with pairs.
type Seq2[K, V any] func(yield func(K, V) bool)

// Pull lets the caller ask for the values of seq one at a time, and end it early with stop.
func Pull[V any](seq Seq[V]) (next func() (V, bool), stop func()) {
	p := start(seq, drive[V])
	p.count(1)
	next = func() (value V, ok bool) {
		if p.advance("iter.Pull") && p.arrive() {
			return p.value, true
		}
		return
	}
	return next, func() { p.stop() }
}

// Pull2 does the same for pairs.
func Pull2[K, V any](seq Seq2[K, V]) (next func() (K, V, bool), stop func()) {
	p := start(seq, drive2[K, V])
	p.count(1)
	next = func() (key K, value V, ok bool) {
		if p.advance("iter.Pull2") && p.arrive() {
			return p.value.key, p.value.value, true
		}
		return
	}
	return next, func() { p.stop() }
}

func drive[V any](p *pull[V], seq Seq[V]) {
	defer p.finish()
	if !p.isStopped {
		seq(func(value V) bool {
			p.value = value
			return p.handOver("iter.Pull")
		})
	}
}

func drive2[K, V any](p *pull[pair[K, V]], seq Seq2[K, V]) {
	defer p.finish()
	if !p.isStopped {
		seq(func(key K, value V) bool {
			p.value = pair[K, V]{key, value}
			return p.handOver("iter.Pull2")
		})
	}
}

type pair[K, V any] struct {
	key   K
	value V
}

type pull[V any] struct {
	state
	value V
}

type state struct {
	coro *coro
	// isRunning lasts for a call of next.
	isRunning bool
	// isStopped says that no more values are wanted, or that there are none.
	isStopped  bool
	isFinished bool
	// mayHaveExited is still set after the sequence's own goroutine has called Goexit.
	mayHaveExited bool
	failure       any
}

type coro struct{}

//go:linkname newcoro runtime.newcoro
func newcoro(func(*coro)) *coro

//go:linkname coroswitch runtime.coroswitch
func coroswitch(*coro)

//go:linkname resumeFrame runtime.resumeCoroutine
func resumeFrame(*state)

//go:linkname forgetGoexit runtime.forgetGoexit
func forgetGoexit()

//go:linkname stacklessPulls runtime.stacklessPulls
var stacklessPulls int64

//go:noinline
func start[V, S any](seq S, drive func(*pull[V], S)) *pull[V] {
	p := new(pull[V])
	p.mayHaveExited = true
	p.coro = newcoro(func(*coro) {
		drive(p, seq)
		p.mayHaveExited = false
	})
	return p
}

// count lets runtime.NumGoroutine give the same answer either way.
func (s *state) count(change int64) {
	if s.coro == nil {
		atomic.AddInt64(&stacklessPulls, change)
	}
}

func (s *state) resume() {
	if s.coro == nil {
		resumeFrame(s)
	} else {
		coroswitch(s.coro)
	}
}

// advance and arrive are apart so that both are inlined: each return that follows a switch is mispredicted.
func (s *state) advance(caller string) bool {
	if s.isStopped {
		return false
	}
	if s.isRunning {
		panic(caller + ": next called again before yield")
	}
	s.isRunning = true
	s.resume()
	return true
}

func (s *state) arrive() bool {
	s.isRunning = false
	if s.isStopped {
		passOn(s.failure, s.mayHaveExited)
		return false
	}
	return true
}

func (s *state) stop() {
	if s.isStopped {
		return
	}
	s.isStopped = true
	if !s.isRunning {
		s.resume()
		passOn(s.failure, s.mayHaveExited)
	}
}

// passOn ends the caller in the way that the sequence ended.
func passOn(failure any, hasExited bool) {
	if failure != nil {
		panic(failure)
	}
	if hasExited {
		runtime.Goexit()
	}
}

func (s *state) handOver(caller string) bool {
	if s.isStopped {
		return false
	}
	if !s.isRunning {
		panic(caller + ": yield called again before next")
	}
	coroswitch(s.coro)
	return !s.isStopped
}

// finish runs twice in a coroutine whose sequence leaves its deferred calls to the runtime.
func (s *state) finish() {
	if failure := recover(); failure != nil {
		s.failure = failure
		forgetGoexit()
	}
	if !s.isFinished {
		s.isStopped, s.isFinished = true, true
		s.count(-1)
	}
}
