// Conformance runs the cases in the test folder of a Go installation with llgo-rs. See docs/conformance.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"llgo-rs/scripts/tools/internal/bounded"
)

type settings struct {
	compiler, suite, lists, work string
	buildFlags                   []string
	sample, jobs                 int
	seed                         uint64
	limit                        time.Duration
	verbose                      bool
}

type verdict int

const (
	passes verdict = iota
	fails
	doesNotApply
	verdicts
)

// shownLines is how much of a failure is printed.
const shownLines = 12

func main() {
	var s settings
	flag.StringVar(&s.compiler, "compiler", "", "the llgo-rs `executable`")
	flag.StringVar(&s.suite, "suite", "", "Go's test `folder`")
	flag.StringVar(&s.lists, "lists", "", "the `folder` of run-cases.txt and known-failures.txt")
	flag.StringVar(&s.work, "work", "", "a `folder` to build in")
	flag.Func("build", "a `flag` for llgo-rs build", func(value string) error {
		s.buildFlags = append(s.buildFlags, value)
		return nil
	})
	flag.IntVar(&s.sample, "sample", 0, "run only this many cases")
	flag.Uint64Var(&s.seed, "seed", 1, "decides which cases the sample has")
	flag.IntVar(&s.jobs, "j", runtime.NumCPU(), "how many cases run at once")
	flag.DurationVar(&s.limit, "limit", 15*time.Minute, "the time that each build and each program may take")
	flag.BoolVar(&s.verbose, "v", false, "print every case with its processor time")
	flag.Parse()
	if err := s.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func (s *settings) run(names []string) error {
	if slices.Contains([]string{s.compiler, s.suite, s.lists, s.work}, "") {
		return errors.New("-compiler, -suite, -lists and -work are needed: use scripts/conformance")
	}
	all, err := findCases(s.suite)
	if err != nil {
		return err
	}
	known, err := readKnownFailures(filepath.Join(s.lists, "known-failures.txt"), all)
	if err != nil {
		return err
	}
	cases, err := s.choose(all, names)
	if err != nil {
		return err
	}

	r := report{known: known, verbose: s.verbose, counts: map[string]*[verdicts]int{}}
	bounded.Each(s.jobs, cases, func(c testCase) {
		t := trial{Runner: bounded.Runner{Limit: s.limit}, settings: s, file: filepath.Join(s.suite, c.name)}
		t.folder = filepath.Join(s.work, strings.TrimSuffix(c.name, ".go")+".work")
		failure := errors.Join(os.RemoveAll(t.folder), os.MkdirAll(t.folder, 0o777))
		if failure == nil {
			failure = actions[c.action](&t)
		}
		r.add(c, failure, t.CPU)
	})
	return r.finish()
}

func (s *settings) choose(all []testCase, names []string) ([]testCase, error) {
	if len(names) > 0 {
		return pick(all, names)
	}
	cases, err := countedCases(all, filepath.Join(s.lists, "run-cases.txt"))
	if s.sample > 0 && s.sample < len(cases) {
		rand.New(rand.NewPCG(s.seed, 0)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
		cases = slices.DeleteFunc(cases[:s.sample], func(c testCase) bool { return awaitsCollection(s.suite, c) })
	}
	return cases, err
}

// A report prints surprises as they come, and the counts at the end.
type report struct {
	sync.Mutex
	known     map[string]verdict
	verbose   bool
	counts    map[string]*[verdicts]int
	surprises int
}

func (r *report) add(c testCase, failure error, cpu time.Duration) {
	r.Lock()
	defer r.Unlock()
	result, isKnown := r.known[c.name]
	switch {
	case failure == nil && isKnown:
		result = passes
		r.surprises++
		fmt.Printf("PASSES %s: remove it from known-failures.txt\n", c.name)
	case failure != nil && !isKnown:
		result = fails
		r.surprises++
		fmt.Printf("FAILS %s (%s)\n", c.name, c.action)
		lines := strings.SplitN(strings.TrimSpace(failure.Error()), "\n", shownLines+1)
		for _, line := range lines[:min(len(lines), shownLines)] {
			fmt.Printf("    %.240s\n", line)
		}
	}
	if r.verbose {
		fmt.Printf("%7.2fs %s (%s)\n", cpu.Seconds(), c.name, c.action)
	}
	if r.counts[c.action] == nil {
		r.counts[c.action] = new([verdicts]int)
	}
	r.counts[c.action][result]++
}

func (r *report) finish() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "action\tcases\tpass\tfail\tdo not apply\t")
	for _, action := range slices.Sorted(maps.Keys(r.counts)) {
		n := r.counts[action]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t\n", action, n[passes]+n[fails]+n[doesNotApply], n[passes], n[fails], n[doesNotApply])
	}
	if err := table.Flush(); err != nil || r.surprises == 0 {
		return err
	}
	return fmt.Errorf("%d cases differ from known-failures.txt", r.surprises)
}
