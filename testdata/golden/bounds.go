// Each failed check has a block and a call of its own.
package p

func Index(s []int, i int) int { return s[i] }

func Cut(s string, low, high uint) string { return s[low:high] }
