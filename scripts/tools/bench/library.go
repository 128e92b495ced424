package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"llgo-rs/scripts/tools/internal/lists"
)

// The rule of selection. It looks only at the sources and at gc's builds.
const (
	standardPackages     = 16
	benchmarksPerPackage = 6
	// calibrationTime is about how long gc's build takes for the number of iterations that both builds get.
	calibrationTime = "60ms"
	// longestRun is in seconds of processor time, with the set-up.
	longestRun = 1.0
)

const (
	selectionFile   = "testdata/bench/library.txt"
	selectionHeader = "# Written by `scripts/bench -select`, by the rule in docs/performance.md: a package, a benchmark, and its iterations.\n"
)

var (
	// unmeasured are not the user's to import, are replaced by llgo-rs, or time the kernel's sockets or the disk.
	unmeasured    = regexp.MustCompile(`(^|/)internal(/|$)|^(vendor|cmd|runtime)(/|$)|^net(/http)?$|/bbolt$`)
	benchmarkFunc = regexp.MustCompile(`(?m)^func Benchmark`)
	// A benchmark that prints has its figures on a later line than its name.
	figuresLine = regexp.MustCompile(`(?ms)^Benchmark(\S+)-2\s.*?(\d+)\s+([0-9.]+) ns/op`)
)

func testTarget(path string) target { return target{module: "library", path: path, isTest: true} }

// A report is a line of a test program's figures.
type report struct {
	name, iterations string
	seconds          float64
}

func runBenchmark(folder, executable, name, benchtime string) (sample, []report, error) {
	levels := strings.Split("Benchmark"+name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	pattern := strings.Join(levels, "/")
	sample, output, err := timed(folder, executable, "-test.run=^$", "-test.short", "-test.cpu=2", "-test.bench="+pattern, "-test.benchtime="+benchtime)
	var reports []report
	for _, line := range figuresLine.FindAllStringSubmatch(string(output), -1) {
		nanoseconds, _ := strconv.ParseFloat(line[3], 64)
		reports = append(reports, report{line[1], line[2], nanoseconds / 1e9})
	}
	if err == nil && len(reports) == 0 {
		err = fmt.Errorf("%s reported no time:\n%s", executable, output)
	}
	return sample, reports, err
}

func libraryBenchmarks() (subjects []*subject, err error) {
	lines, err := lists.Read(inCheckout(selectionFile))
	for _, line := range lines {
		var path, name, iterations string
		if _, err := fmt.Sscan(line, &path, &name, &iterations); err != nil {
			return nil, fmt.Errorf("%s: %q: %w", selectionFile, line, err)
		}
		s := &subject{suite: librarySuite, group: path, name: name, target: testTarget(path)}
		if strings.Contains(path, ".") {
			s.group = filepath.Base(path)
		}
		findFolder := sourceFolder(path)
		s.run = func(executable string) (sample, error) {
			folder, err := findFolder()
			if err != nil {
				return sample{}, err
			}
			sample, reports, err := runBenchmark(folder, executable, name, iterations+"x")
			if err == nil {
				sample.seconds = reports[0].seconds
			}
			return sample, err
		}
		subjects = append(subjects, s)
	}
	return subjects, err
}

func selectBenchmarks() error {
	standard, err := richestStandardPackages()
	if err != nil {
		return err
	}
	modules, err := lists.Read(inCheckout("testdata/library/modules.txt"))
	if err != nil {
		return err
	}
	selection := selectionHeader
	for _, path := range slices.Concat(standard, slices.DeleteFunc(modules, unmeasured.MatchString)) {
		chosen, err := selectFrom(path)
		if err != nil {
			return err
		}
		for _, r := range chosen {
			selection += fmt.Sprintln(path, r.name, r.iterations)
		}
	}
	return os.WriteFile(inCheckout(selectionFile), []byte(selection), 0o666)
}

// richestStandardPackages have the most Benchmark functions.
func richestStandardPackages() ([]string, error) {
	listing, err := goCommand("list", "-f", "{{.ImportPath}} {{.Dir}}", "std")
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for line := range strings.Lines(listing) {
		path, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		if unmeasured.MatchString(path) {
			continue
		}
		files, _ := filepath.Glob(filepath.Join(folder, "*_test.go"))
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				return nil, err
			}
			counts[path] += len(benchmarkFunc.FindAll(source, -1))
		}
	}
	paths := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return slices.Sorted(slices.Values(paths[:standardPackages])), nil
}

// selectFrom cuts a package's functions into equal stretches, and takes from each the first that runs briefly under gc.
// Of its sub-benchmarks it takes the middle one, or the first if they do not all finish.
func selectFrom(path string) (chosen []report, err error) {
	folder, err := sourceFolder(path)()
	if err = cmp.Or(err, testTarget(path).build(gc)); err != nil {
		return nil, err
	}
	executable := testTarget(path).executable(gc)
	_, listing, err := timed(folder, executable, "-test.list=^Benchmark")
	functions := regexp.MustCompile(`(?m)^Benchmark(\S+)$`).FindAllStringSubmatch(string(listing), -1)
	for stretch := range benchmarksPerPackage {
		start := func(stretch int) int { return stretch * len(functions) / benchmarksPerPackage }
		for _, function := range functions[start(stretch):start(stretch+1)] {
			_, all, err := runBenchmark(folder, executable, function[1], "1x")
			if len(all) == 0 {
				continue
			} else if err != nil {
				all = all[:1]
			}
			run, calibrated, err := runBenchmark(folder, executable, all[len(all)/2].name, calibrationTime)
			if err == nil && run.seconds*run.loadFactor < longestRun {
				chosen = append(chosen, calibrated[0])
				break
			}
		}
	}
	return chosen, err
}
