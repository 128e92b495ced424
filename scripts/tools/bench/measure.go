package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"llgo-rs/scripts/tools/internal/bounded"
)

// A side is one of the two compilers.
type side int

const (
	gc side = iota
	ours
)

var sides = [...]side{gc, ours}

// A target is a package that becomes an executable.
type target struct {
	module, path string
	isTest       bool
}

func (t target) executable(s side) string {
	return filepath.Join(*work, [...]string{"gc", "llgo-rs"}[s], strings.ReplaceAll(t.path, "/", "_"))
}

func (t target) build(s side) error {
	program, args := "go", []string{"build"}
	if t.isTest {
		args = []string{"test", "-c", "-vet=off"}
	}
	if s == ours {
		program, args = *compiler, append(args, buildFlags...)
	}
	if err := os.MkdirAll(filepath.Dir(t.executable(s)), 0o777); err != nil {
		return err
	}
	runner := bounded.Runner{Limit: time.Hour}
	_, err := runner.Run(inCheckout("testdata", t.module), program, append(args, "-o", t.executable(s), t.path)...)
	return err
}

// buildAll has gc build everything while llgo-rs does.
func buildAll(subjects []*subject) error {
	var targets []target
	for _, s := range subjects {
		targets = append(targets, s.target)
	}
	var failures [len(sides)]error
	bounded.Each(runtime.NumCPU(), sides[:], func(s side) {
		for _, t := range slices.Compact(slices.Clone(targets)) {
			failures[s] = errors.Join(failures[s], t.build(s))
		}
	})
	return errors.Join(failures[:]...)
}

// A subject is one row of the results.
type subject struct {
	suite       suite
	group, name string
	target      target
	// run runs one build of the target, and checks what it did.
	run func(executable string) (sample, error)
}

func (s *subject) fullName() string { return s.group + "/" + s.name }

type sample struct {
	seconds float64
	// loadFactor is the processor time over the wall time.
	loadFactor float64
	peakMiB    float64
}

// timed runs a program to its end.
func timed(folder, executable string, args ...string) (s sample, output []byte, err error) {
	// A child of this process would start with this process's peak, so time(1) stands between.
	peakFile := filepath.Join(*work, "peak")
	runner := bounded.Runner{Limit: 2 * time.Minute}
	start := time.Now()
	output, err = runner.Run(folder, "time", append([]string{"--format=%M", "--output=" + peakFile, executable}, args...)...)
	s.seconds = time.Since(start).Seconds()
	if err != nil {
		return s, output, err
	}
	peak, readErr := os.ReadFile(peakFile)
	peakKiB, err := strconv.ParseFloat(strings.TrimSpace(string(peak)), 64)
	s.loadFactor, s.peakMiB = runner.CPU.Seconds()/s.seconds, peakKiB/1024
	return s, output, cmp.Or(readErr, err)
}

// measure has the builds take turns, so that noise falls on both.
func (s *subject) measure() (result, error) {
	r := result{subject: s}
	var times [len(sides)][]float64
	for range *runs {
		for _, side := range sides {
			sample, err := s.run(s.target.executable(side))
			if err != nil {
				return r, err
			}
			if *busy {
				sample.seconds *= sample.loadFactor
			}
			times[side] = append(times[side], sample.seconds)
			r.peakMiB[side] = max(r.peakMiB[side], sample.peakMiB)
		}
	}
	for side, times := range times {
		slices.Sort(times)
		r.seconds[side] = (times[(*runs-1)/2] + times[*runs/2]) / 2
		if *busy {
			r.seconds[side] = times[0]
		}
	}
	return r, nil
}

// sourceFolder is where a package's files are.
func sourceFolder(path string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		folder, err := goCommand("list", "-f", "{{.Dir}}", path)
		return strings.TrimSpace(folder), err
	})
}
