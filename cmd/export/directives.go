package main

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"slices"
	"strings"
)

// symbolFacts is what directives say of a function, method or variable.
type symbolFacts struct {
	// Name is as factName gives it.
	Name string
	// Linkname replaces the symbol.
	Linkname         string
	NoInline         bool
	NoEscape         bool
	UintptrKeepAlive bool
	// IsCType marks a type under llgo:type C.
	IsCType bool
}

// directives holds the meaning of a package's //go: comments.
type directives struct {
	// symbols is sorted by name.
	symbols []symbolFacts
	// linknamed has the names in go:linkname directives of either form.
	linknamed map[string]bool
	embeds    map[*types.Var][]embedPattern
	foreign   foreignDirectives
}

func factName(object types.Object) string {
	if function, ok := object.(*types.Func); ok && function.Signature().Recv() != nil {
		if named, _ := namedReceiver(function.Signature().Recv().Type()); named != nil {
			return named.Obj().Name() + "." + object.Name()
		}
	}
	return object.Name()
}

func findFacts(symbols []symbolFacts, object types.Object) symbolFacts {
	index, found := slices.BinarySearchFunc(symbols, factName(object), func(facts symbolFacts, name string) int {
		return cmp.Compare(facts.Name, name)
	})
	if !found {
		return symbolFacts{}
	}
	return symbols[index]
}

// A directiveReader walks one package's directives and declarations side by side.
type directiveReader struct {
	*sourcePackage
	file    *ast.File
	pending []ast.Directive
	facts   map[string]*symbolFacts
	faults  diagnostics
	// targetPositions has the directive that gave each name its Linkname.
	targetPositions map[string]token.Pos
}

func (p *sourcePackage) readDirectives() diagnostics {
	p.directives = directives{linknamed: map[string]bool{}, embeds: map[*types.Var][]embedPattern{}}
	r := directiveReader{sourcePackage: p, facts: map[string]*symbolFacts{}, targetPositions: map[string]token.Pos{}}
	for _, file := range p.files {
		r.readFile(file)
		r.readForeign()
	}
	r.resolveForeignTargets()
	for _, name := range slices.Sorted(maps.Keys(r.facts)) {
		p.directives.symbols = append(p.directives.symbols, *r.facts[name])
	}
	return r.faults
}

func (r *directiveReader) readFile(file *ast.File) {
	r.file = file
	for _, group := range file.Comments {
		for _, comment := range group.List {
			directive, ok := ast.ParseDirective(comment.Slash, comment.Text)
			if !ok || directive.Tool != "go" {
				continue
			}
			if directive.Name == "linkname" {
				r.readLinkname(directive)
			} else {
				r.pending = append(r.pending, directive)
			}
		}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			r.readFunction(decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.VAR {
					r.readVariable(spec)
				}
			}
		}
		r.skipTo(decl.End())
	}
	r.skipTo(file.FileEnd)
}

// takeBefore removes and returns the directives that precede pos.
func (r *directiveReader) takeBefore(pos token.Pos) []ast.Directive {
	count := 0
	for count < len(r.pending) && r.pending[count].Pos() < pos {
		count++
	}
	taken := r.pending[:count]
	r.pending = r.pending[count:]
	return taken
}

func (r *directiveReader) skipTo(pos token.Pos) {
	for _, directive := range r.takeBefore(pos) {
		if directive.Name == "embed" {
			r.fail(directive, "misplaced go:embed directive")
		}
	}
}

func (r *directiveReader) fail(directive ast.Directive, format string, args ...any) {
	r.faults.add(r.fset.Position(directive.Pos()+token.Pos(len("//"))), format, args...)
}

func (r *directiveReader) factsOf(object types.Object) *symbolFacts {
	name := factName(object)
	if r.facts[name] == nil {
		r.facts[name] = &symbolFacts{Name: name}
	}
	return r.facts[name]
}

func (r *directiveReader) imports(path string) bool {
	return slices.ContainsFunc(r.file.Imports, func(spec *ast.ImportSpec) bool { return importPath(spec) == path })
}

func (r *directiveReader) readLinkname(directive ast.Directive) {
	names := strings.Fields(directive.Args)
	if len(names) != 1 && len(names) != 2 {
		r.fail(directive, "usage: //go:linkname localname [linkname]")
		return
	}
	if !r.imports("unsafe") {
		r.fail(directive, `//go:linkname only allowed in Go files that import "unsafe"`)
		return
	}
	switch object := r.types.Scope().Lookup(names[0]).(type) {
	case *types.Func, *types.Var:
		r.directives.linknamed[names[0]] = true
		if len(names) == 2 {
			r.targetPositions[names[0]] = directive.Pos()
			r.factsOf(object).Linkname = names[1]
		}
	default:
		if r.goVersion == "" || version.Compare(r.goVersion, "go1.18") >= 0 {
			r.fail(directive, "//go:linkname must refer to declared function or variable")
		}
	}
}

func (r *directiveReader) readFunction(decl *ast.FuncDecl) {
	// As with gc, assembly may take a uintptr for the pointer that it was.
	if decl.Body == nil && !r.directives.linknamed[decl.Name.Name] && takesUintptr(r.object(decl)) {
		r.factsOf(r.object(decl)).UintptrKeepAlive = true
	}
	for _, directive := range r.takeBefore(decl.Pos()) {
		switch directive.Name {
		case "noinline":
			r.factsOf(r.object(decl)).NoInline = true
		case "noescape":
			r.factsOf(r.object(decl)).NoEscape = true
		case "uintptrkeepalive", "uintptrescapes":
			r.factsOf(r.object(decl)).UintptrKeepAlive = true
		case "embed":
			r.fail(directive, "misplaced go:embed directive")
		}
	}
}

func takesUintptr(function *types.Func) bool {
	return slices.ContainsFunc(slices.Collect(function.Signature().Params().Variables()), func(param *types.Var) bool {
		return param.Type().Underlying() == types.Typ[types.Uintptr]
	})
}

func (r *directiveReader) readVariable(spec *ast.ValueSpec) {
	for _, directive := range r.takeBefore(spec.Pos()) {
		if directive.Name != "embed" {
			continue
		}
		patterns, err := directive.ParseArgs()
		switch {
		case err != nil || len(patterns) == 0:
			r.fail(directive, "usage: //go:embed pattern...")
		case !r.imports("embed"):
			r.fail(directive, `go:embed requires import "embed" (or import _ "embed", if package is not used)`)
		case len(spec.Names) > 1:
			r.fail(directive, "go:embed cannot apply to multiple vars")
		case len(spec.Values) > 0:
			r.fail(directive, "go:embed cannot apply to var with initializer")
		default:
			variable := r.info.Defs[spec.Names[0]].(*types.Var)
			for _, pattern := range patterns {
				r.directives.embeds[variable] = append(r.directives.embeds[variable], embedPattern(pattern.Arg))
			}
		}
	}
}
