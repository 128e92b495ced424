// A method call goes through the itab, unless the dynamic type is in sight.
package p

import "io"

func Close(c io.Closer) error { return c.Close() }

func Known(r *io.SectionReader) int64 {
	return interface{ Size() int64 }(r).Size()
}

func Test(x any) bool {
	_, ok := x.(*io.PipeReader)
	return ok
}
