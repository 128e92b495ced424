package main

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// An edit replaces a stretch of source with text and as many line breaks as it had.
type edit struct {
	start, end token.Pos
	text       string
}

// genericSources returns the package's files without what instances cannot need: other function
// bodies, comments, and the imports that only those used. What remains keeps its line.
func (p *sourcePackage) genericSources(imports map[string]string) []sourceFile {
	sources := make([]sourceFile, len(p.files))
	for i, file := range p.files {
		var edits []edit
		if len(lineDirectiveNames(file)) == 0 {
			edits = append(p.bodyEdits(file), commentEdits(file)...)
		}
		edits = append(edits, p.importEdits(file, edits, imports)...)
		sources[i] = sourceFile{p.sources[i].Name, applyEdits(p.fset.File(file.Package), p.sources[i].Text, edits)}
	}
	return sources
}

func (p *sourcePackage) bodyEdits(file *ast.File) (edits []edit) {
	for _, decl := range file.Decls {
		function, ok := decl.(*ast.FuncDecl)
		// Local types are numbered through the package, so a body that declares one stays.
		if ok && function.Body != nil && !p.isGeneric(decl) && len(localTypeSpecs(decl)) == 0 {
			edits = append(edits, edit{function.Body.Pos(), function.Body.End(), "{for{}}"})
		}
	}
	return edits
}

// commentEdits removes the line comments below the package clause. Those above it may set the language version.
func commentEdits(file *ast.File) (edits []edit) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() > file.Package && comment.Text[1] == '/' {
				edits = append(edits, edit{start: comment.Pos(), end: comment.End()})
			}
		}
	}
	return edits
}

// importEdits spells out the package of each import that is still used after the edits, and blanks the others.
func (p *sourcePackage) importEdits(file *ast.File, removed []edit, imports map[string]string) (edits []edit) {
	removedAt := map[token.Pos]bool{}
	for _, e := range removed {
		removedAt[e.start] = true
	}
	usedNames := map[types.Object]bool{}
	usedUnqualified := map[*types.Package]bool{}
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BlockStmt:
			return !removedAt[node.Pos()]
		case *ast.SelectorExpr:
			ast.Inspect(node.X, visit)
			return false
		case *ast.Ident:
			if object := p.info.Uses[node]; object != nil {
				usedNames[object] = true
				if object.Pkg() != nil && object.Parent() == object.Pkg().Scope() {
					usedUnqualified[object.Pkg()] = true
				}
			}
		}
		return true
	}
	ast.Inspect(file, visit)

	for _, spec := range file.Imports {
		name := p.info.PkgNameOf(spec)
		if usedNames[name] || name.Name() == "." && usedUnqualified[name.Imported()] {
			path := cmp.Or(imports[importPath(spec)], importPath(spec))
			edits = append(edits, edit{spec.Path.Pos(), spec.Path.End(), strconv.Quote(path)})
		} else {
			edits = append(edits, edit{spec.Pos(), spec.End(), `_ "unsafe"`})
		}
	}
	return edits
}

// applyEdits ignores an edit that lies within another.
func applyEdits(file *token.File, text []byte, edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var result []byte
	done := 0
	for _, e := range edits {
		start, end := file.Offset(e.start), file.Offset(e.end)
		if start < done {
			continue
		}
		result = append(append(result, text[done:start]...), e.text...)
		result = append(result, strings.Repeat("\n", bytes.Count(text[start:end], []byte("\n")))...)
		done = end
	}
	return append(result, text[done:]...)
}
