// Bench builds programs and benchmarks with gc and with llgo-rs, and compares their speed and memory.
// See docs/performance.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"llgo-rs/scripts/tools/internal/bounded"
)

var (
	compiler = flag.String("compiler", "", "the llgo-rs executable")
	work     = flag.String("work", "", "the folder for executables and their output")
	checkout = flag.String("checkout", "", "the folder that holds testdata and docs")
	runs     = flag.Int("n", 3, "how often each build runs")
	busy     = flag.Bool("busy", false, "for a busy machine: compare the least processor time, not the median wall time")
	write    = flag.Bool("write", false, "write the tables and the chart of docs/performance.md, and the figures in README.md")
	reselect = flag.Bool("select", false, "choose the library's benchmarks again, and stop")
)

// buildFlags go to llgo-rs.
var buildFlags []string

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	filter := regexp.MustCompile("")
	if len(args) > 0 {
		var err error
		if filter, err = regexp.Compile(args[0]); err != nil {
			return err
		}
		buildFlags = args[1:]
	}
	switch {
	case *runs < 1:
		return errors.New("-n needs a number of runs")
	case *write && len(args) > 0:
		return errors.New("-write needs a whole run with default flags")
	}
	if err := os.MkdirAll(*work, 0o777); err != nil {
		return err
	}
	if *reselect {
		return selectBenchmarks()
	}

	benchmarks, err := libraryBenchmarks()
	if err != nil {
		return err
	}
	subjects := slices.Concat(workloads(), benchmarks, realPrograms())
	subjects = slices.DeleteFunc(subjects, func(s *subject) bool { return !filter.MatchString(s.fullName()) })
	if len(subjects) == 0 {
		return fmt.Errorf("nothing matches %s", filter)
	}
	if err := buildAll(subjects); err != nil {
		return err
	}

	var results []result
	var failures []error
	fmt.Printf(rowFormat, "", "gc", "llgo-rs", "speed-up", "gc MiB", "llgo MiB", "")
	for _, s := range subjects {
		r, err := s.measure()
		if err != nil {
			failures = append(failures, fmt.Errorf("%s failed, and is left out of the means: %w", s.fullName(), err))
			continue
		}
		r.print()
		results = append(results, r)
	}
	fmt.Print("\n", summaryTable(results))
	if *write && len(failures) == 0 {
		return writeDocs(results)
	}
	return errors.Join(failures...)
}

func inCheckout(path ...string) string { return filepath.Join(*checkout, filepath.Join(path...)) }

// goCommand runs go in the module that requires the measured modules.
func goCommand(args ...string) (string, error) {
	runner := bounded.Runner{Limit: 20 * time.Minute}
	output, err := runner.Run(inCheckout("testdata/library"), "go", args...)
	return string(output), err
}
