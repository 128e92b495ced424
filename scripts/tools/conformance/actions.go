package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"llgo-rs/scripts/tools/internal/bounded"
)

// A trial is one case being carried out.
type trial struct {
	bounded.Runner
	*settings
	// file is the case's source.
	file string
	// folder is for what the trial writes. Its path is the same in every run, so that the build cache serves.
	folder string
}

var actions = map[string]func(*trial) error{
	"run":        func(t *trial) error { return t.check(t.buildAndRun(t.suite, t.file)) },
	"runoutput":  (*trial).runOutput,
	"rundir":     (*trial).runFolder,
	"compile":    func(t *trial) error { return t.compile([]string{t.file}) },
	"compiledir": func(t *trial) error { return t.compile(t.companions()) },
}

// beside is the path of the case with another extension.
func (t *trial) beside(extension string) string { return strings.TrimSuffix(t.file, ".go") + extension }

func (t *trial) companions() []string {
	files, _ := filepath.Glob(filepath.Join(t.beside(".dir"), "*.go"))
	return files
}

func (t *trial) build(folder string, args ...string) error {
	if _, err := t.Run(folder, t.compiler, slices.Concat([]string{"build"}, t.buildFlags, args)...); err != nil {
		return fmt.Errorf("build: %w", err)
	}
	return nil
}

func (t *trial) buildAndRun(folder, target string) ([]byte, error) {
	executable := filepath.Join(t.folder, "test.exe")
	defer os.Remove(executable)
	if err := t.build(folder, "-o", executable, target); err != nil {
		return nil, err
	}
	return t.Run(t.suite, executable)
}

// check compares what a program printed with the case's .out file. Without one, it must print nothing.
func (t *trial) check(output []byte, failure error) error {
	if failure != nil {
		return failure
	}
	expected, err := os.ReadFile(t.beside(".out"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(output, expected) {
		return fmt.Errorf("wrong output:\n%s", output)
	}
	return nil
}

// runOutput runs a program that prints the real test.
func (t *trial) runOutput() error {
	source, err := t.buildAndRun(t.suite, t.file)
	if err != nil {
		return err
	}
	generated := filepath.Join(t.folder, "generated.go")
	if err := os.WriteFile(generated, source, 0o666); err != nil {
		return err
	}
	return t.check(t.buildAndRun(t.suite, generated))
}

func (t *trial) runFolder() error {
	packages, err := writeModule(t.folder, t.companions(), true)
	if err != nil {
		return err
	}
	// Packages that the command does not import must compile too.
	if libraries := packages[:len(packages)-1]; len(libraries) > 0 {
		if err := t.build(t.folder, libraries...); err != nil {
			return err
		}
	}
	return t.check(t.buildAndRun(t.folder, packages[len(packages)-1]))
}

func (t *trial) compile(files []string) error {
	packages, err := writeModule(t.folder, files, false)
	if err != nil {
		return err
	}
	return t.build(t.folder, packages...)
}
