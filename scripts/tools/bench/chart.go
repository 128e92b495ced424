package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart's measures, in pixels. Its scale is logarithmic, and what lies beyond it is drawn at its end.
const (
	chartWidth, plotLeft, plotRight = 760, 250, 700
	rowHeight, margin               = 17, 40
	leftmost, rightmost             = 0.25, 32.0
)

func chartX(speedUp float64) float64 {
	return plotLeft + (plotRight-plotLeft)*math.Log(min(max(speedUp, leftmost), rightmost)/leftmost)/math.Log(rightmost/leftmost)
}

// chart has a row for each group, with a dot for each result and a bar at their mean.
func chart(results []result) string {
	var rows strings.Builder
	y := margin
	row := func(title, weight string, results, dots []result) {
		y += rowHeight
		fmt.Fprintf(&rows, `<g transform="translate(0 %d)" font-weight="%s">`, y, weight)
		fmt.Fprintf(&rows, `<text x="%d" y="4" text-anchor="end">%s</text>`, plotLeft-10, html.EscapeString(title))
		for _, r := range dots {
			colour := "#2a6fb0"
			if r.speedUp() < 1 {
				colour = "#d1492e"
			}
			fmt.Fprintf(&rows, `<circle cx="%.1f" r="4" fill="%s" opacity=".7"/>`, chartX(r.speedUp()), colour)
		}
		fmt.Fprintf(&rows, `<path d="M%.1f -7v14" stroke="#000" stroke-width="2"/>`, chartX(mean(results)))
		fmt.Fprintf(&rows, `<text x="%d" y="4">%.2f</text></g>`+"\n", plotRight+15, mean(results))
	}
	for _, s := range suites {
		counted := s.counted(results)
		row(s.title, "bold", counted, nil)
		for _, group := range groups(counted) {
			row(group[0].group, "normal", group, group)
		}
		y += rowHeight / 2
	}

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`+"\n", chartWidth, y+margin)
	svg.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	svg.WriteString(`<text x="50%" y="24" text-anchor="middle">Speed over gc's. A dot is a program or a benchmark, red if it is slower. A bar is a geometric mean.</text>` + "\n")
	for tick := leftmost; tick <= rightmost; tick *= 2 {
		colour := "#ddd"
		if tick == 1 {
			colour = "#555"
		}
		fmt.Fprintf(&svg, `<path d="M%.1f %dV%d" stroke="%s"/>`, chartX(tick), margin, y+5, colour)
		fmt.Fprintf(&svg, `<text x="%.1f" y="%d" text-anchor="middle">%g×</text>`+"\n", chartX(tick), y+20, tick)
	}
	return svg.String() + rows.String() + "</svg>\n"
}
