// The first turn runs ahead of a loop that loads a slice which does not change.
package p

func Fill(row *struct{ Cells []int8 }, count int) {
	for i := 0; i < count; i++ {
		row.Cells[i] = 1
	}
}
