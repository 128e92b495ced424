// Objects stay alive while their only pointers move about during marking: between small objects,
// slices, a large array, a map, a channel, variables, new objects and stacks.
package main

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"weak"
)

// A parcel can tell whether it or its contents have been freed and used again.
type parcel struct {
	number int
	label  string
	inner  *parcel
}

func newParcel(number int) *parcel {
	return &parcel{number, strconv.Itoa(number), &parcel{number: ^number}}
}

func (p *parcel) check() {
	if p.label != strconv.Itoa(p.number) || p.inner.number != ^p.number {
		panic("a live object was freed")
	}
}

type box struct{ held *parcel }

type shelves struct {
	boxes  []*box
	rows   [][]*parcel
	large  []*parcel
	named  map[int]*parcel
	queue  chan *parcel
	weakly weak.Pointer[parcel]
}

const workers = 4

var variables [workers][16]*parcel

func parcels(count int) []*parcel {
	made := make([]*parcel, count)
	for index := range made {
		made[index] = newParcel(rand.Int())
	}
	return made
}

func newShelves(size int) *shelves {
	s := &shelves{large: parcels(size), named: map[int]*parcel{}, queue: make(chan *parcel, 100)}
	for index, p := range parcels(size) {
		s.boxes = append(s.boxes, &box{p})
		s.named[index] = newParcel(index)
	}
	for range size / 100 {
		s.rows = append(s.rows, parcels(1+rand.IntN(200)))
	}
	for _, p := range parcels(cap(s.queue)) {
		s.queue <- p
	}
	return s
}

// swap leaves a parcel in a random place, and takes the one that was there.
func (s *shelves) swap(worker int, p *parcel) (taken *parcel) {
	index := rand.IntN(len(s.large))
	switch rand.IntN(8) {
	case 0:
		taken, s.boxes[index].held = s.boxes[index].held, p
	case 1:
		taken, s.boxes[index] = s.boxes[index].held, &box{p}
	case 2:
		row := s.rows[index%len(s.rows)]
		taken = row[0]
		copy(row, row[1:])
		row[len(row)-1] = p
	case 3:
		taken, s.large[index] = s.large[index], p
	case 4:
		taken, s.named[index] = s.named[index], p
	case 5:
		taken = <-s.queue
		s.queue <- p
	case 6:
		taken, variables[worker][index%16] = variables[worker][index%16], p
	case 7:
		if other := s.weakly.Value(); other != nil {
			other.check()
		}
		if index%1000 == 0 {
			s.weakly = weak.Make(p)
		}
		taken = newParcel(p.number)
	}
	return taken
}

var garbage [workers][]*parcel

// churn goes on until there have been that many collections.
func churn(size int, collections uint32) {
	var ready, done sync.WaitGroup
	ready.Add(workers)
	for worker := range workers {
		done.Go(func() {
			s, held := newShelves(size), newParcel(worker)
			copy(variables[worker][:], parcels(16))
			ready.Done()
			ready.Wait()
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			for first := stats.NumGC; stats.NumGC < first+collections; runtime.ReadMemStats(&stats) {
				for range 5000 {
					held = s.swap(worker, held)
					held.check()
					garbage[worker] = make([]*parcel, rand.IntN(100))
				}
				if size < 10_000 && rand.IntN(20) == 0 {
					runtime.GC()
				}
			}
			for range 8 * size {
				held = s.swap(worker, held)
				held.check()
			}
		})
	}
	done.Wait()
}

func run(arguments []string, settings ...string) {
	self, _ := os.Executable()
	command := exec.Command(self, arguments...)
	command.Env = append(os.Environ(), settings...)
	output, err := command.Output()
	fmt.Printf("%v: %s%v\n", settings, output, err)
}

func main() {
	if len(os.Args) == 1 {
		for _, processors := range []string{"1", "2", "8"} {
			run([]string{"small"}, "LLGO_GC_CONCURRENT=1", "LLGO_GC_STRESS="+processors, "GOMAXPROCS="+processors)
		}
		run([]string{"server"})
		return
	}
	if os.Args[1] == "small" {
		churn(5000, 40)
	} else {
		// This and the size of the heap make marking concurrent.
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			panic(err)
		}
		go listener.Accept()
		churn(60_000, 3)
	}
	fmt.Print("intact ")
}
