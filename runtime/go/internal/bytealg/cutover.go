package bytealg

// When package strings should call Index rather than look for the first byte.
// The runtime's Index filters a vector of places at a time by two bytes, so
// IndexByte wins only while the first byte never turns up.

// MaxBruteForce is the length of text up to which that is not worth trying.
const MaxBruteForce = 128

func init() {
	// As with gc, longer needles take an algorithm whose worst case is linear.
	MaxLen = 63
}

// Cutover returns how many false starts IndexByte may make in n bytes.
func Cutover(n int) int { return 0 }
