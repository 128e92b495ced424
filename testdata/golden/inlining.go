// Small functions of other packages are inlined, and what they allocate can stay in the frame.
package p

import "bytes"

func Remaining(data []byte) int64 { return bytes.NewReader(data).Size() }
