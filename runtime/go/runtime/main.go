package runtime

import _ "unsafe" // for go:linkname

// The compiler's last step gives these their values.
//
//go:linkname packageInits runtime.packageInits
//go:linkname mainFunction runtime.mainFunction
var (
	packageInits []func()
	mainFunction func()
)

func finishInitializing()
func isLibrary() bool
func finishPython()

//go:linkname exitProgram syscall.Exit
func exitProgram(status int)

// main is the body of goroutine 1.
//
//go:linkname main
func main() {
	for _, initialize := range packageInits {
		initialize()
	}
	finishInitializing()
	if isLibrary() {
		return
	}
	clearDeadFrames()
	mainFunction()
	afterMain()
	finishPython()
	exitProgram(0)
}
