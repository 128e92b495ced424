// What the library reads from the runtime: settings, metrics, profiles and functions.
package main

import (
	"bytes"
	"context"
	"fmt"
	"hash/maphash"
	"os"
	"reflect"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"strings"
	"syscall"
	"time"
)

//go:noinline
func waiter(started, stop chan int) {
	started <- 1
	<-stop
}

func callerNames() (names []string) {
	pcs := make([]uintptr, 10)
	for _, pc := range pcs[:runtime.Callers(0, pcs)] {
		names = append(names, runtime.FuncForPC(pc-1).Name())
	}
	return names
}

func metric(name string) metrics.Value {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value
}

func main() {
	fmt.Println(runtime.Compiler, strings.HasPrefix(runtime.Version(), "go1."), callerNames())
	function := runtime.FuncForPC(reflect.ValueOf(waiter).Pointer())
	_, line := function.FileLine(function.Entry())
	fmt.Println(function.Name(), line, runtime.FuncForPC(1) == nil, (*runtime.Func)(nil).Name() == "")

	started, stop := make(chan int), make(chan int)
	pprof.Do(context.Background(), pprof.Labels("job", "wait"), func(context.Context) {
		for range 3 {
			go waiter(started, stop)
			<-started
		}
	})
	time.Sleep(20 * time.Millisecond)
	var profile bytes.Buffer
	pprof.Lookup("goroutine").WriteTo(&profile, 1)
	for _, part := range []string{"total 4", "\n3 @", `{"job":"wait"}`, "main.waiter+"} {
		fmt.Println(strings.Contains(profile.String(), part))
	}

	runtime.GC()
	fmt.Println(metric("/gc/cycles/forced:gc-cycles").Uint64(), metric("/no/such:metric").Kind() == metrics.KindBad)
	const counter = "/godebug/non-default-behavior/asynctimerchan:events"
	before := metric(counter).Uint64()
	os.Setenv("GODEBUG", "asynctimerchan=1")
	fmt.Println(cap(time.NewTimer(time.Hour).C), metric(counter).Uint64() > before)
	os.Unsetenv("GODEBUG")
	fmt.Println(cap(time.NewTimer(time.Hour).C))

	seed := maphash.MakeSeed()
	fmt.Println(maphash.String(seed, "key") == maphash.Bytes(seed, []byte("key")),
		maphash.Comparable(seed, any(1.0)) != maphash.Comparable(seed, any(2.0)))

	var now syscall.Timeval
	fmt.Println(syscall.Gettimeofday(&now), time.Since(time.Unix(now.Unix())).Abs() < time.Minute, syscall.Close(-1))

	defer func() { fmt.Println(recover()) }()
	var pinner runtime.Pinner
	pinner.Pin(&now)
	pinner.Unpin()
	pinner.Pin(1)
}
