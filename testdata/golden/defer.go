// A deferred call is made directly, and only one that may recover marks a point to resume at.
package p

//go:noinline
func release() {}

func Plain(work func()) {
	defer release()
	work()
}

func Guarded(work func()) (failed bool) {
	defer func() { failed = recover() != nil }()
	work()
	return false
}
