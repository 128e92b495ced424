// Signals reach the program when it asks for them, and otherwise do what they do under gc.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

func raise(s syscall.Signal) { syscall.Kill(os.Getpid(), s) }

var children = []struct {
	name string
	run  func()
}{
	{"term", func() { raise(syscall.SIGTERM) }},
	{"dropped", func() { raise(syscall.SIGUSR1) }},
	{"ignored", func() { signal.Ignore(syscall.SIGTERM); raise(syscall.SIGTERM) }},
	{"stopped", func() {
		c := make(chan os.Signal, 1)
		signal.Notify(c, syscall.SIGTERM)
		signal.Stop(c)
		raise(syscall.SIGTERM)
	}},
	{"quit", func() { raise(syscall.SIGQUIT) }},
	{"pipe", func() {
		in, out, _ := os.Pipe()
		in.Close()
		_, err := out.WriteString("only an error")
		syscall.Dup3(int(out.Fd()), 1, 0)
		fmt.Println(err)
	}},
}

func main() {
	for _, child := range children {
		if len(os.Args) > 1 && os.Args[1] == child.name {
			child.run()
			time.Sleep(300 * time.Millisecond)
			return
		}
	}
	c := make(chan os.Signal, 1)
	signal.Notify(c, syscall.SIGHUP, syscall.SIGUSR2, syscall.SIGQUIT)
	for _, s := range []syscall.Signal{syscall.SIGHUP, syscall.SIGUSR2, syscall.SIGQUIT} {
		raise(s)
		fmt.Println("received", <-c)
	}
	self, _ := os.Executable()
	for _, child := range children {
		output, err := exec.Command(self, child.name).CombinedOutput()
		fmt.Println(child.name, err, strings.Contains(string(output), "SIGQUIT: quit"), strings.Contains(string(output), "main.main("))
	}
}
