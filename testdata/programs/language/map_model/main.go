// Maps of each specialised key type agree with a slice through seeded inserts and deletes,
// also when reflect, which takes the library's paths, does half of the work.
// A range sees each entry as the language promises, whatever is added and deleted meanwhile.
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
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
	for _, changes := range []int{0, 1, 6} {
		checkRange(keys, changes)
	}
}

// checkRange makes that many changes at each step of a range. The value of each key is its index.
func checkRange[K comparable](keys []K, changes int) {
	m := map[K]int{}
	present, isDue, seen := make([]bool, len(keys)), make([]bool, len(keys)), make([]bool, len(keys))
	for i := range len(keys)/(changes+1) + len(keys)%2*min(changes, 1) {
		m[keys[i]], present[i], isDue[i] = i, true, true
	}
	for key, i := range m {
		if key != keys[i] || !present[i] || seen[i] {
			panic(fmt.Sprint("wrong entry in a range of size ", len(keys)))
		}
		seen[i], isDue[i] = true, false
		for range changes {
			if other := rand.IntN(len(keys)); rand.IntN(4) == 0 {
				delete(m, keys[other])
				present[other], isDue[other], seen[other] = false, false, false
			} else {
				m[keys[other]], present[other] = other, true
			}
		}
	}
	if slices.Contains(isDue, true) {
		panic(fmt.Sprint("a range of size ", len(keys), " missed an entry"))
	}
}

type number int

func (n number) String() string { return "number" }

type label struct {
	text string
	rank int8
}

func (l *label) String() string { return l.text }

func mixed(i int) any {
	return []any{i, number(i - 1), &label{}, fmt.Sprint(i), float64(i), [1]int32{int32(i)}, label{fmt.Sprint(i), 1}}[i%7]
}

// checkOddKeys covers keys that are not equal to themselves, equal but not the same, or without a hash.
func checkOddKeys() {
	floats := map[float64]int{0: 1}
	for range 2000 {
		floats[math.NaN()]++
	}
	floats[math.Copysign(0, -1)]++
	for key, value := range floats {
		if key == 0 {
			fmt.Println(len(floats), key, value)
		}
	}
	for _, m := range []map[any]int{nil, {}, {1: 1}} {
		for _, use := range []func(){func() { _ = m[m] }, func() { delete(m, m) }, func() { m[m] = 1 }} {
			func() {
				defer func() { fmt.Println(recover()) }()
				use()
			}()
		}
		fmt.Println(m[1], m[nil])
	}
}

func main() {
	for _, size := range []int{2, 8, 9, 100, 3000} {
		check(size, func(i int) int32 { return int32(i) })
		check(size, func(i int) [2]int32 { return [2]int32{0, int32(i)} })
		check(size, func(i int) *int { return &i })
		check(size, func(i int) string { return strings.Repeat("k", i%70) + fmt.Sprint(i) })
		check(min(size, 256), func(i int) byte { return byte(i) })
		check(size, func(i int) int16 { return int16(i) })
		check(size, func(i int) [2]int { return [2]int{i % 3, i / 3} })
		check(size, func(i int) [3]int32 { return [3]int32{1, 2, int32(i)} })
		check(size, func(i int) [17]int { return [17]int{16: i} })
		check(size, func(i int) label { return label{fmt.Sprint(i / 2), int8(i % 2)} })
		check(size, mixed)
		check(size, func(i int) fmt.Stringer { return []fmt.Stringer{number(i), &label{}}[i%2] })
		fmt.Println()
	}
	checkOddKeys()
}
