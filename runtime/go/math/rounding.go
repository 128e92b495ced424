package math

// Rounding without SSE4.1, in few enough instructions to inline and without
// branches that depend on the fraction.

const (
	haveArchFloor = true
	haveArchCeil  = true
	haveArchTrunc = true
)

// From this magnitude on, every float64 is an integer.
const leastWithoutFraction = 1 << 52

// nearestInteger relies on the sum having no bits left for a fraction.
func nearestInteger(x float64) float64 {
	shift := Copysign(leastWithoutFraction, x)
	return float64(x+shift) - shift
}

// oneIf gives 1 or 0.
func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func archFloor(x float64) float64 {
	if !(Abs(x) < leastWithoutFraction) {
		return x
	}
	nearest := nearestInteger(x)
	return Copysign(nearest-oneIf(nearest > x), x)
}

func archCeil(x float64) float64 {
	return -archFloor(-x)
}

func archTrunc(x float64) float64 {
	return Copysign(archFloor(Abs(x)), x)
}
