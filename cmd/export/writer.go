package main

import (
	"cmp"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// A writer encodes one package: its own members, and whatever those lead to.
type writer struct {
	*program
	typeNamer
	ssa       *ssa.Program
	syntax    *syntaxFacts
	fileNames fileNamer

	types              typeTable
	enteringInterfaces map[*types.Interface]bool
	files              sequence
	fileIDs            map[string]int
	functions          []*function
	funcIDs            map[*ssa.Function]funcID
	funcIDsBySymbol    map[string]funcID
	literalNames       map[*ssa.Function]functionName
	globals            []*global
	globalsByValue     map[*ssa.Global]*global

	methodSets  sequence
	methodsOf   map[typeID][]*types.Selection
	described   map[typeID]bool
	undescribed []types.Type

	// references is nil unless variables are described.
	references map[ssa.Instruction][]*ssa.DebugRef

	// outermost is the declared function or instance whose code is being written.
	outermost *ssa.Function
	// missingSources has the packages whose generic bodies are needed but were not loaded.
	missingSources map[string]bool
	faults         diagnostics
}

func newWriter(prog *program) *writer {
	return &writer{
		program:            prog,
		typeNamer:          newTypeNamer(prog.sourcePackages()),
		fileNames:          newFileNamer(prog.fset, prog.sourcePackages()),
		types:              typeTable{byEncoding: map[string]typeID{}, byType: map[types.Type]typeID{}},
		enteringInterfaces: map[*types.Interface]bool{},
		fileIDs:            map[string]int{},
		funcIDs:            map[*ssa.Function]funcID{},
		funcIDsBySymbol:    map[string]funcID{},
		literalNames:       map[*ssa.Function]functionName{},
		globalsByValue:     map[*ssa.Global]*global{},
		methodsOf:          map[typeID][]*types.Selection{},
		described:          map[typeID]bool{},
		missingSources:     map[string]bool{},
	}
}

// buildSSA builds the root package and the instances that it uses.
func (w *writer) buildSSA() *ssa.Package {
	w.syntax = prepareSyntax(w.sourcePackages())
	w.prepareCoroutines()
	w.ssa = ssa.NewProgram(w.fset, ssa.InstantiateGenerics|ssa.BareInits)
	for path, pkg := range w.packages {
		if !w.hasSource(path) {
			w.ssa.CreatePackage(pkg, nil, nil, true)
		}
	}
	for _, p := range w.sourcePackages() {
		w.ssa.CreatePackage(p.types, p.files, p.info, true)
	}
	root := w.ssa.Package(w.root.types)
	root.SetDebugMode(w.references != nil)
	root.Build()
	if w.references != nil {
		w.takeReferences(root.Func("init"))
	}
	return root
}

// encodePackage returns an ir::Package, which is whole only if there are no faults and no missing sources.
func (w *writer) encodePackage(embedFiles []inputFile) []byte {
	tables := w.root.takeTables()
	pkg := w.buildSSA()
	for decl := range w.root.functions() {
		if decl.Name.Name != "_" && !w.root.isGeneric(decl) {
			w.funcID(w.ssa.FuncValue(w.root.object(decl)))
		}
	}
	scope := pkg.Pkg.Scope()
	for _, name := range scope.Names() {
		switch object := scope.Lookup(name).(type) {
		case *types.Var:
			g := w.global(pkg.Var(name))
			if patterns := w.root.directives.embeds[object]; patterns != nil {
				w.embed(g, object, patterns, embedFiles)
			} else if table := tables[object]; table != nil {
				w.writeTable(g, 0, table, object.Type())
			}
		case *types.TypeName:
			if hasValues(object) {
				w.typeID(object.Type())
			}
		}
	}
	init := none
	if initializer := pkg.Func("init"); len(initializer.Blocks[0].Instrs) > 1 || len(initializer.Blocks) > 1 {
		init = w.funcID(initializer)
	}

	// Code leads to descriptors, and their methods to more code.
	var functions sequence
	for len(w.faults) == 0 && (functions.length < len(w.functions) || len(w.undescribed) > 0) {
		if len(w.undescribed) > 0 {
			t := w.undescribed[0]
			w.undescribed = w.undescribed[1:]
			w.visitDescriptor(t)
		} else {
			next := w.functions[functions.length]
			w.encodeFunction(functions.next(), next)
		}
	}

	b := buffer(magic)
	b.string(pkg.Pkg.Path()).bool(w.references != nil).sequence(w.files).types(&w.types).sequence(functions).int(len(w.globals))
	for _, g := range w.globals {
		b.string(g.symbol).int(g.typ).int(g.linkage).sequence(g.data)
	}
	return *w.encodeForeign(b.sequence(w.methodSets).optional(init))
}

// hasValues tells whether a declaration defines a type that is neither generic nor a constraint.
func hasValues(object *types.TypeName) bool {
	if object.IsAlias() {
		return false
	}
	named := object.Type().(*types.Named)
	constraint, isInterface := named.Underlying().(*types.Interface)
	return named.TypeParams().Len() == 0 && (!isInterface || constraint.IsMethodSet())
}

func (w *writer) facts(object types.Object) symbolFacts {
	if object.Pkg() == w.root.types {
		return findFacts(w.root.directives.symbols, object)
	}
	return findFacts(w.exports.get(object.Pkg().Path()).Symbols, object)
}

// encodePos writes an ir::Pos. Code that has no position is generated.
func (w *writer) encodePos(b *buffer, pos token.Pos, v view) {
	position := token.Position{Filename: wrapperFile, Line: 1}
	if pos.IsValid() {
		position = w.fileNames.position(pos)
	}
	file, ok := w.fileIDs[position.Filename]
	if !ok {
		file = w.files.length
		w.fileIDs[position.Filename] = file
		w.files.next().string(position.Filename)
	}
	b.int(file).int(position.Line).int(position.Column).optional(none).int(v.assignment).int(v.scope)
}

type global struct {
	id      int
	symbol  string
	typ     typeID
	linkage int
	data    sequence
}

func (w *writer) privateGlobal(symbol string, t types.Type) *global {
	g := &global{id: len(w.globals), symbol: symbol, typ: w.typeID(t), linkage: linkPrivate}
	w.globals = append(w.globals, g)
	return g
}

func (w *writer) global(value *ssa.Global) *global {
	if g, ok := w.globalsByValue[value]; ok {
		return g
	}
	object := value.Object()
	linkname := w.facts(object).Linkname
	g := w.privateGlobal(cmp.Or(linkname, symbolPrefix(object.Pkg())+object.Name()), object.Type())
	switch {
	case object.Pkg() != w.root.types || w.belongsToC(linkname):
		g.linkage = linkImported
	case linkname != "":
		g.linkage = linkShared
	default:
		g.linkage = linkExported
	}
	w.globalsByValue[value] = g
	return g
}

// datum starts a piece of the variable's first contents. Pieces come by rising offset.
func (g *global) datum(offset int64, kind int) *buffer {
	return g.data.next().uint64(uint64(offset)).int(kind)
}

// pointAt makes the variable's word at the offset the address of another.
func (g *global) pointAt(offset int64, target *global) {
	g.datum(offset, datumAddress).int(target.id).int(0)
}
