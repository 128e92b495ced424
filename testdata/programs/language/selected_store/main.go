// A nil check, then a load from one of two places, then a store through the checked pointer.
// LLVM loads through the selected address, which its folding of nil checks must put up with.
package main

//go:noinline
func store(target *int, values *[2]int, useFirst bool) {
	_ = *values
	_ = *target
	a, b := values[0], values[1]
	if !useFirst {
		a = b
	}
	*target = a
}

func main() {
	var result int
	values := &[2]int{1, 20}
	for _, useFirst := range []bool{true, false} {
		store(&result, values, useFirst)
		println(result)
	}
	defer func() { println(recover() != nil) }()
	store(nil, values, true)
}
