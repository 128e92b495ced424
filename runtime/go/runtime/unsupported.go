package runtime

// Parts of gc's runtime that this one lacks. Each says so by name when a program
// asks for it, and otherwise gives the answer that gc gives while it is switched off.

import "unsafe"

func unsupported(feature string) error { return plainError("llgo-rs does not support " + feature) }

// StartTrace fails: there is no execution tracer.
func StartTrace() error { return unsupported("execution tracing") }

// StopTrace does nothing, since no trace can have started.
func StopTrace() {}

// ReadTrace returns nil, since no trace can have started.
func ReadTrace() []byte { return nil }

//go:linkname readTrace runtime/trace.runtime_readTrace
func readTrace() []byte { return ReadTrace() }

//go:linkname traceAdvance
func traceAdvance(bool) {}

//go:linkname traceClockNow
func traceClockNow() uint64 { return 0 }

//go:linkname traceClockUnitsPerSecond runtime/trace.runtime_traceClockUnitsPerSecond
func traceClockUnitsPerSecond() uint64 { return 1e9 }

//go:linkname traceTaskCreate runtime/trace.userTaskCreate
func traceTaskCreate(id, parent uint64, kind string) {}

//go:linkname traceTaskEnd runtime/trace.userTaskEnd
func traceTaskEnd(id uint64) {}

//go:linkname traceRegion runtime/trace.userRegion
func traceRegion(id, mode uint64, kind string) {}

//go:linkname traceLog runtime/trace.userLog
func traceLog(id uint64, category, message string) {}

// coverageCounters returns those of a program that was built without -cover.
//
//go:linkname coverageCounters internal/coverage/cfile.getCovCounterList
func coverageCounters() []struct{} { return nil }

// SetCgoTraceback does nothing: tracebacks leave out the frames of C.
func SetCgoTraceback(version int, traceback, context, symbolizer unsafe.Pointer) {}

//go:linkname writeHeapDump runtime/debug.WriteHeapDump
func writeHeapDump(uintptr) { panic(unsupported("debug.WriteHeapDump")) }

//go:linkname registerBoringCache crypto/internal/boring/bcache.registerCache
func registerBoringCache(unsafe.Pointer) { panic(unsupported("BoringCrypto")) }
