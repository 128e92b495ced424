// Random generates Go programs, and compares what they print under gc and llgo-rs. See docs/conformance.md.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"llgo-rs/scripts/tools/internal/bounded"
)

//go:embed support/support.go
var supportSource string

// batchSize programs share one build, whose fixed cost is then small beside theirs.
const batchSize = 50

func main() {
	compiler := flag.String("compiler", "", "the llgo-rs `executable`")
	work := flag.String("work", "", "a `folder` to build in, where the batches that differ are left")
	first := flag.Uint64("seed", 1, "the seed of the first batch")
	programs := flag.Int("programs", 2*batchSize, "how many programs to compare, rounded up to whole batches")
	jobs := flag.Int("j", runtime.NumCPU(), "how many batches are built at once")
	flag.Parse()
	if *compiler == "" || *work == "" || flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "usage: scripts/random-programs [-seed N] [-programs N] [-j N]")
		os.Exit(2)
	}

	var seeds []uint64
	for done := 0; done < *programs; done += batchSize {
		seeds = append(seeds, *first+uint64(len(seeds)))
	}
	var agreed atomic.Int64
	bounded.Each(*jobs, seeds, func(seed uint64) {
		folder := filepath.Join(*work, fmt.Sprint("seed", seed))
		count, err := compare(*compiler, folder, generate(seed, batchSize))
		agreed.Add(int64(count))
		if err == nil {
			err = os.RemoveAll(folder)
		}
		if err != nil {
			fmt.Printf("%s: %.2000v\n", folder, err)
		}
	})
	total := int64(len(seeds) * batchSize)
	fmt.Printf("%d of %d programs agree, in %d batches from seed %d\n", agreed.Load(), total, len(seeds), *first)
	if agreed.Load() != total {
		os.Exit(1)
	}
}

// write lays the batch out as a module.
func (b batch) write(folder string) error {
	var calls strings.Builder
	for number := range b.programs {
		fmt.Fprintf(&calls, "Reset()\nRun(%d, program%[1]d, ObserveGlobals)\n", number)
	}
	const header = "package main\n\nimport . \"random/support\"\n\n"
	files := map[string]string{
		"support/support.go": supportSource,
		"main.go":            fmt.Sprintf("%sfunc main() {\n%s}\n\n%s", header, &calls, lines(b.programs)),
	}
	if b.separate {
		files["support/types.go"] = "package support\n\n" + b.library
	} else {
		files["types.go"] = header + b.library
	}
	err := errors.Join(
		os.RemoveAll(folder),
		os.MkdirAll(filepath.Join(folder, "support"), 0o777),
		os.WriteFile(filepath.Join(folder, "go.mod"), []byte("module random\n\ngo 1.26\n"), 0o666),
	)
	for name, source := range files {
		// gc reports a syntax error better, with the text at hand.
		if tidy, err := format.Source([]byte(source)); err == nil {
			source = string(tidy)
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), []byte(source), 0o666))
	}
	return err
}

// compare returns how many programs of the batch print the same in every way that it is built and run.
func compare(compiler, folder string, b batch) (agreed int, err error) {
	if err := b.write(folder); err != nil {
		return 0, err
	}
	runner := bounded.Runner{Limit: 10 * time.Minute}
	for _, build := range [][]string{
		{"go", "build", "-buildvcs=false", "-gcflags=-dwarf=false", "-ldflags=-s -w", "-o", "gc"},
		{compiler, "build", "-O0", "-o", "O0"},
		{compiler, "build", "-o", "default"},
	} {
		if _, err := runner.Run(folder, build[0], build[1:]...); err != nil {
			return 0, fmt.Errorf("%s: %w", build, err)
		}
	}

	runner.Limit = time.Minute
	var expected []string
	differs := map[int]bool{}
	for _, command := range [][]string{{"./gc"}, {"./O0"}, {"./default"}, {"LLGO_GC_STRESS=1", "./default"}} {
		output, failure := runner.Run(folder, "env", command...)
		printed := strings.Split(string(output), "\n")
		if failure != nil || len(printed) <= len(b.programs) {
			return 0, fmt.Errorf("%s printed %d lines: %v", command, len(printed)-1, failure)
		}
		if expected == nil {
			expected = printed
		}
		for number := range b.programs {
			if printed[number] != expected[number] {
				differs[number] = true
				err = errors.Join(err, fmt.Errorf("program%d differs from gc under %s", number, command))
			}
		}
	}
	return len(b.programs) - len(differs), err
}
