// A loop over an iterator from another package has no calls or closures left.
package p

import "slices"

func Sum(numbers []int) (total int) {
	for number := range slices.Values(numbers) {
		total += number
	}
	return total
}
