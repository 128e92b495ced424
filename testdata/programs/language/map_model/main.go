// Maps of each specialised key type agree with a slice through seeded inserts and deletes,
// also when reflect, which takes the library's paths, does half of the work.
package main

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
)

func check[K comparable](size int, key func(int) K) {
	random := rand.New(rand.NewPCG(uint64(size), 1))
	keys, model, live := make([]K, size), make([]int, size), 0
	for i := range keys {
		keys[i] = key(i)
	}
	m := map[K]int{}
	for step := 1; step <= 12*size+200; step++ {
		i, byReflect := random.IntN(size), random.IntN(2) == 0
		if got, ok := m[keys[i]]; got != model[i] || ok != (model[i] != 0) || len(m) != live {
			panic(fmt.Sprint("wrong at step ", step, " of size ", size))
		}
		if model[i] != 0 {
			live--
		}
		// Phases of growth and of shrinking leave tombstones, and empty the small maps.
		switch inserts := random.IntN(4) < 3-step/(2*size)%3; {
		case inserts && byReflect:
			reflect.ValueOf(m).SetMapIndex(reflect.ValueOf(keys[i]), reflect.ValueOf(model[i]+step))
			model[i] += step
		case inserts:
			m[keys[i]] += step
			model[i] += step
		case byReflect:
			reflect.ValueOf(m).SetMapIndex(reflect.ValueOf(keys[i]), reflect.Value{})
			model[i] = 0
		default:
			delete(m, keys[i])
			model[i] = 0
		}
		if model[i] != 0 {
			live++
		}
	}
	total := 0
	for _, value := range m {
		total += value
	}
	fmt.Print(len(m), ":", total, " ")
}

func main() {
	for _, size := range []int{2, 8, 9, 100, 3000} {
		check(size, func(i int) int32 { return int32(i) })
		check(size, func(i int) [2]int32 { return [2]int32{0, int32(i)} })
		check(size, func(i int) *int { return &i })
		check(size, func(i int) string { return strings.Repeat("k", i%70) + fmt.Sprint(i) })
		fmt.Println()
	}
}
