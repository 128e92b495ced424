// reflect embeds types with methods in the structs that it makes, and agrees with the compiler about methods.
package main

import (
	"fmt"
	"reflect"
	"time"
)

type Counter struct{ Count int }

func (c Counter) Get() int { return c.Count }
func (c *Counter) Add()    { c.Count++ }

type hidden struct{}

func (*hidden) secret() string { return "secret" }

type outer struct {
	padding int
	Counter
}

func embed(name string, value any) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: name, Anonymous: true, Type: reflect.TypeOf(value)}})
}

func main() {
	for method := range embed("Counter", &Counter{}).Methods() {
		fmt.Println(method.Name)
	}
	// Time has unexported methods.
	_, found := embed("Time", time.Time{}).MethodByName("After")
	fmt.Println(found)

	type keeper interface{ secret() string }
	var value any = &hidden{}
	fmt.Println(value.(keeper).secret(), reflect.TypeOf(value).Implements(reflect.TypeFor[keeper]()))
	fmt.Printf("%q\n", reflect.TypeOf(value).PkgPath())

	add := reflect.TypeFor[*outer]().Method(0).Func
	fmt.Println(add.Pointer() == reflect.ValueOf((*outer).Add).Pointer())
}
