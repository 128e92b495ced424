package async

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"
)

// Deadlines count from here.
var epoch = time.Now()

// A sleeper is what a task in the sleeping state is part of.
type sleeper struct {
	Promise[Void]
	deadline time.Duration
	creator  *loop
}

// Sleep returns a promise that is done once d has passed and [Run] has noticed.
func Sleep(d time.Duration) *Promise[Void] {
	now := time.Since(epoch)
	s := &sleeper{deadline: now + min(max(d, 0), math.MaxInt64-now), creator: currentLoop()}
	s.state, s.home = sleeping, s.address()
	s.creator.timers.push(timer{s.deadline, &s.task})
	return &s.Promise
}

// watchTimer lets l fire a timer that another goroutine made, and may never run.
func (l *loop) watchTimer(t *task) {
	if atomic.LoadUint32(&t.state) == sleeping && t.home == t.address() {
		if s := (*sleeper)(unsafe.Pointer(t)); s.creator != l {
			l.timers.push(timer{s.deadline, t})
		}
	}
}

// fireTimer fires one at a time, so that what follows from each comes in the order of their deadlines.
func (l *loop) fireTimer() bool {
	if len(l.timers) == 0 {
		return false
	}
	if l.timers[0].deadline > l.now {
		if l.now = time.Since(epoch); l.timers[0].deadline > l.now {
			return false
		}
	}
	if t := l.timers.pop(); t.reserve() {
		t.finish()
	}
	return true
}

type timer struct {
	deadline time.Duration
	task     *task
}

// A timerHeap has the earliest deadline first.
type timerHeap []timer

func (h *timerHeap) push(added timer) {
	*h = append(*h, added)
	h.raise(len(*h)-1, added)
}

// raise moves a hole towards the root until t belongs in it.
func (h timerHeap) raise(hole int, t timer) {
	for hole > 0 && t.deadline < h[(hole-1)/2].deadline {
		h[hole], hole = h[(hole-1)/2], (hole-1)/2
	}
	h[hole] = t
}

func (h *timerHeap) pop() *task {
	timers, end := *h, len(*h)-1
	earliest, hole := timers[0].task, 0
	for child := 1; child < end; child = 2*hole + 1 {
		if child+1 < end && timers[child+1].deadline < timers[child].deadline {
			child++
		}
		timers[hole], hole = timers[child], child
	}
	timers.raise(hole, timers[end])
	timers[end] = timer{}
	*h = timers[:end]
	return earliest
}
