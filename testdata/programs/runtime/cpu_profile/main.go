// A program that asks for a CPU profile goes on, and gets a well-formed one each time.
package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
)

func main() {
	// A runtime that takes no samples says so there.
	os.Stderr.Close()
	for range 2 {
		var profile bytes.Buffer
		fmt.Println(pprof.StartCPUProfile(&profile))
		pprof.StopCPUProfile()
		unpacked, err := gzip.NewReader(&profile)
		if err != nil {
			panic(err)
		}
		text, err := io.ReadAll(unpacked)
		fmt.Println(bytes.Contains(text, []byte("nanoseconds")), err)
	}
}
