// What the runtime computes for conversions, append, map keys, complex division and rounding.
package main

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"math/rand/v2"
)

var kept any

func capacities[T any]() (seen []int) {
	var slice []T
	for range 3000 {
		if slice = append(slice, *new(T)); len(seen) == 0 || cap(slice) != seen[len(seen)-1] {
			seen, kept = append(seen, cap(slice)), slice
		}
	}
	return seen
}

func attempt(body func()) {
	defer func() { fmt.Println(recover()) }()
	body()
}

// digest sums up a function on the edge cases and on seeded inputs. All NaNs count as one.
func digest(edges []float64, f func(float64) float64) uint64 {
	sum, random := fnv.New64a(), rand.New(rand.NewPCG(1, 2))
	for _, x := range edges {
		fmt.Fprint(sum, f(x), f(-x))
	}
	for range 3000 {
		fmt.Fprint(sum, f(math.Ldexp(random.NormFloat64(), random.IntN(70)-10)))
	}
	return sum.Sum64()
}

type key struct {
	_ int
	f float32
	s [2]string
	v any
}

func main() {
	fmt.Println(capacities[[3]byte](), capacities[*int](), capacities[[5]string]())

	broken := "a\xffé\xed\xa0\x80世\xf4\x90\x80\x80😀\xe4\xb8"
	fmt.Printf("%x\n", []rune(broken))
	for index, r := range broken {
		fmt.Printf("%d:%x ", index, r)
	}
	wide := int64(1<<32 + 'x')
	fmt.Printf("%q %q\n", string([]rune{-1, 0xd800, 0x10ffff, 0x110000, 'é', 0}), string(rune(wide)))

	zero := math.Copysign(0, -1)
	floats := map[float64]int{0: 1, math.NaN(): 2}
	floats[zero]++
	floats[math.NaN()]++
	keys := map[any]int{}
	for n := range 200 {
		keys[key{f: float32(n%2) * float32(zero), s: [2]string{fmt.Sprint(n % 5)}, v: complex(0, float64(n%3))}]++
	}
	fmt.Println(len(floats), floats[0], len(keys), len(maps.Clone(keys)))
	attempt(func() { keys[key{v: []int{}}]++ })
	attempt(func() { kept = any(key{v: floats}) == any(key{v: floats}) })

	edges := []float64{0, 0.25, 0.5, 1, 1.5, 2.5, 1<<52 - 0.5, 1 << 52, 1<<53 + 2, 1e300, 5e-324, math.Inf(1), math.NaN()}
	quotients := fnv.New64a()
	for _, a := range edges {
		for _, b := range edges {
			for _, c := range edges {
				fmt.Fprint(quotients, complex(a, -b)/complex(c, a), complex(-c, b)/complex(b, a))
			}
		}
	}
	fmt.Println(quotients.Sum64(), digest(edges, math.Floor), digest(edges, math.Ceil), digest(edges, math.Trunc))
	for _, x := range []float64{0, 1, -1, 709, 710, -708, -740, -746, -1e300, math.Inf(-1), math.Inf(1), math.NaN()} {
		fmt.Printf("%.12g ", math.Exp(x))
	}
	fmt.Println()
}
