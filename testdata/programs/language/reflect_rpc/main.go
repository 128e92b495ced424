// net/rpc and text/template find methods that no code names.
package main

import (
	"fmt"
	"net"
	"net/rpc"
	"os"
	"text/template"
)

type Arith struct{}

type Pair struct{ A, B int }

func (*Arith) Multiply(pair Pair, product *int) error {
	*product = pair.A * pair.B
	return nil
}

func (p Pair) Swapped() *Swap { return &Swap{p.B, p.A} }

// Only the signature of Swapped leads to this type.
type Swap struct{ first, second int }

func (s *Swap) Text(separator string) string { return fmt.Sprint(s.first, separator, s.second) }

func main() {
	near, far := net.Pipe()
	server := rpc.NewServer()
	fmt.Println(server.Register(new(Arith)))
	go server.ServeConn(far)
	var product int
	err := rpc.NewClient(near).Call("Arith.Multiply", Pair{6, 7}, &product)
	fmt.Println(product, err)

	page := template.Must(template.New("").Parse(`{{.Swapped.Text "/"}}` + "\n"))
	fmt.Println(page.Execute(os.Stdout, Pair{1, 2}))
}
