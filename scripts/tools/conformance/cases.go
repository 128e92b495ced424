package main

import (
	"fmt"
	"go/build"
	"go/build/constraint"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"llgo-rs/scripts/tools/internal/lists"
)

// A testCase is a file of Go's test folder. Its first comment is a recipe: an action, and perhaps flags.
type testCase struct {
	// name is the file's path within the folder.
	name   string
	action string
}

// findCases returns the cases that have one of our actions, no flags, and no constraint against this target.
func findCases(suite string) (cases []testCase, err error) {
	err = fs.WalkDir(os.DirFS(suite), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".dir") {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() || !strings.HasSuffix(name, ".go") {
			return err
		}
		source, err := os.ReadFile(filepath.Join(suite, name))
		if recipe, wanted := readHeader(string(source)); wanted && actions[recipe] != nil {
			cases = append(cases, testCase{name, recipe})
		}
		return err
	})
	return cases, err
}

// readHeader returns a file's recipe, and whether its build constraints hold.
func readHeader(source string) (recipe string, wanted bool) {
	for line := range strings.Lines(source) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "package ") {
			break
		}
		if condition, err := constraint.Parse(line); err == nil {
			if !condition.Eval(hasTag) {
				return "", false
			}
		} else if recipe == "" {
			recipe = strings.TrimSpace(strings.TrimPrefix(line, "//"))
		}
	}
	return recipe, true
}

// hasTag answers as gc's own test driver does without cgo. Every architecture gets amd64's cases, so that the counts compare.
func hasTag(tag string) bool {
	target := build.Default
	return slices.Contains(slices.Concat(target.ReleaseTags, target.ToolTags), tag) ||
		slices.Contains([]string{target.GOOS, "amd64", "gc", "test_run"}, tag)
}

// pick returns the cases with the given names, all of which must exist.
func pick(cases []testCase, names []string) (picked []testCase, err error) {
	for _, name := range names {
		index := slices.IndexFunc(cases, func(c testCase) bool { return c.name == name })
		if index < 0 {
			return nil, fmt.Errorf("%s is not a case that can be run here", name)
		}
		picked = append(picked, cases[index])
	}
	return picked, nil
}

// countedCases leaves out the run cases that the list does not name.
func countedCases(cases []testCase, runList string) ([]testCase, error) {
	names, err := lists.Read(runList)
	if err != nil {
		return nil, err
	}
	listed, err := pick(cases, names)
	others := slices.DeleteFunc(slices.Clone(cases), func(c testCase) bool { return c.action == "run" })
	return append(listed, others...), err
}

// readKnownFailures maps the name of each case that is expected to fail to its verdict.
func readKnownFailures(path string, cases []testCase) (map[string]verdict, error) {
	lines, err := lists.Read(path)
	if err != nil {
		return nil, err
	}
	kinds := map[string]verdict{"fails": fails, "does-not-apply": doesNotApply}
	known := map[string]verdict{}
	for _, line := range lines {
		words := strings.Fields(line)
		if arch, name, isForOne := strings.Cut(words[0], ":"); isForOne && arch != build.Default.GOARCH {
			continue
		} else if isForOne {
			words[0] = name
		}
		if len(words) < 3 || kinds[words[1]] == passes {
			return nil, fmt.Errorf("%s: want a case, fails or does-not-apply, and a reason: %s", path, line)
		}
		if _, err := pick(cases, words[:1]); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		known[words[0]] = kinds[words[1]]
	}
	return known, nil
}

var lifetimeHooks = regexp.MustCompile(`runtime\.(SetFinalizer|AddCleanup)|weak\.Make`)

// awaitsCollection reports whether a case waits for an object to die. With conservative stacks that
// can depend on how threads happen to run, so a sample, which has to be repeatable, leaves it out.
func awaitsCollection(suite string, c testCase) bool {
	stem := filepath.Join(suite, strings.TrimSuffix(c.name, ".go"))
	files, _ := filepath.Glob(stem + ".dir/*.go")
	return slices.ContainsFunc(append(files, stem+".go"), func(file string) bool {
		text, _ := os.ReadFile(file)
		return lifetimeHooks.Match(text)
	})
}
