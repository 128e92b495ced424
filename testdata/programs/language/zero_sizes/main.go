// Variables of size zero share an address.
package main

type empty struct{}

var (
	variable empty
	none     [0]string
	made         = new(empty)
	literal      = &empty{}
	boxed    any = empty{}
	array        = new([0]string)
)

//go:noinline
func same[T any](a, b *T) bool { return a == b }

func main() {
	println(same(made, literal), same(&variable, made), same(&none, array), boxed == any(variable))
}
