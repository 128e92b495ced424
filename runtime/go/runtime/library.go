// Package runtime binds the standard library to the runtime of llgo-rs, which
// is written in Rust. It has the API of gc's package of the same name.
//
// A function without a body is defined in Rust under its Go symbol. What is in
// Go needs Go's types, or a frame that tracebacks can name.
package runtime

import (
	"internal/cpu"
	"internal/goarch"
	"internal/goos"
	"internal/runtime/exithook"
	"internal/runtime/maps"
	"unsafe"
)

// Compiler is "gc", whose build tags, sizes and export conventions llgo-rs follows.
const Compiler = "gc"

// GOOS is the operating system that the program was built for.
const GOOS string = goos.GOOS

// GOARCH is the architecture that the program was built for.
const GOARCH string = goarch.GOARCH

// The compiler's last step gives these their values.
//
//go:linkname defaultGOROOT runtime.defaultGOROOT
//go:linkname buildVersion runtime.buildVersion
//go:linkname modinfo runtime.modinfo
var defaultGOROOT, buildVersion, modinfo string

func init() {
	detectProcessor()
	describeProcessor()
	cpu.Initialize(godebugDefault + "," + godebugEnvironment())
	maps.SetNilAssignError(plainError("assignment to entry in nil map"))
	exithook.Gosched, exithook.Goid, exithook.Throw = Gosched, goroutineID, throw
}

func detectProcessor()
func goroutineID() uint64
func anyGoroutineUnwinds() bool
func auxiliaryVector() (*uintptr, int)

//go:noescape
func throw(message string)

//go:noescape
func startupVariable(name string) string

//go:noescape
func listArguments(to *string, room int) int

//go:noescape
func listEnvironment(to *string, room int) int

// KeepAlive keeps its argument reachable up to the point of the call.
func KeepAlive(x any)

// Breakpoint executes a breakpoint trap.
func Breakpoint()

// Version returns the release of Go whose library the program was built with.
func Version() string { return buildVersion }

// GOROOT returns the root of the Go tree: $GOROOT as it was at start-up, or else that of the build.
//
// Deprecated: The root used during the build will not be meaningful on another machine.
func GOROOT() string {
	if root := startupVariable("GOROOT"); root != "" {
		return root
	}
	return defaultGOROOT
}

//go:linkname moduleInfo runtime/debug.modinfo
func moduleInfo() string { return modinfo }

func collectStrings(list func(to *string, room int) int) []string {
	strings := make([]string, list(nil, 0))
	list(unsafe.SliceData(strings), len(strings))
	return strings
}

//go:linkname arguments os.runtime_args
func arguments() []string { return collectStrings(listArguments) }

//go:linkname environment syscall.runtime_envs
func environment() []string { return collectStrings(listEnvironment) }

//go:linkname getAuxv
func getAuxv() []uintptr { return unsafe.Slice(auxiliaryVector()) }

//go:linkname beforeExit os.runtime_beforeExit
func beforeExit(status int) { exithook.Run(status) }

// afterMain runs when main.main has returned. A goroutine that is panicking may
// have released main from one of its deferred calls, so it gets time to report.
//
//go:linkname afterMain
func afterMain() {
	// gc allows as many turns.
	const turns = 1000
	for turn := 0; turn < turns && anyGoroutineUnwinds(); turn++ {
		Gosched()
	}
	exithook.Run(0)
}

func allocateUninitialized(length int) (data *byte, capacity int)

//go:linkname makeNoZero internal/bytealg.MakeNoZero
func makeNoZero(length int) []byte {
	return unsafe.Slice(allocateUninitialized(length))[:length]
}
