package main

// gc's driver hands loose files straight to its compiler. llgo-rs builds modules, so the files are
// laid out as one, under the import paths that the driver gives them. Every line keeps its number.

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const moduleFile = "module test\n\ngo 1.26\n"

// writeModule makes a package of the files of each package name, and returns their import paths.
// Unless they are to be linked, a main package becomes a library, since it may lack a main function.
func writeModule(root string, files []string, linked bool) (packages []string, err error) {
	folders := map[string]string{}
	for _, path := range files {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		stem := strings.TrimSuffix(filepath.Base(path), ".go")
		name := strings.Replace(filepath.Base(path), "_test.go", "_test_.go", 1)
		if folders[file.Name.Name] == "" {
			folders[file.Name.Name] = filepath.Join(root, stem)
			packages = append(packages, "test/"+stem)
		}
		folder := folders[file.Name.Name]

		replace := func(node ast.Node, text string) {
			offset := positions.File(node.Pos()).Offset
			source = slices.Replace(source, offset(node.Pos()), offset(node.End()), []byte(text)...)
		}
		for _, spec := range slices.Backward(file.Imports) {
			replace(spec.Path, strings.Replace(spec.Path.Value, `"./`, `"test/`, 1))
		}
		if file.Name.Name == "main" && !linked {
			replace(file.Name, "main_")
		}

		err = errors.Join(os.MkdirAll(folder, 0o777), os.WriteFile(filepath.Join(folder, name), source, 0o666))
		if err == nil && slices.ContainsFunc(file.Decls, lacksBody) {
			// Only a package with assembly may declare functions without bodies.
			err = os.WriteFile(filepath.Join(folder, "empty.s"), nil, 0o666)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(packages) == 0 {
		return nil, errors.New("the case has no Go files")
	}
	return packages, os.WriteFile(filepath.Join(root, "go.mod"), []byte(moduleFile), 0o666)
}

func lacksBody(declaration ast.Decl) bool {
	function, ok := declaration.(*ast.FuncDecl)
	return ok && function.Body == nil
}
