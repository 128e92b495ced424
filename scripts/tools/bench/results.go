package main

import (
	"fmt"
	"math"
	"slices"
)

// A suite is a set of subjects with one mean.
type suite struct {
	title string
	// floor is the speed-up that no subject should fall below.
	floor float64
	// ceiling is the most that one subject adds to the mean.
	ceiling float64
}

var (
	workloadSuite = suite{"Workloads", 1, math.Inf(1)}
	// Many benchmarks drop their results, and nothing shows how much of such a one LLVM has removed.
	librarySuite = suite{"Library, modules and real programs", 0.8, 4}
	suites       = []suite{workloadSuite, librarySuite}
)

const realGroup = "real"

// A benchmark that gains more than this is taken to have lost its work, and is not counted.
const deletedAbove = 10

type result struct {
	*subject
	seconds, peakMiB [len(sides)]float64
}

func (r result) speedUp() float64 { return r.seconds[gc] / r.seconds[ours] }
func (r result) isDeleted() bool  { return r.target.isTest && r.speedUp() > deletedAbove }
func (r result) isSlow() bool     { return r.speedUp() < r.suite.floor }
func (r result) isLarge() bool    { return r.peakMiB[ours] > 1.5*r.peakMiB[gc]+32 }

// cells are the name, the two times, the speed-up, the two peaks and a remark.
func (r result) cells() []any {
	speedUp, remark := fmt.Sprintf("%.2f", r.speedUp()), ""
	if r.isDeleted() {
		speedUp = "deleted"
	} else if r.isSlow() {
		remark = "slow "
	}
	if r.isLarge() {
		remark += "large"
	}
	peak := func(s side) string { return fmt.Sprintf("%.1f", r.peakMiB[s]) }
	return []any{r.fullName(), duration(r.seconds[gc]), duration(r.seconds[ours]), speedUp, peak(gc), peak(ours), remark}
}

const rowFormat = "%-56s %9s %9s %8s %8s %8s %s\n"

func (r result) print() { fmt.Printf(rowFormat, r.cells()...) }

func duration(seconds float64) string {
	units := []string{"s", "ms", "µs", "ns"}
	for ; seconds < 1 && len(units) > 1; units = units[1:] {
		seconds *= 1000
	}
	if seconds >= 100 {
		return fmt.Sprintf("%.0f %s", seconds, units[0])
	}
	return fmt.Sprintf("%.*f %s", 2-int(math.Log10(max(seconds, 1))), seconds, units[0])
}

func where(results []result, keep func(result) bool) []result {
	return slices.DeleteFunc(slices.Clone(results), func(r result) bool { return !keep(r) })
}

// counted are the results of a suite that its mean covers.
func (s suite) counted(results []result) []result {
	return where(results, func(r result) bool { return r.suite == s && !r.isDeleted() })
}

// groups splits results that are in order.
func groups(results []result) (groups [][]result) {
	for i, r := range results {
		if i == 0 || r.group != results[i-1].group {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], r)
	}
	return groups
}

// mean is geometric.
func mean(results []result) float64 {
	sum := 0.0
	for _, r := range results {
		sum += math.Log(min(r.speedUp(), r.suite.ceiling))
	}
	return math.Exp(sum / float64(len(results)))
}

func lowest(results []result) float64 {
	least := math.Inf(1)
	for _, r := range results {
		least = min(least, r.speedUp())
	}
	return least
}
