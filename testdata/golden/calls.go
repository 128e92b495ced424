// Small values travel as scalars and large ones by address.
package p

//go:noinline
func Small(s struct {
	A int8
	B string
}) (string, bool) {
	return s.B, s.A > 0
}

//go:noinline
func Large(a [9]int) [9]int { return a }

func Indirect(f func(float32) int) int { return f(1) }
