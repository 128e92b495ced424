// A chain of concatenations allocates once, and not at all if the result stays in the function.
package p

func Join(a, b string) string { return a + ", " + b }

func Same(a, b, c string) bool { return a+b == c }
