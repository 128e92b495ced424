// A recursive function is copied for a known closure, and takes its bindings instead.
package p

func each(count int, visit func(int)) {
	if count > 0 {
		each(count-1, visit)
		visit(count)
	}
}

func Total(total *int) { each(9, func(n int) { *total += n }) }
