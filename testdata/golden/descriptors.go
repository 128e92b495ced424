// A package describes its named types, and their pointer types, for the others.
package p

type Celsius float64

func (c Celsius) Freezing() bool { return c <= 0 }
