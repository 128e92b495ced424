// A variable that is assigned once is captured by value.
package p

func Counter(step int) func() int {
	total := 0
	return func() int {
		total += step
		return total
	}
}
