// gc reads a statement's variables after its && and ||, as it does after its calls.
package main

var x int

func bump() bool {
	x++
	return true
}

func next() int {
	x += 10
	return x
}

func show(values ...any) {
	for _, value := range values {
		switch value := value.(type) {
		case int:
			print(value, " ")
		case bool:
			print(value, " ")
		}
	}
	println()
}

func pair(n int, b bool)          { println(n, b) }
func triple(n int, b bool, m int) { println(n, b, m) }
func same(b bool) bool            { return b }

func text() string {
	print("text ")
	return "abc"
}

func index(bool) int {
	print("index ")
	return 1
}

func both(yes bool) (int, bool) { return x, yes && bump() }

//go:noinline
func run(yes, no bool) {
	pair(x, yes && bump())
	pair(x, no && bump())
	pair(x, no || bump())
	pair(x, bump() && no)
	pair(x, (no || bump()) && (bump() || no))
	pair(x, same(yes && bump()) && bump())
	pair(x, yes && same(no || bump()))
	triple(x, x%2 == 0 || no, next())
	triple(next(), yes && bump(), x)
	triple(x, (yes && bump()) == (no || bump()), x)
	show(x, yes && bump(), x, no || bump())
	println(both(yes))
	a, b := x, yes && bump()
	println(a, b)
	triple(*new(x), yes, next())
	println(text()[index(yes && bump())])
	for i := 0; i < 2; i++ {
		pair(x+i, i == 0 && bump())
	}
}

var early, late = x, x == 0 && bump()

func main() {
	println(early, late)
	run(true, false)
}
