// Huge prints a program of a given size, for scripts/bench-rebuild.
//
//	huge functions|statements|elements COUNT
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
)

var kinds = map[string]func(out io.Writer, count int){"functions": functions, "statements": statements, "elements": elements}

var random = rand.New(rand.NewPCG(1, 2))

const prelude = `package main

type state struct {
	numbers []int
	names   map[int]string
	text    string
}

//go:noinline
func (s *state) note(n int) { s.numbers[n&63] += n }

//go:noinline
func newState() *state { return &state{numbers: make([]int, 64), names: map[int]string{}} }

`

func main() {
	if len(os.Args) != 3 || kinds[os.Args[1]] == nil {
		log.Fatal("usage: huge functions|statements|elements COUNT")
	}
	count, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	out := bufio.NewWriter(os.Stdout)
	out.WriteString(prelude)
	kinds[os.Args[1]](out, count)
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}

// statement prints one that uses the variables s, a and b.
func statement(out io.Writer) {
	forms := []string{
		"a = a*%d + b",
		"b ^= a>>3 + %d",
		"s.numbers[a&63] += b + %d",
		"a += s.numbers[(b+%d)&63]",
		"if a&7 == 3 { b += len(s.text) + %d }",
		"s.note(a + %d)",
		"s.names[b&15] = \"name %d\"",
		"s.text = s.names[(a+%d)&15]",
	}
	fmt.Fprintf(out, "\t"+forms[random.IntN(len(forms))]+"\n", 2*random.IntN(5000)+1)
}

// functions prints a package of ordinary functions, some with loops, that call each other.
func functions(out io.Writer, count int) {
	for i := range count {
		fmt.Fprintf(out, "func f%d(s *state, a, b int) int {\n", i)
		for range 4 {
			statement(out)
		}
		if i%4 == 3 {
			fmt.Fprintf(out, "\tfor _, n := range s.numbers {\n\t\ta += n ^ b\n\t}\n\tb += f%d(s, b, a)\n", i-1-random.IntN(3))
		}
		fmt.Fprint(out, "\treturn a + b\n}\n\n")
	}
	fmt.Fprint(out, "var all = []func(*state, int, int) int{\n")
	for i := range count {
		fmt.Fprintf(out, "\tf%d,\n", i)
	}
	fmt.Fprint(out, "}\n\nfunc main() {\n\ts, sum := newState(), 0\n\tfor i, f := range all {\n\t\tsum = f(s, sum, i)\n\t}\n\tprintln(sum)\n}\n")
}

func statements(out io.Writer, count int) {
	fmt.Fprint(out, "func main() {\n\ts := newState()\n\ta, b := len(s.numbers), len(s.names)\n")
	for range count {
		statement(out)
	}
	fmt.Fprint(out, "\tprintln(a, b)\n}\n")
}

func elements(out io.Writer, count int) {
	fmt.Fprint(out, "var table = []uint32{\n")
	for range count {
		fmt.Fprintf(out, "\t%d,\n", random.Uint32())
	}
	fmt.Fprint(out, "}\n\nfunc main() {\n\tsum := uint32(0)\n\tfor _, n := range table {\n\t\tsum = sum*31 + n\n\t}\n\tprintln(sum)\n}\n")
}
