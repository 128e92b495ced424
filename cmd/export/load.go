package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/gcexportdata"
)

// A program is a type-checked package with what it sees of its dependencies.
type program struct {
	fset    *token.FileSet
	exports *exportStore
	root    *sourcePackage
	// libraries are the dependencies that were checked from source, for their generic bodies.
	libraries []*sourcePackage
	// packages holds every dependency that has been mentioned, whole or in part.
	packages map[string]*types.Package
}

// load type-checks the requested package. The generic bodies of the packages in needed are loaded in any case.
func load(req *request, exports *exportStore, needed []string) (*program, error) {
	prog := &program{fset: token.NewFileSet(), exports: exports, packages: map[string]*types.Package{}}
	sources, err := readSources(req.Files)
	if err != nil {
		return nil, err
	}
	if prog.root, err = parse(prog.fset, sources, req.GoVersion); err != nil {
		return nil, err
	}

	// Export data repeats the types that it mentions, unless they are known already.
	// So a library is checked before anything that depends on it is read.
	fromSource := exports.withInstantiated(slices.Concat(needed, prog.mentionedGenerics(req.Imports)))
	for _, dep := range req.Dependencies {
		if fromSource[dep.Path] {
			if err := prog.loadLibrary(dep.Path); err != nil {
				return nil, err
			}
		}
	}

	faults := prog.root.check(req.Path, func(path string) (*types.Package, error) {
		if resolved, ok := req.Imports[path]; ok {
			path = resolved
		}
		return prog.importPackage(path)
	})
	if exports.err != nil {
		return nil, exports.err
	}
	if len(faults) == 0 {
		faults = append(prog.root.readDirectives(), prog.root.checkDefinitions(req.Complete)...)
	}
	if len(faults) > 0 {
		return nil, faults
	}
	return prog, nil
}

// mentionedGenerics lists the imports whose generic functions, or generic types with methods, the syntax seems to name.
func (prog *program) mentionedGenerics(imports map[string]string) []string {
	type qualifiedName struct{ qualifier, name string }
	var mentioned []string
	for _, file := range prog.root.files {
		generics := map[qualifiedName]string{}
		for _, spec := range file.Imports {
			path, ok := imports[importPath(spec)]
			if !ok {
				continue
			}
			export := prog.exports.get(path)
			qualifier := export.Name
			if spec.Name != nil {
				qualifier = spec.Name.Name
			}
			for _, name := range export.Generics {
				generics[qualifiedName{qualifier, name}] = path
			}
		}
		if len(generics) == 0 {
			continue
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if qualifier, ok := selector.X.(*ast.Ident); ok {
					if path, ok := generics[qualifiedName{qualifier.Name, selector.Sel.Name}]; ok {
						mentioned = append(mentioned, path)
					}
				}
			}
		}
	}
	return mentioned
}

func (prog *program) loadLibrary(path string) error {
	export := prog.exports.get(path)
	library, err := parse(prog.fset, export.Sources, export.GoVersion)
	if err == nil {
		if faults := library.check(path, prog.importPackage); len(faults) > 0 {
			err = faults
		}
	}
	if err != nil {
		return fmt.Errorf("loading the generic functions of %s: %s", path, err.Error())
	}
	prog.packages[path] = library.types
	prog.libraries = append(prog.libraries, library)
	return nil
}

func (prog *program) importPackage(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if pkg := prog.packages[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	return gcexportdata.Read(bytes.NewReader(prog.exports.get(path).Types), prog.fset, prog.packages, path)
}

func (prog *program) hasSource(path string) bool {
	return slices.ContainsFunc(prog.sourcePackages(), func(p *sourcePackage) bool { return p.types.Path() == path })
}

func (prog *program) sourcePackages() []*sourcePackage {
	return append(slices.Clip(prog.libraries), prog.root)
}
