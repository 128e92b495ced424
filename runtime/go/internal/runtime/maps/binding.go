package maps

import "unsafe"

// SetNilAssignError gives the value with which a write to a nil map panics.
func SetNilAssignError(err error) {
	errNilAssign = err
}

// UseGroup gives a new small map a zeroed group for its first entries.
func (m *Map) UseGroup(group unsafe.Pointer) {
	first := groupReference{data: group}
	first.ctrls().setEmpty()
	m.dirPtr = group
}
