// Deadlines and Close end a wait for a descriptor.
package main

import (
	"errors"
	"fmt"
	"os"
	"time"
)

func main() {
	in, out, _ := os.Pipe()
	read := func(label string, atLeast time.Duration) {
		start := time.Now()
		n, err := in.Read(make([]byte, 8))
		fmt.Println(label, n, errors.Unwrap(err), time.Since(start) >= atLeast)
	}
	soon := func(action func()) { time.AfterFunc(10*time.Millisecond, action) }

	in.SetReadDeadline(time.Now().Add(20 * time.Millisecond))
	read("expires", 0)
	out.WriteString("abc")
	read("stays expired", 0)
	in.SetReadDeadline(time.Time{})
	read("cleared", 0)

	in.SetDeadline(time.Now().Add(time.Millisecond))
	in.SetDeadline(time.Now().Add(300 * time.Millisecond))
	read("extended", 50*time.Millisecond)

	in.SetDeadline(time.Now().Add(time.Hour))
	soon(func() { in.SetReadDeadline(time.Now().Add(time.Millisecond)) })
	read("shortened", 0)

	in.SetDeadline(time.Now().Add(time.Hour))
	soon(func() { out.WriteString("x") })
	read("met", 0)

	soon(func() { in.Close() })
	read("closed", 0)

	in, out, _ = os.Pipe()
	out.SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
	n, err := out.Write(make([]byte, 4<<20))
	fmt.Println("full", n > 0 && n < 4<<20, errors.Unwrap(err), in.Close())
}
