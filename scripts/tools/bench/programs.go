package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// workloads are the programs in testdata/bench.
func workloads() (subjects []*subject) {
	expectations, _ := filepath.Glob(inCheckout("testdata/bench/*/*/expected.txt"))
	for _, expectation := range expectations {
		folder := filepath.Dir(expectation)
		s := &subject{suite: workloadSuite, group: filepath.Base(filepath.Dir(folder)), name: filepath.Base(folder)}
		s.target = target{module: "bench", path: "bench/" + s.fullName()}
		s.run = func(executable string) (sample, error) {
			sample, output, runErr := timed(folder, executable)
			expected, err := os.ReadFile(expectation)
			if err = errors.Join(runErr, err); err == nil && !bytes.Equal(output, expected) {
				err = fmt.Errorf("%s printed other than expected.txt:\n%s", executable, output)
			}
			return sample, err
		}
		subjects = append(subjects, s)
	}
	return subjects
}

func realPrograms() []*subject {
	return []*subject{
		realProgram("cmd/gofmt", formatSources),
		realProgram("cmd/compile", compileHTTP),
		realProgram("github.com/evanw/esbuild/cmd/esbuild", minifyScripts),
	}
}

// realProgram requires that every run prints, and writes to its output folder, what the first run of gc's build did.
func realProgram(path string, prepare func(outputFolder string) (args []string, err error)) *subject {
	s := &subject{suite: librarySuite, group: realGroup, name: filepath.Base(path), target: target{module: "library", path: path}}
	outputFolder := filepath.Join(*work, "output")
	arguments := sync.OnceValues(func() ([]string, error) { return prepare(outputFolder) })
	var expected []byte
	s.run = func(executable string) (sample, error) {
		args, err := arguments()
		if err := errors.Join(err, os.RemoveAll(outputFolder), os.Mkdir(outputFolder, 0o777)); err != nil {
			return sample{}, err
		}
		sample, printed, err := timed(*work, executable, args...)
		if err != nil {
			return sample, err
		}
		digest, err := digestOutput(printed, outputFolder)
		if expected == nil {
			expected = digest
		}
		if err == nil && !bytes.Equal(digest, expected) {
			err = fmt.Errorf("the output of %s differs from that of gc's build", executable)
		}
		return sample, err
	}
	return s
}

func digestOutput(printed []byte, folder string) ([]byte, error) {
	files, err := os.ReadDir(folder)
	if err == nil && len(printed) == 0 && len(files) == 0 {
		err = errors.New("there is no output")
	}
	digest := sha256.New()
	digest.Write(printed)
	for _, file := range files {
		contents, readErr := os.ReadFile(filepath.Join(folder, file.Name()))
		err = errors.Join(err, readErr)
		fmt.Fprintf(digest, "%q %d %s", file.Name(), len(contents), contents)
	}
	return digest.Sum(nil), err
}

func formatSources(string) ([]string, error) {
	net, netErr := sourceFolder("net")()
	syscall, err := sourceFolder("syscall")()
	return []string{net, syscall}, errors.Join(netErr, err)
}

func compileHTTP(outputFolder string) ([]string, error) {
	const path = "net/http"
	// The library's imports of golang.org/x go through its vendor folder.
	format := `{{range $from, $to := .ImportMap}}importmap {{$from}}={{$to}}{{"\n"}}{{end}}` +
		`{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}`
	imports, importsErr := goCommand("list", "-deps", "-export", "-f", format, path)
	files, filesErr := goCommand("list", "-f", `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`, path)
	config := filepath.Join(*work, "importcfg")
	flags := []string{"-std", "-p", path, "-importcfg", config, "-o", filepath.Join(outputFolder, "http.o")}
	args := slices.Concat(flags, strings.Split(strings.TrimSpace(files), "\n"))
	return args, errors.Join(importsErr, filesErr, os.WriteFile(config, []byte(imports), 0o666))
}

// scriptCopies makes esbuild's own scripts, about 1.3 MB, last long enough to time.
const scriptCopies = 10

func minifyScripts(outputFolder string) ([]string, error) {
	command, err := sourceFolder("github.com/evanw/esbuild/cmd/esbuild")()
	args := []string{"--minify", "--sourcemap", "--target=es2022", "--log-level=error", "--outdir=" + outputFolder}
	for _, pattern := range []string{"scripts/*.js", "lib/*/*.ts"} {
		files, _ := filepath.Glob(filepath.Join(command, "../..", pattern))
		for _, file := range files {
			for range scriptCopies {
				args = append(args, fmt.Sprintf("entry%d=%s", len(args), file))
			}
		}
	}
	return args, err
}
