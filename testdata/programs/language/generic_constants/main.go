// Constants and sizes take their meaning from the type that they end up with.
package main

import (
	"fmt"
	"unsafe"
)

type header[T any] struct {
	flag  bool
	value T
}

type record[T any] struct {
	id int16
	header[T]
}

func measure[T any]() (size, align, offset uintptr) {
	var none *record[T]
	return unsafe.Sizeof(*none), unsafe.Alignof(none.value), unsafe.Offsetof(none.value)
}

func letter[T ~rune]() string { return string(T(65)) }

func narrowed[T ~int]() int8 { return int8(T(300)) }

func third[T float32 | float64 | complex128]() T { return T(1) / 3 }

type padded struct {
	a, _ int
}

func main() {
	fmt.Println(measure[byte]())
	fmt.Println(measure[string]())
	fmt.Println(letter[rune](), narrowed[int](), third[float32](), third[float64](), third[complex128]())

	n := 1
	squares := []int{0, 1, 4, 9}
	fmt.Println(squares[1.0<<n], len(make([]int, 2<<n)), 1<<(1<<n), squares[1<<n:])

	p := padded{1, 2}
	fmt.Println(p == padded{1, 3})

	defer func() { fmt.Println(recover()) }()
	_ = make([]int, n+8, 4)
}
