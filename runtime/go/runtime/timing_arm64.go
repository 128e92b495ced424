package runtime

import (
	"internal/runtime/sys"
	_ "unsafe" // for go:linkname
)

// The mode belongs to a thread, so the goroutine stays on its own meanwhile.
//
//go:linkname enableDataIndependentTiming crypto/subtle.setDITEnabled
func enableDataIndependentTiming() (wasEnabled bool) {
	lockThread()
	if wasEnabled = sys.EnableDIT(); wasEnabled {
		unlockThread()
	}
	return wasEnabled
}

//go:linkname disableDataIndependentTiming crypto/subtle.setDITDisabled
func disableDataIndependentTiming() {
	sys.DisableDIT()
	unlockThread()
}
