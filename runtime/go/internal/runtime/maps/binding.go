package maps

// SetNilAssignError gives the value with which a write to a nil map panics.
func SetNilAssignError(err error) {
	errNilAssign = err
}
