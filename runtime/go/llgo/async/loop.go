package async

import (
	"slices"
	"sync/atomic"
	"time"
	_ "unsafe" // for go:linkname
)

// While tasks keep each other ready, timers and other goroutines get a turn after so many.
// Reading the clock takes about as long as one resumption.
const pollInterval = 16

// A loop has one goroutine's tasks. Other goroutines touch only inbox and doorbell.
type loop struct {
	// first and last are the ends of the queue of woken waiters.
	first, last *waiter
	inbox       atomic.Pointer[waiter]
	doorbell    chan struct{}
	timers      timerHeap
	// now is the latest reading of the clock.
	now   time.Duration
	alarm *time.Timer
	steps uint
	// depth counts the calls of runUntilWoken in progress.
	depth int
	// failed has tasks whose panics nothing had claimed when they ended.
	failed []*task
}

// The runtime keeps a loop for each goroutine, which is nil at first.
//
//go:linkname existingLoop
func existingLoop() *loop

//go:linkname setLoop
func setLoop(*loop)

func currentLoop() *loop {
	l := existingLoop()
	if l == nil {
		l = &loop{doorbell: make(chan struct{}, 1)}
		setLoop(l)
	}
	return l
}

// Run runs this goroutine's ready tasks until p is done, and parks when none is ready.
// It returns p's value or raises its panic. Otherwise it raises the first panic that nothing has awaited.
func Run[T any](p *Promise[T]) T {
	l := currentLoop()
	l.watchTimer(&p.task)
	for !p.Done() {
		l.runUntilWoken(&p.task)
	}
	p.raise()
	l.raiseUnclaimed()
	return p.value
}

func (l *loop) runUntilWoken(t *task) {
	l.depth++
	defer func() { l.depth-- }()
	self := &waiter{loop: l}
	t.listen(self)
	for !self.isWoken.Load() {
		l.step()
	}
}

// raiseUnclaimed leaves the panics to an outer Run, whose tasks may still await them.
func (l *loop) raiseUnclaimed() {
	for l.depth == 0 && len(l.failed) > 0 {
		t := l.failed[0]
		l.failed[0], l.failed = nil, l.failed[1:]
		if !t.isClaimed {
			t.raise()
		}
	}
}

func (l *loop) noteFailure(t *task) {
	if len(l.failed) == cap(l.failed) {
		l.failed = slices.DeleteFunc(l.failed, func(t *task) bool { return t.isClaimed })
		l.failed = slices.Grow(l.failed, len(l.failed))
	}
	l.failed = append(l.failed, t)
}

// wake may be called on any goroutine.
func (l *loop) wake(w *waiter) {
	w.isWoken.Store(true)
	if l == existingLoop() {
		l.enqueue(w)
		return
	}
	push(&l.inbox, w)
	select {
	case l.doorbell <- struct{}{}:
	default:
	}
}

func (l *loop) enqueue(w *waiter) {
	if l.first == nil {
		l.first = w
	} else {
		l.last.next = w
	}
	l.last, w.next = w, nil
}

// step resumes a task, fires a timer, or parks until there may be something to do.
func (l *loop) step() {
	if l.steps++; l.first == nil || l.steps%pollInterval == 0 {
		for w := takeAll(&l.inbox); w != nil; {
			next := w.next
			l.enqueue(w)
			w = next
		}
		if !l.fireTimer() && l.first == nil {
			l.park()
		}
	}
	w := l.first
	if w == nil {
		return
	}
	if l.first, w.next = w.next, nil; l.first == nil {
		l.last = nil
	}
	if w.task != nil && w.task.waiting == w {
		l.resume(w.task)
	}
}

func (l *loop) resume(t *task) {
	defer func() {
		if recover() != nil {
			l.noteFailure(t)
		}
	}()
	t.stopWaiting()
}

func (l *loop) park() {
	if len(l.timers) == 0 {
		<-l.doorbell
		return
	}
	if delay := l.timers[0].deadline - l.now; l.alarm == nil {
		l.alarm = time.NewTimer(delay)
	} else {
		l.alarm.Reset(delay)
	}
	select {
	case <-l.doorbell:
		l.alarm.Stop()
	case <-l.alarm.C:
	}
}
