// Local types and instances are distinct where the language says so, and have gc's names.
package main

import (
	"fmt"
	"reflect"
	"sync/atomic"
)

type Box[T any] struct{ value T }

type text = string

func first() any {
	type T int
	return Box[T]{}
}

func second() any {
	type T int
	return Box[T]{}
}

func local[A any]() (any, any, any) {
	type L struct{ a A }
	type Pair[B any] struct {
		a A
		b B
	}
	return L{}, Pair[bool]{}, func() any { return Box[*L]{} }()
}

func (Box[T]) inner() any {
	type I []T
	return I{}
}

func main() {
	fmt.Printf("%T %T %v\n", first(), second(), first() == second())
	fmt.Printf("%T %v\n", Box[text]{}, any(Box[text]{}) == any(Box[string]{}))
	for _, v := range []any{
		Box[any]{}, Box[error]{}, Box[[]byte]{}, Box[map[rune]chan<- int]{}, Box[chan (<-chan int)]{},
		Box[func(int, ...string) (bool, error)]{}, Box[atomic.Pointer[int]]{}, Box[int]{}.inner(),
		Box[struct {
			fmt.Stringer
			text
			x int `k:"v"`
		}]{},
		Box[interface {
			b()
			A() int
		}]{},
	} {
		fmt.Println(reflect.TypeOf(v))
	}

	a, pair, boxed := local[int]()
	again, _, _ := local[int]()
	other, _, _ := local[string]()
	fmt.Printf("%T %T %T %T %v %v\n", a, other, pair, boxed, a == again, a == other)
}
