// Package lists reads the lists of cases and failures under testdata.
package lists

import (
	"os"
	"strings"
)

// Read returns the lines of a file that are neither empty nor comments.
func Read(path string) (lines []string, err error) {
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines, err
}
