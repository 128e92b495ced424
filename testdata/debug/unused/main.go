// Each text that starts with "dropped" must be missing from the executable.
package main

import (
	"fmt"
	"reflect"
)

type speaker interface {
	Speak() string
	Whisper() string
}

type dog struct{ tail }

type tail struct{}

type onlyInASignature struct {
	Field int `dropped tag`
}

func (dog) Speak() string             { return "woof" }
func (dog) Whisper() string           { return "dropped from an itab" }
func (dog) Fetch(onlyInASignature)    { println("dropped from a descriptor") }
func (dog) Count() int                { println("dropped for its signature"); return 0 }
func (dog) Marker()                   {}
func (*tail) Wag(times int) string    { return fmt.Sprint("wag ", times) }
func (tail) hide() string             { return "hidden" }
func (box[T]) Open() (value T)        { return }
func (box[T]) Close()                 { println("dropped from an instance") }
func (counter) Count() (int, float64) { return 1, 2 }

type (
	box[T any] struct{}
	counter    struct{}
)

var (
	unusedTable = map[string][]int{"dropped key": {1, 2}, "b": nil}
	usedTable   = map[string]map[int]string{"a": {1: "nested"}}
	effects     int
	// Its initializer must run although nothing reads it.
	withEffect = map[int]int{1: func() int { effects++; return 0 }()}

	things   = []any{&dog{}, box[int]{}, counter{}}
	speakers = []speaker{dog{}}
)

func main() {
	fmt.Println(speakers[0].Speak(), usedTable["a"][1], effects)
	_, isMarked := things[0].(interface{ Marker() })
	_, counts := things[0].(interface{ Count() (int, float64) })
	fmt.Println(isMarked, counts, reflect.TypeOf(things[0]).NumMethod())
	fmt.Println(things[0].(interface{ Wag(int) string }).Wag(2), things[0].(interface{ hide() string }).hide())
	fmt.Println(things[1].(interface{ Open() int }).Open())
	fmt.Println(things[2].(interface{ Count() (int, float64) }).Count())
	// Only reflect ever puts this pointer in an interface.
	made := reflect.New(reflect.TypeOf(things[0]).Elem().Field(0).Type).Interface()
	fmt.Println(made.(interface{ Wag(int) string }).Wag(3))
}
