package runtime

import _ "unsafe" // for go:linkname

func openBubble()
func superviseBubble() (deadlock string)
func stopBubbleClock()
func waitForBubble() bool

// bubbleClock returns nanoseconds since 1970 on the clock of the goroutine's bubble, or 0 outside bubbles.
func bubbleClock() int64

//go:linkname runBubble internal/synctest.Run
func runBubble(main func()) {
	if bubbleClock() != 0 {
		panic("synctest.Run called from within a synctest bubble")
	}
	openBubble()
	go func() {
		defer stopBubbleClock()
		main()
	}()
	if deadlock := superviseBubble(); deadlock != "" {
		panic(plainError(deadlock))
	}
}

//go:linkname waitInBubble internal/synctest.Wait
func waitInBubble() {
	if bubbleClock() == 0 {
		panic("goroutine is not in a bubble")
	}
	if !waitForBubble() {
		panic("wait already in progress")
	}
}

// timeRuntimeNow has no monotonic reading in a bubble, so that times from inside and outside compare by their dates.
//
//go:linkname timeRuntimeNow time.runtimeNow
func timeRuntimeNow() (seconds int64, nanos int32, monotonic int64) {
	if now := bubbleClock(); now != 0 {
		return now / 1e9, int32(now % 1e9), 0
	}
	return timeNow()
}
