// Values reach the runtime through the frame, and go takes a closure.
package p

func Forward(in <-chan int, out chan<- int) {
	select {
	case v := <-in:
		go send(out, v)
	default:
	}
}

func send(out chan<- int, v int) { out <- v }
