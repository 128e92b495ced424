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
func noteUnsetenv(name string) { noteSetenv(name, "") }

//go:linkname noteClearenv syscall.runtimeClearenv
func noteClearenv(map[string]int) { noteUnsetenv("GODEBUG") }

// A godebugFlag is a setting of the runtime's own that is off unless it is 1.
type godebugFlag string

const panicNil godebugFlag = "panicnil"

// isEnabled counts a use of the old behaviour if it returns true. The last mention of the flag wins.
func (flag godebugFlag) isEnabled() bool {
	settings, isEnabled := godebugDefault+","+godebugEnvironment()+",", false
	prefix := string(flag) + "="
	for start, end := 0, 0; end < len(settings); end++ {
		if settings[end] != ',' {
			continue
		}
		if setting := settings[start:end]; len(setting) >= len(prefix) && setting[:len(prefix)] == prefix {
			isEnabled = setting[len(prefix):] == "1"
		}
		start = end + 1
	}
	if isEnabled && newNonDefaultCounter != nil {
		newNonDefaultCounter(string(flag))()
	}
	return isEnabled
}
