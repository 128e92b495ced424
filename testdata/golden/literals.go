// A long literal is one copy, and then the stores that are not constant.
package p

func Prime(index int, last uint8) uint8 {
	return [...]uint8{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, last}[index]
}
