// Division and shifts are guarded, so that LLVM meets nothing undefined.
package p

func Divide(x, y int32) int32 { return x / y }

func Shift(x uint8, count int) uint8 { return x << count }

func Truncate(x float64) int16 { return int16(x) }
