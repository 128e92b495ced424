package main

// The directives of cgo and of llgo.

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// cgoTypesFile is the one in which cgo declares the package's C functions.
const cgoTypesFile = "_cgo_gotypes.go"

type foreignDirectives struct {
	// imports has the local name, the symbol and the library of each go:cgo_import_dynamic.
	imports [][3]string
	exports []*types.Func
	// isForLlgo means that the package uses llgo's constants or targets. Without them, //export is only a comment.
	isForLlgo, usesCgo bool
}

// isBound tells whether a symbol is one of those that ssa/src/ir/foreign.rs describes.
func isBound(symbol string) bool {
	kind, _, _ := strings.Cut(symbol, ":")
	return kind != symbol && (kind == "C" || kind == "llgo" || kind == "py")
}

func (p *sourcePackage) stringConstant(name string) string {
	if object, ok := p.types.Scope().Lookup(name).(*types.Const); ok && object.Val().Kind() == constant.String {
		return constant.StringVal(object.Val())
	}
	return ""
}

// hasComment finds a line of exactly these words.
func hasComment(group *ast.CommentGroup, words ...string) bool {
	return group != nil && slices.ContainsFunc(group.List, func(comment *ast.Comment) bool {
		return slices.Equal(strings.Fields(comment.Text[len("//"):]), words)
	})
}

func (r *directiveReader) readForeign() {
	foreign := &r.directives.foreign
	foreign.usesCgo = foreign.usesCgo || filepath.Base(r.fset.File(r.file.Package).Name()) == cgoTypesFile
	for _, group := range r.file.Comments {
		for _, comment := range group.List {
			if text := strings.TrimPrefix(comment.Text[len("//"):], " "); strings.HasPrefix(text, "llgo:link ") {
				r.readLink(comment.Pos(), strings.Fields(text)[1:])
			} else if arguments, ok := strings.CutPrefix(comment.Text, "//go:cgo_import_dynamic "); ok {
				if words := strings.Fields(arguments); len(words) == 3 {
					foreign.imports = append(foreign.imports, [3]string{words[0], words[1], strings.Trim(words[2], `"`)})
				}
			}
		}
	}
	for _, decl := range r.file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil && decl.Body != nil && !r.isGeneric(decl) && hasComment(decl.Doc, "export", decl.Name.Name) {
				foreign.exports = append(foreign.exports, r.object(decl))
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok && (hasComment(decl.Doc, "llgo:type", "C") || hasComment(spec.Doc, "llgo:type", "C")) {
					r.factsOf(r.info.Defs[spec.Name]).IsCType = true
				}
			}
		}
	}
}

// readLink, like llgo, passes over a name that the package does not declare.
func (r *directiveReader) readLink(pos token.Pos, names []string) {
	if len(names) != 2 {
		r.faults.add(r.fset.Position(pos), "usage: //llgo:link name target")
		return
	}
	first, method, isMethod := strings.Cut(strings.NewReplacer("(", "", "*", "", ")", "").Replace(names[0]), ".")
	object := r.types.Scope().Lookup(first)
	if isMethod && object != nil {
		object, _, _ = types.LookupFieldOrMethod(object.Type(), true, r.types, method)
	}
	switch object.(type) {
	case *types.Func, *types.Var:
		r.directives.linknamed[object.Name()] = true
		r.factsOf(object).Linkname, r.targetPositions[factName(object)] = names[1], pos
	}
}

// resolveForeignTargets gives llgo's targets their symbols.
func (r *directiveReader) resolveForeignTargets() {
	foreign, kind := &r.directives.foreign, r.stringConstant("LLGoPackage")
	foreign.isForLlgo = kind != "" || r.stringConstant("LLGoFiles") != ""
	for _, name := range slices.Sorted(maps.Keys(r.targetPositions)) {
		facts := r.facts[name]
		_, isVariable := r.types.Scope().Lookup(name).(*types.Var)
		switch space, member, _ := strings.Cut(facts.Linkname, "."); {
		case member == "" || space != "C" && space != "llgo" && space != "py":
			continue
		case space == "py" && strings.HasPrefix(kind, "py."):
			facts.Linkname = "py:" + kind[len("py."):] + ":" + member
		case space == "py":
			r.faults.add(r.fset.Position(r.targetPositions[name]), `%s needs const LLGoPackage = "py.module"`, facts.Linkname)
		case strings.ContainsAny(member, ".:"):
			r.faults.add(r.fset.Position(r.targetPositions[name]), "%s is no name of a C symbol", member)
		case isVariable:
			facts.Linkname = member
		default:
			facts.Linkname = space + ":" + member
		}
		foreign.isForLlgo = true
	}
}

// belongsToC tells whether C or Python defines the variable that the root package has bound to a symbol.
func (w *writer) belongsToC(symbol string) bool {
	foreign := w.root.directives.foreign
	return isBound(symbol) || symbol != "" && !strings.ContainsAny(symbol, ".:") && (foreign.isForLlgo || foreign.usesCgo)
}

// encodeForeign writes an ir::Foreign.
func (w *writer) encodeForeign(b *buffer) *buffer {
	foreign := w.root.directives.foreign
	b.int(len(foreign.imports))
	for _, words := range foreign.imports {
		b.string(words[0]).string(words[1]).string(words[2])
	}
	var cTypes []typeID
	for t, id := range w.types.byType {
		if named, ok := t.(*types.Named); ok && w.isCType(named.Obj()) {
			cTypes = append(cTypes, id)
		}
	}
	slices.Sort(cTypes)
	b.ints(slices.Compact(cTypes))
	if foreign.usesCgo || !foreign.isForLlgo {
		foreign.exports = nil
	}
	b.int(len(foreign.exports))
	for _, function := range foreign.exports {
		b.string(function.Name()).int(w.funcID(w.ssa.FuncValue(function)))
	}
	return b.string(w.root.stringConstant("LLGoPackage")).string(w.root.stringConstant("LLGoFiles"))
}

func (w *writer) isCType(name *types.TypeName) bool {
	switch name.Type().Underlying().(type) {
	case *types.Signature, *types.Struct:
		return name.Pkg() != nil && name.Pkg().Path() != "$ssa" && name.Parent() == name.Pkg().Scope() && w.facts(name).IsCType
	}
	return false
}

// withExplicitFrames rewrites the functions of cgoTypesFile. Each passes C the address of its first parameter, and relies
// on gc to lay out the others and the result after that. We gather them in a struct.
func withExplicitFrames(text []byte) []byte {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return text
	}
	spell := func(node ast.Node) string {
		return strings.ReplaceAll(string(text[fset.Position(node.Pos()).Offset:fset.Position(node.End()).Offset]), "\n", ";")
	}
	var edits []edit
	for _, decl := range file.Decls {
		function, ok := decl.(*ast.FuncDecl)
		if !ok || !hasComment(function.Doc, "go:cgo_unsafe_args") {
			continue
		}
		var fields, values string
		for _, param := range function.Type.Params.List {
			fields += spell(param) + "; "
			values += param.Names[0].Name + ": " + param.Names[0].Name + ", "
		}
		frame := "_frame := struct{" + fields + "_ [0]uintptr; " + spell(function.Type.Results.List[0]) + "}{" + values + "}; "
		for _, statement := range function.Body.List {
			for node := range ast.Preorder(statement) {
				if address, ok := node.(*ast.UnaryExpr); ok && address.Op == token.AND {
					edits = append(edits, edit{statement.Pos(), statement.Pos(), frame}, edit{address.Pos(), address.End(), "&_frame"},
						edit{statement.End(), statement.End(), "; r1 = _frame.r1"})
				}
			}
		}
	}
	return applyEdits(fset.File(file.Package), text, edits)
}
