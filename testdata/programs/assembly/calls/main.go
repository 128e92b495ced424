// Values of every shape pass between Go and assembly, in both directions.
package main

import (
	"fmt"
	"reflect"
)

const scale = 7

type mixed struct {
	flag  bool
	small int16
	ratio float32
	text  string
}

type wide [12]uint64

// Assembly defines these.
var (
	primes   [4]uint32
	greeting string
	keeper   *[]int
)

// Assembly changes this.
var counter = 40

func narrow(a int8, b uint8, c int16, d uint16, e int32, f bool) (sum int64, negated int8, isNot bool)
func manyIntegers(a, b, c, d, e, f, k int, h int8, i uint32) int
func manyFloats(a, b, c, d, e, f, g, h, i float64, j float32) (float64, float32)
func swapEnds(tag byte, w wide, after int16) (wide, int16)
func scaled(m *mixed) (small, size int)
func sumBytes(data []byte) (sum uint64)
func pick(index int) int
func count()
func triangle(n int) int

// These call the function of the same name without the prefix.
func jumpToDescribe(m mixed, a, b, c, d int8, z complex128) (string, bool)
func jumpToReverse(w wide, extra uint16) (wide, uint16)
func callTwice(x int) int
func copyBytes(to, from *byte, n int)

func describe(m mixed, a, b, c, d int8, z complex128) (string, bool) {
	return fmt.Sprint(m, a, b, c, d, z), a < 0
}

func reverse(w wide, extra uint16) (reversed wide, next uint16) {
	for i, x := range w {
		reversed[len(w)-1-i] = x
	}
	return reversed, extra + 1
}

func double(x int) int { return 2 * x }

func main() {
	fmt.Println(narrow(-3, 250, -300, 65000, -70000, true))
	fmt.Println(manyIntegers(1, 2, 3, 4, 5, 6, 7, -8, 9))
	fmt.Println(manyFloats(1, 2, 3, 4, 5, 6, 7, 8, 9.5, 0.25))
	w := wide{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
	fmt.Println(swapEnds(9, w, -2))
	fmt.Println(w)
	fmt.Println(scaled(&mixed{small: -6}))
	fmt.Println(pick(0), pick(1))

	asValue := sumBytes
	fmt.Println(asValue([]byte("abc")), reflect.ValueOf(sumBytes).Call([]reflect.Value{reflect.ValueOf([]byte{1, 2})})[0])

	fmt.Println(jumpToDescribe(mixed{true, -5, 1.5, "five"}, -1, 2, -3, 4, 2+3i))
	fmt.Println(jumpToReverse(w, 65534))
	fmt.Println(callTwice(5))
	from, to := []byte("moved"), make([]byte, 5)
	copyBytes(&to[0], &from[0], len(to))
	fmt.Printf("%s\n", to)

	count()
	count()
	fmt.Println(primes, greeting, counter)
	keeper = &[]int{1, 2, 3}
	for i := range 1000 {
		_ = fmt.Sprint([]int{i, i, i})
	}
	fmt.Println(*keeper)

	done := make(chan int)
	go func() { done <- triangle(100000) }()
	fmt.Println(<-done)
}
