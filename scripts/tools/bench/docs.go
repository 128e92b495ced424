package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

func summaryTable(results []result) string {
	table := "| Group | Counted | Speed-up, geometric mean | Lowest | Slow | Large |\n|---|---:|---:|---:|---:|---:|\n"
	row := func(title string, results []result) {
		slow, large := where(results, result.isSlow), where(results, result.isLarge)
		table += fmt.Sprintf("| %s | %d | %.2f | %.2f | %d | %d |\n", title, len(results), mean(results), lowest(results), len(slow), len(large))
	}
	for _, s := range suites {
		if counted := s.counted(results); len(counted) > 0 {
			row("**"+s.title+"**", counted)
			for _, group := range groups(counted) {
				row(group[0].group, group)
			}
		}
	}
	return table
}

func resultTable(results []result) string {
	table := "| Name | gc | llgo-rs | Speed-up | gc, MiB | llgo-rs, MiB | |\n|---|---:|---:|---:|---:|---:|---|\n"
	for _, r := range results {
		table += fmt.Sprintf("| `%s` | %s | %s | %s | %s | %s | %s |\n", r.cells()...)
	}
	return table
}

func headline(results []result) string {
	table := "| | Speed over gc's, geometric mean | Lowest | Slower than gc |\n|---|---:|---:|---:|\n"
	for _, s := range suites {
		counted := s.counted(results)
		slower := where(counted, func(r result) bool { return r.speedUp() < 1 })
		table += fmt.Sprintf("| %s | %.2f | %.2f | %d of %d |\n", s.title, mean(counted), lowest(counted), len(slower), len(counted))
	}
	return table
}

func method() string {
	if *busy {
		return fmt.Sprintf("\nTimes are the least processor time of %d runs, on a loaded machine.\n", *runs)
	}
	return fmt.Sprintf("\nTimes are the median wall time of %d runs.\n", *runs)
}

func writeDocs(results []result) error {
	isProgram := func(r result) bool { return !r.target.isTest }
	return errors.Join(
		replaceSection("README.md", "headline", headline(results)),
		replaceSection("docs/performance.md", "summary", summaryTable(results)+method()),
		replaceSection("docs/performance.md", "programs", resultTable(where(results, isProgram))),
		replaceSection("docs/performance.md", "benchmarks", resultTable(where(results, func(r result) bool { return !isProgram(r) }))),
		os.WriteFile(inCheckout("docs/speed.svg"), []byte(chart(results)), 0o666),
	)
}

// replaceSection rewrites what stands between two comments of a page.
func replaceSection(page, name, contents string) error {
	text, err := os.ReadFile(inCheckout(page))
	if err != nil {
		return err
	}
	start, end := "<!-- scripts/bench: "+name+" -->\n", "<!-- end -->\n"
	before, rest, _ := strings.Cut(string(text), start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s has no section %q", page, name)
	}
	return os.WriteFile(inCheckout(page), []byte(before+start+"\n"+contents+"\n"+end+after), 0o666)
}
