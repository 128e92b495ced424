package main

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

type sourceFile struct {
	Name string
	Text []byte
}

// A sourcePackage is the package being exported, or a dependency whose generic bodies it needs.
type sourcePackage struct {
	fset       *token.FileSet
	goVersion  string
	sources    []sourceFile
	files      []*ast.File
	types      *types.Package
	info       *types.Info
	directives directives
}

func readSources(files []inputFile) ([]sourceFile, error) {
	sources := make([]sourceFile, len(files))
	for i, file := range files {
		text, err := os.ReadFile(file.Path)
		if err != nil {
			return nil, err
		}
		if filepath.Base(file.Name) == cgoTypesFile {
			text = withExplicitFrames(text)
		}
		sources[i] = sourceFile{file.Name, text}
	}
	return sources, nil
}

func parse(fset *token.FileSet, sources []sourceFile, goVersion string) (*sourcePackage, error) {
	files := make([]*ast.File, len(sources))
	errs := make([]error, len(sources))
	var group sync.WaitGroup
	for i, source := range sources {
		// The type checker breaks ties by position, so files take their places in order.
		base := fset.Base()
		done := make(chan struct{})
		group.Go(func() {
			defer close(done)
			files[i], errs[i] = parser.ParseFile(fset, source.Name, source.Text, parser.ParseComments|parser.SkipObjectResolution)
		})
		awaitRegistration(fset, base, done)
	}
	group.Wait()

	var faults diagnostics
	for _, err := range errs {
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			for _, fault := range list {
				faults.add(fault.Pos, "syntax error: %s", fault.Msg)
			}
		} else if err != nil {
			return nil, err
		}
	}
	if len(faults) > 0 {
		return nil, faults
	}
	return &sourcePackage{fset: fset, goVersion: goVersion, sources: sources, files: files}, nil
}

// awaitRegistration returns once a parser has added its file to the set, which is the first thing it does.
func awaitRegistration(fset *token.FileSet, base int, done <-chan struct{}) {
	for fset.Base() == base {
		select {
		case <-done:
			return
		default:
			runtime.Gosched()
		}
	}
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// check type-checks the package and returns its faults.
func (p *sourcePackage) check(path string, importer importerFunc) diagnostics {
	p.info = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
	var faults diagnostics
	config := types.Config{
		GoVersion: p.goVersion,
		Importer:  importer,
		Sizes:     sizes,
		Error: func(err error) {
			fault := err.(types.Error)
			pos := p.fset.Position(fault.Pos)
			if detail, continues := strings.CutPrefix(fault.Msg, "\t"); continues && len(faults) > 0 {
				faults[len(faults)-1].message += "\n\t" + pos.String() + ": " + detail
			} else {
				faults.add(pos, "%s", fault.Msg)
			}
		},
	}
	p.types, _ = config.Check(path, p.fset, p.files, p.info)
	return faults
}

// checkDefinitions reports what the type checker leaves to a compiler: functions that nothing can define.
func (p *sourcePackage) checkDefinitions(complete bool) (faults diagnostics) {
	if p.types.Path() == "main" && p.types.Scope().Lookup("main") == nil {
		faults.add(p.fset.Position(p.files[0].Name.Pos()), "function main is undeclared in the main package")
	}
	for decl := range p.functions() {
		if complete && decl.Body == nil && !p.directives.linknamed[decl.Name.Name] {
			faults.add(p.fset.Position(decl.Name.Pos()), "missing function body")
		}
	}
	return faults
}

// functions yields the declarations of functions and methods in source order.
func (p *sourcePackage) functions() iter.Seq[*ast.FuncDecl] {
	return func(yield func(*ast.FuncDecl) bool) {
		for _, file := range p.files {
			for _, decl := range file.Decls {
				if function, ok := decl.(*ast.FuncDecl); ok && !yield(function) {
					return
				}
			}
		}
	}
}

func (p *sourcePackage) object(decl *ast.FuncDecl) *types.Func {
	return p.info.Defs[decl.Name].(*types.Func)
}

func (p *sourcePackage) isGeneric(decl ast.Decl) bool {
	function, ok := decl.(*ast.FuncDecl)
	if !ok {
		return false
	}
	signature := p.object(function).Signature()
	return signature.TypeParams().Len()+signature.RecvTypeParams().Len() > 0
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value)
	return path
}
