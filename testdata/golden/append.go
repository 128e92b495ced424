// Appended elements are stored directly.
package p

func Push(s []float64, x float64) []float64 { return append(s, x, 1) }

func Grow(s []byte, n int) []byte { return append(s, make([]byte, n)...) }
