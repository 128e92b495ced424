package main

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// A diagnostic is a fault in the user's source.
type diagnostic struct {
	pos     token.Position
	message string
}

type diagnostics []diagnostic

// As many as gc prints.
const maxDiagnostics = 10

func (d *diagnostics) add(pos token.Position, format string, args ...any) {
	*d = append(*d, diagnostic{pos, fmt.Sprintf(format, args...)})
}

// Error lists the first faults in source order, one to a line.
func (d diagnostics) Error() string {
	sorted := slices.Clone(d)
	slices.SortStableFunc(sorted, func(a, b diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.pos.Filename, b.pos.Filename),
			cmp.Compare(a.pos.Line, b.pos.Line),
			cmp.Compare(a.pos.Column, b.pos.Column),
		)
	})
	var lines []string
	for i, fault := range slices.Compact(sorted) {
		if i == maxDiagnostics {
			lines = append(lines, fmt.Sprintf("%s: too many errors", fault.pos))
			break
		}
		lines = append(lines, fmt.Sprintf("%s: %s", fault.pos, fault.message))
	}
	return strings.Join(lines, "\n")
}
