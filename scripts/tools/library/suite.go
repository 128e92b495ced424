package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"llgo-rs/scripts/tools/internal/bounded"
)

// A result is how one top-level test ended.
type result struct {
	// status is PASS, FAIL or SKIP, as the test program says, or CRASH.
	status string
	output string
}

// A suite is a package's test program, as one of the compilers built it.
type suite struct {
	*bounded.Runner
	program, folder string
}

var (
	testName   = regexp.MustCompile(`(?m)^(Test|Example|Fuzz)\S*$`)
	startLine  = regexp.MustCompile("(?m)^\x16=== (RUN|CONT) +([^/\\s]+)")
	resultLine = regexp.MustCompile("(?m)^\x16--- (PASS|FAIL|SKIP): ([^/\\s]+) ")
)

func buildSuite(runner *bounded.Runner, compiler, module, work, path string, flags []string) (*suite, error) {
	folder, err := runner.Run(module, "go", "list", "-f={{.Dir}}", path)
	if err != nil {
		return nil, err
	}
	program := filepath.Join(work, filepath.Base(compiler), path+".test")
	_, err = runner.Run(module, compiler, slices.Concat([]string{"test", "-c", "-vet=off", "-o", program}, flags, []string{path})...)
	return &suite{runner, program, string(bytes.TrimSpace(folder))}, err
}

func (s *suite) names() ([]string, error) {
	output, err := s.Run(s.folder, s.program, "-test.short", "-test.list=.")
	return testName.FindAllString(string(output), -1), err
}

// run adds a result for each of the tests. After a crash, the test that started last is run alone, and then the rest.
func (s *suite) run(names []string, limit time.Duration, results map[string]result) {
	if len(names) == 0 {
		return
	}
	pattern := "-test.run=^(" + strings.Join(names, "|") + ")$"
	output, _ := s.Run(s.folder, s.program, "-test.short", "-test.v=test2json", fmt.Sprint("-test.timeout=", limit), pattern)
	for _, match := range resultLine.FindAllStringSubmatch(string(output), -1) {
		results[match[2]] = result{match[1], outputOf(match[2], string(output))}
	}
	rest := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return results[name].status != "" })
	if len(rest) == 0 {
		return
	}
	suspect := rest[0]
	for _, match := range startLine.FindAllStringSubmatch(string(output), -1) {
		if slices.Contains(rest, match[2]) {
			suspect = match[2]
		}
	}
	if len(names) == 1 {
		results[suspect] = result{"CRASH", outputOf(suspect, string(output))}
		return
	}
	s.run([]string{suspect}, limit, results)
	s.run(slices.DeleteFunc(rest, func(name string) bool { return name == suspect }), limit, results)
}

// outputOf gathers what a test and its subtests printed. Framing lines say whose turn it is.
func outputOf(test, output string) string {
	var own strings.Builder
	isOwn := true
	for line := range strings.Lines(output) {
		if framing, isFraming := strings.CutPrefix(line, "\x16"); isFraming {
			words := strings.Fields(framing)
			isOwn = len(words) > 2 && (words[2] == test || strings.HasPrefix(words[2], test+"/"))
		} else if isOwn {
			own.WriteString(line)
		}
	}
	return own.String()
}
