// Library runs the short tests of Go packages with llgo-rs, and counts those that pass. See docs/library-tests.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"llgo-rs/scripts/tools/internal/bounded"
	"llgo-rs/scripts/tools/internal/lists"
)

type checker struct {
	compiler, module, work string
	buildFlags             []string
	limit                  time.Duration
	shownLines             int

	// Each key is a package and a test, with a space between.
	known, hanging, leftOut map[string]bool

	passed, failed, surprises int
}

// buildLimit is enough for the largest package on a busy machine.
const buildLimit = 20 * time.Minute

func main() {
	var c checker
	flag.StringVar(&c.compiler, "compiler", "", "the llgo-rs `executable`")
	flag.StringVar(&c.module, "module", "", "the `folder` of the go.mod and of known-failures.txt")
	flag.StringVar(&c.work, "work", "", "a `folder` to build in")
	flag.Func("build", "a `flag` for llgo-rs test", func(value string) error {
		c.buildFlags = append(c.buildFlags, value)
		return nil
	})
	flag.DurationVar(&c.limit, "limit", 5*time.Minute, "the time that a package's tests may take")
	flag.IntVar(&c.shownLines, "lines", 8, "how much of a failure to print")
	flag.Parse()
	if err := c.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "test-library:", err)
		os.Exit(1)
	}
}

func (c *checker) run(packages []string) error {
	if slices.Contains([]string{c.compiler, c.module, c.work}, "") || len(packages) == 0 {
		return errors.New("-compiler, -module, -work and packages are needed: use scripts/test-library")
	}
	if err := c.readKnownFailures(); err != nil {
		return err
	}
	for _, path := range packages {
		if err := c.check(path); err != nil {
			c.surprise("FAILS "+path+" as a whole", err.Error())
		}
	}
	fmt.Printf("%5d of %5d pass in all\n", c.passed, c.passed+c.failed)
	if c.surprises > 0 {
		return fmt.Errorf("%d results differ from known-failures.txt", c.surprises)
	}
	return nil
}

func (c *checker) readKnownFailures() error {
	c.known, c.hanging, c.leftOut = map[string]bool{}, map[string]bool{}, map[string]bool{}
	kinds := map[string]map[string]bool{"fails": c.known, "hangs": c.hanging, "left-out": c.leftOut}
	lines, err := lists.Read(filepath.Join(c.module, "known-failures.txt"))
	for _, line := range lines {
		words := strings.Fields(line)
		if len(words) < 4 || kinds[words[2]] == nil {
			return fmt.Errorf("known-failures.txt: want a package, a test, a kind and a reason: %s", line)
		}
		kinds[words[2]][words[0]+" "+words[1]] = true
	}
	return err
}

// check runs a package's tests. One that we do not pass, be it only skipped, counts against us if gc passes it.
func (c *checker) check(path string) error {
	runner := &bounded.Runner{Limit: buildLimit + c.limit}
	ours, err := buildSuite(runner, c.compiler, c.module, c.work, path, c.buildFlags)
	if err != nil {
		return err
	}
	names, err := ours.names()
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return c.leftOut[path+" "+name] })
	results, resultsOfGc := map[string]result{}, map[string]result{}
	ours.run(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return c.hanging[path+" "+name] }), c.limit, results)

	doubtful := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return results[name].status == "PASS" })
	if len(doubtful) > 0 {
		theirs, err := buildSuite(runner, "go", c.module, c.work, path, nil)
		if err != nil {
			return err
		}
		theirs.run(doubtful, c.limit, resultsOfGc)
	}

	passed, failed := len(names)-len(doubtful), 0
	for _, name := range names {
		test, fails := path+" "+name, resultsOfGc[name].status == "PASS"
		if fails {
			failed++
		}
		if fails && !c.known[test] && !c.hanging[test] {
			c.surprise(fmt.Sprintf("FAILS %s (%s)", test, results[name].status), results[name].output)
		} else if results[name].status == "PASS" && c.known[test] {
			c.surprise("PASSES "+test+": remove it from known-failures.txt", "")
		}
	}
	fmt.Printf("%5d of %5d pass in %s (%.0f s of CPU)\n", passed, passed+failed, path, runner.CPU.Seconds())
	c.passed, c.failed = c.passed+passed, c.failed+failed
	return nil
}

func (c *checker) surprise(headline, detail string) {
	c.surprises++
	fmt.Println(headline)
	lines := slices.Collect(strings.Lines(detail))
	for _, line := range lines[:min(len(lines), c.shownLines)] {
		fmt.Printf("    %.240s\n", strings.TrimRight(line, "\n"))
	}
}
