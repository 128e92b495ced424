// Under a limit on writable memory, as `ulimit -d` sets, the heap gets most of it.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
)

const gibibyte = 1 << 30

var kept [][]byte

func main() {
	if len(os.Args) > 1 {
		limit, _ := strconv.Atoi(os.Args[1])
		// The blocks are never touched, so they take no real memory.
		for range limit * 6 {
			kept = append(kept, make([]byte, gibibyte/8))
		}
		fmt.Println(len(kept), "blocks fit in", limit, "GiB")
		return
	}
	self, _ := os.Executable()
	for _, limit := range []int{3, 5} {
		const script = `ulimit -d $(($1 << 20)) && exec "$0" "$1"`
		output, err := exec.Command("sh", "-c", script, self, strconv.Itoa(limit)).CombinedOutput()
		fmt.Printf("%.40s%v\n", output, err)
	}
}
