package runtime

// GODEBUG. Package internal/godebug parses it for the library, and must hear of every change.

import (
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname
)

// godebugDefault holds the settings that go.mod implies. The compiler's last step gives it its value.
//
//go:linkname godebugDefault runtime.godebugDefault
var godebugDefault string

var (
	// changedGodebug is nil until the program changes the variable.
	changedGodebug atomic.Pointer[string]
	// The library sets these two while it is initialized.
	updateGodebug        func(defaults, environment string)
	newNonDefaultCounter func(name string) func()
)

func godebugEnvironment() string {
	if changed := changedGodebug.Load(); changed != nil {
		return *changed
	}
	return startupVariable("GODEBUG")
}

//go:linkname setGodebugUpdate internal/godebug.setUpdate
func setGodebugUpdate(update func(defaults, environment string)) {
	updateGodebug = update
	update(godebugDefault, godebugEnvironment())
}

//go:linkname setNewNonDefaultCounter internal/godebug.setNewIncNonDefault
func setNewNonDefaultCounter(newCounter func(name string) func()) { newNonDefaultCounter = newCounter }

//go:linkname noteSetenv syscall.runtimeSetenv
func noteSetenv(name, value string) {
	tellC("setenv", name, value)
	noteVariable(name, value)
}

func noteVariable(name, value string) {
	if name != "GODEBUG" {
		return
	}
	changed := value
	changedGodebug.Store(&changed)
	if updateGodebug != nil {
		updateGodebug(godebugDefault, changed)
	}
}

//go:linkname noteUnsetenv syscall.runtimeUnsetenv
func noteUnsetenv(name string) {
	tellC("unsetenv", name, "")
	noteVariable(name, "")
}

//go:linkname noteClearenv syscall.runtimeClearenv
func noteClearenv(names map[string]int) {
	for name := range names {
		noteUnsetenv(name)
	}
}

// A godebugFlag is a setting of the runtime's own that is off unless it is 1.
type godebugFlag string

const panicNil godebugFlag = "panicnil"

// value is that of the flag's last mention.
func (flag godebugFlag) value() (value string) {
	settings := godebugDefault + "," + godebugEnvironment() + ","
	prefix := string(flag) + "="
	for start, end := 0, 0; end < len(settings); end++ {
		if settings[end] != ',' {
			continue
		}
		if setting := settings[start:end]; len(setting) >= len(prefix) && setting[:len(prefix)] == prefix {
			value = setting[len(prefix):]
		}
		start = end + 1
	}
	return value
}

// isEnabled counts a use of the old behaviour if it returns true.
func (flag godebugFlag) isEnabled() bool {
	isEnabled := flag.value() == "1"
	if isEnabled && newNonDefaultCounter != nil {
		newNonDefaultCounter(string(flag))()
	}
	return isEnabled
}
