// Types that reflect makes at run time, and signatures that use every part of the calling convention.
package main

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
)

type Named struct{ Text string }

func (n Named) String() string { return "<" + n.Text + ">" }

func (n Named) Spread(a int8, x float32, b [2]string, y complex128, c [9]int16) (int8, [5]float64, bool) {
	return -a, [5]float64{float64(x), real(y), imag(y), float64(c[8])}, b[1] == n.Text
}

var garbage []*int

func churn() {
	runtime.GC()
	for n := range 20000 {
		garbage = append(garbage[:0], &n)
	}
}

// survives stores pointers in a type too large for reflect to give it a pointer mask.
func survives() bool {
	cell := reflect.StructOf([]reflect.StructField{
		{Name: "Filler", Type: reflect.TypeFor[[3]uintptr]()},
		{Name: "P", Type: reflect.TypeFor[*int]()},
	})
	outer := reflect.StructOf([]reflect.StructField{
		{Name: "Skip", Type: reflect.TypeFor[int]()},
		{Name: "Cells", Type: reflect.ArrayOf(9000, cell)},
	})
	cells := reflect.MakeSlice(reflect.SliceOf(outer), 2, 2).Index(1).Field(1)
	for index := range cells.Len() {
		cells.Index(index).Field(1).Set(reflect.ValueOf(new(-index)))
	}
	churn()
	for index := range cells.Len() {
		if cells.Index(index).Field(1).Elem().Int() != int64(-index) {
			return false
		}
	}
	return true
}

func relay[F any](f F) F {
	target := reflect.ValueOf(f)
	return reflect.MakeFunc(target.Type(), target.Call).Interface().(F)
}

func main() {
	fmt.Println(survives())
	fmt.Println(reflect.SliceOf(reflect.TypeFor[Named]()) == reflect.TypeFor[[]Named](),
		reflect.MapOf(reflect.TypeFor[string](), reflect.TypeFor[[2]Named]()) == reflect.TypeFor[map[string][2]Named]())

	embedding := reflect.New(reflect.StructOf([]reflect.StructField{
		{Name: "Named", Type: reflect.TypeFor[Named](), Anonymous: true},
	})).Elem()
	embedding.Field(0).Field(0).SetString("inside")
	_, isError := embedding.Interface().(error)
	fmt.Println(embedding.Interface().(fmt.Stringer).String(), isError, embedding.Type())

	key := reflect.StructOf([]reflect.StructField{
		{Name: "S", Type: reflect.TypeFor[string]()},
		{Name: "V", Type: reflect.TypeFor[any]()},
	})
	table := reflect.MakeMap(reflect.MapOf(key, reflect.TypeFor[[20]int]()))
	boxed := map[any]int{}
	for n := range 300 {
		each := reflect.New(key).Elem()
		each.Field(0).SetString(strings.Repeat("k", n%10))
		each.Field(1).Set(reflect.ValueOf(float64(n % 7)))
		table.SetMapIndex(each, reflect.ValueOf([20]int{n}))
		boxed[each.Interface()]++
	}
	fmt.Println(table.Len(), len(boxed))

	pipe := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, key), 1)
	fmt.Println(pipe.TrySend(reflect.Zero(key)), pipe.TrySend(reflect.Zero(key)), pipe.Len())
	pipe.Close()
	for range 2 {
		fmt.Println(pipe.TryRecv())
	}

	grown := reflect.ValueOf(&[]int16{1, 2, 3}).Elem()
	grown.Grow(6)
	fmt.Println(grown.Slice(0, grown.Cap()))

	spread := reflect.ValueOf(Named{"b"}).MethodByName("Spread").Interface()
	fmt.Println(relay(spread.(func(int8, float32, [2]string, complex128, [9]int16) (int8, [5]float64, bool)))(
		5, 1.5, [2]string{"a", "b"}, 2+3i, [9]int16{8: -9}))
	fmt.Println(relay(func(a, b, c, d, e float64, f [4]float32, g uint8, h, i, j []byte, k int16) (bool, uint8, int16, float32) {
		return len(j) == 2, g + h[0] + i[0], k, f[3] + float32(a+b+c+d+e)
	})(1, 2, 3, 4, 5, [4]float32{3: 0.5}, 200, []byte{1}, []byte{2}, []byte{3, 4}, -300))

	params, args := make([]reflect.Type, 120), make([]reflect.Value, 120)
	for index := range params {
		params[index], args[index] = reflect.TypeFor[[8]int](), reflect.ValueOf([8]int{7: index})
	}
	fmt.Println(reflect.MakeFunc(reflect.FuncOf(params, params[:1], false), func(in []reflect.Value) []reflect.Value {
		return in[119:]
	}).Call(args)[0])
}
