// The text of crash reports and stack dumps, apart from addresses, arguments and folders.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

type code int16
type label string
type shy struct{}

func (shy) String() string { panic("no comment") }

//go:noinline
func descend(levels int) int {
	if levels == 0 {
		panic("bottom")
	}
	return descend(levels-1) + 1
}

//go:noinline
func sleeper(wake chan int) { <-wake }

func startSleeper() {
	go sleeper(make(chan int))
	time.Sleep(20 * time.Millisecond)
}

func withSleeper() {
	startSleeper()
	panic(1.5e10)
}

func nested() {
	defer func() { recover(); panic(errors.New("second\nline")) }()
	panic(code(-3))
}

func repanicked() {
	defer func() { panic(recover()) }()
	panic(label("again"))
}

func fatalInPanic() {
	defer new(sync.Mutex).Unlock()
	panic(complex64(2i))
}

func dump() {
	startSleeper()
	buffer := make([]byte, 4096)
	os.Stderr.Write(buffer[:runtime.Stack(buffer, true)])
	println(1+2i, 1e6, float32(0.1), -7, uint8(200), true, 'x')
}

func raised() { debug.SetTraceback("all"); withSleeper() }
func long()   { descend(200) }
func shyly()  { panic(shy{}) }

func racing() {
	runtime.GOMAXPROCS(2)
	shared := map[int]int{}
	write := func() {
		for n := 0; ; n++ {
			shared[n%8] = n
		}
	}
	go write()
	write()
}

// mirrored sends the report to standard output instead.
func mirrored() {
	debug.SetCrashOutput(os.Stdout, debug.CrashOptions{})
	os.Stderr.Close()
	panic(uintptr(7))
}

var deaths = []struct {
	name, traceback string
	die             func()
	lines           int
}{
	{"nested", "", nested, 99},
	{"repanicked", "none", repanicked, 99},
	{"fatal", "none", fatalInPanic, 99},
	{"all", "all", withSleeper, 99},
	{"raised", "", raised, 99},
	{"dump", "", dump, 99},
	{"shy", "", shyly, 1},
	{"long", "", long, 0},
	{"racing", "", racing, 1},
	{"mirrored", "none", mirrored, 99},
	{"core", "crash", nested, 1},
}

var (
	noise  = regexp.MustCompile(`(?m)\([^()]*\)$| \+0x[0-9a-f]+$`)
	folder = regexp.MustCompile(`\t\S*/(\w+\.go)`)
	id     = regexp.MustCompile(`goroutine \d\d+|goroutine [2-9]`)
	own    = regexp.MustCompile(`panic\.go:\d+`)
	line   = regexp.MustCompile(`.*\n`)
	elided = regexp.MustCompile(`\.\.\.\d+ frames elided\.\.\.\n`)
)

func main() {
	for _, death := range deaths {
		if len(os.Args) > 1 {
			if os.Args[1] == death.name {
				death.die()
			}
			continue
		}
		self, _ := os.Executable()
		child := exec.Command("sh", "-c", `ulimit -c 0; exec "$0" "$1"`, self, death.name)
		child.Env = []string{"GOTRACEBACK=" + death.traceback}
		output, _ := child.CombinedOutput()
		head, rest := line.Find(output), output[len(line.Find(output)):]
		text := folder.ReplaceAllString(noise.ReplaceAllString(string(rest), ""), "\t$1")
		text = own.ReplaceAllString(id.ReplaceAllString(text, "goroutine N"), "panic.go")
		fmt.Printf("== %s: %v\n%s%s", death.name, child.ProcessState, head, elided.FindString(text))
		for _, each := range line.FindAllString(text, max(death.lines-1, 0)) {
			fmt.Print(each)
		}
	}
}
