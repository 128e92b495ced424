// A pointer is checked once on each path.
package p

func Swap(p *[2]int32) { p[0], p[1] = p[1], p[0] }
