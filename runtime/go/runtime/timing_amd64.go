package runtime

import _ "unsafe" // for go:linkname

// Package crypto/subtle calls these two only on arm64.

//go:linkname enableDataIndependentTiming crypto/subtle.setDITEnabled
func enableDataIndependentTiming() bool { panic(unsupported("data-independent timing")) }

//go:linkname disableDataIndependentTiming crypto/subtle.setDITDisabled
func disableDataIndependentTiming() { panic(unsupported("data-independent timing")) }
