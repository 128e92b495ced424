// Package support is what generated programs share. It imports no more than the runtime, so that they build quickly.
package support

import (
	"runtime"
	"unsafe"
)

type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

var (
	digest uint64
	fuel   int
)

// Run prints a program's number, and a digest of all that it observed.
//
//go:noinline
func Run(number int, program, finish func()) {
	digest, fuel = 0, 2000
	func() {
		defer func() { Recovered(recover()) }()
		program()
	}()
	finish()
	println(number, digest)
}

// Spent ends loops and recursion.
func Spent() bool {
	fuel--
	return fuel < 0
}

func Join(a, b uint64) uint64 { return (a<<23 | a>>41 ^ b + 1) * 0x9e3779b97f4a7c15 }

func Observe(hash uint64) { digest = Join(digest, hash) }

func Recovered(value any) {
	switch value := value.(type) {
	case runtime.Error:
		Observe(HashString(value.Error()))
	case int:
		Observe(uint64(value))
	}
}

func HashString(s string) (hash uint64) {
	for i := range len(s) {
		hash = Join(hash, uint64(s[i]))
	}
	return hash
}

// HashFloat treats all NaNs alike, since the language does not say which one an operation gives.
func HashFloat(x float64) uint64 {
	if x != x {
		return 1
	}
	return *(*uint64)(unsafe.Pointer(&x))
}

// Same turns a constant into a value that only the optimiser knows.
func Same[T any](x T) T { return x }

// Note shows when it is called. The language fixes the order of calls.
func Note[T Number](x T) T {
	Observe(uint64(x))
	return x
}

//go:noinline
func Hide[T any](x T) T { return x }

// Repeat is recursive, so that the compiler may copy it for f but cannot inline it.
func Repeat[T, R any](depth int, f func(T) R, x T) (result R) {
	if depth > 0 {
		Repeat(depth-1, f, x)
	}
	for range 2 {
		result = f(x)
	}
	return result
}

func Choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// Fit keeps a float within the range where conversion to an integer is defined.
func Fit(x, low, high float64) float64 { return Choose(x > low && x < high, x, 0) }

// Cut keeps strings short, though longer than a buffer in the frame.
func Cut(s string) string { return s[:min(len(s), 45)] }

// Clip hides the capacity that append chose, and keeps slices short.
func Clip[T any](s []T) []T { return s[:min(len(s), 80):min(len(s), 80)] }

//go:noinline
func Series[T Number](length uint8, step T) []T {
	s := make([]T, length%70+1)
	for i := range s {
		s[i] = T(i*i-40) * step
	}
	return s
}

func Count(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func Items[T any](s []T) func(func(T) bool) {
	return func(yield func(T) bool) {
		for _, item := range s {
			if !yield(item) {
				return
			}
		}
	}
}

func Alternate[T any](items func(func(T) bool)) func(func(T) bool) {
	return func(yield func(T) bool) {
		skip := true
		for item := range items {
			if skip = !skip; !skip && !yield(item) {
				break
			}
		}
	}
}

// Closing is an iterator with a deferred call, which keeps it from being inlined.
func Closing[T any](items func(func(T) bool)) func(func(T) bool) {
	return func(yield func(T) bool) {
		defer Observe(7)
		items(yield)
	}
}
