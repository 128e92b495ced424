package main

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strconv"
)

const wordBytes = 8

// A typeTable interns types by their encoding, so identical types have one id.
type typeTable struct {
	entries    []typeEntry
	byEncoding map[string]typeID
	byType     map[types.Type]typeID
	// unfinished holds the named types whose underlying types have no id yet.
	unfinished []*types.Named
}

type typeEntry struct {
	kind       buffer
	underlying typeID
}

// typeID returns the id of t, and enters every type that t mentions.
func (w *writer) typeID(t types.Type) typeID {
	id := w.internType(t)
	for len(w.types.unfinished) > 0 {
		named := w.types.unfinished[0]
		w.types.unfinished = w.types.unfinished[1:]
		underlying := w.internType(named.Underlying())
		w.types.entries[w.types.byType[named]-len(basicKinds)].underlying = underlying
		if w.owns(named) {
			w.describe(named)
		}
	}
	return id
}

func (w *writer) typeIDs(list []types.Type) []typeID {
	ids := make([]typeID, len(list))
	for i, t := range list {
		ids[i] = w.typeID(t)
	}
	return ids
}

func (w *writer) internType(t types.Type) typeID {
	t = types.Unalias(t)
	if basic, ok := t.(*types.Basic); ok {
		return variant(basicKinds, typedKind(basic))
	}
	if id, ok := w.types.byType[t]; ok {
		return id
	}
	named, isNamed := t.(*types.Named)
	if isNamed && packagePath(named.Obj().Pkg()) == "$ssa" {
		return w.internType(t.Underlying())
	}
	if iface, ok := t.(*types.Interface); ok {
		if w.enteringInterfaces[iface] {
			w.faults.add(w.fset.Position(iface.Method(0).Pos()), "invalid recursive type: an interface without a name refers to itself")
			return 0
		}
		w.enteringInterfaces[iface] = true
		defer delete(w.enteringInterfaces, iface)
	}

	kind := w.encodeKind(t)
	id, known := w.types.byEncoding[string(kind)]
	if !known {
		id = len(basicKinds) + len(w.types.entries)
		w.types.byEncoding[string(kind)] = id
		w.types.entries = append(w.types.entries, typeEntry{kind, none})
		if isNamed {
			w.types.unfinished = append(w.types.unfinished, named)
		}
	}
	w.types.byType[t] = id
	return id
}

// typedKind gives a type to what go/ssa leaves untyped. Such numbers are shifts, and so integers.
func typedKind(t *types.Basic) types.BasicKind {
	switch t.Kind() {
	case types.UntypedBool:
		return types.Bool
	case types.UntypedString:
		return types.String
	case types.UntypedNil:
		return types.UnsafePointer
	case types.UntypedRune:
		return types.Int32
	case types.UntypedInt, types.UntypedFloat, types.UntypedComplex:
		return types.Int
	}
	return t.Kind()
}

func (w *writer) encodeKind(t types.Type) (b buffer) {
	tuple := func(t *types.Tuple) {
		b.int(t.Len())
		for v := range t.Variables() {
			b.int(w.internType(v.Type()))
		}
	}
	switch t := t.(type) {
	case *types.Pointer:
		b.int(kindPointer).int(w.internType(t.Elem()))
	case *types.Slice:
		b.int(kindSlice).int(w.internType(t.Elem()))
	case *types.Array:
		b.int(kindArray).int(w.internType(t.Elem())).uint64(uint64(t.Len()))
	case *types.Map:
		b.int(kindMap).int(w.internType(t.Key())).int(w.internType(t.Elem()))
	case *types.Chan:
		b.int(kindChan).int(variant(chanDirections, t.Dir())).int(w.internType(t.Elem()))
	case *types.Struct:
		b.int(kindStruct).int(t.NumFields())
		for i := range t.NumFields() {
			field, tag, quoted := t.Field(i), t.Tag(i), ""
			if tag != "" {
				quoted = strconv.Quote(tag)
			}
			b.name(field).int(w.internType(field.Type())).bool(field.Embedded()).string(tag).string(quoted)
		}
	case *types.Interface:
		b.int(kindInterface).int(t.NumMethods())
		for _, method := range interfaceMethods(t) {
			b.name(method).int(w.internType(method.Type()))
		}
	case *types.Signature:
		b.int(kindFunc)
		tuple(t.Params())
		tuple(t.Results())
		b.bool(t.Variadic())
	case *types.Tuple:
		b.int(kindTuple)
		tuple(t)
	case *types.Named:
		w.encodeNamed(&b, t)
	default:
		panic(fmt.Sprintf("type %s is not concrete", t))
	}
	return b
}

func (w *writer) encodeNamed(b *buffer, t *types.Named) {
	for argument := range t.TypeArgs().Types() {
		w.internType(argument)
	}
	// go/ssa copies a local type for each instance without saying which. The copy is first met in that instance.
	object := t.Origin().Obj()
	if generic := w.locals[object.Pos()].generic; generic != nil && w.enclosingArguments[object] == nil {
		if w.outermost == nil || w.outermost.Syntax() != generic {
			panic(fmt.Sprintf("local type %s was met outside its function", t))
		}
		w.enclosingArguments[object] = w.outermost.TypeArgs()
	}
	display := w.instanceName(t)
	if object.Pkg() != nil {
		display = object.Pkg().Name() + "." + display
	}
	b.int(kindNamed).string(w.spell(t)).string(display).string(packagePath(object.Pkg())).bool(w.isShared(t))
}

func (b *buffer) name(member types.Object) *buffer {
	b.string(member.Name()).bool(!member.Exported())
	if !member.Exported() {
		b.string(member.Pkg().Path()).string(member.Pkg().Name())
	}
	return b
}

func (b *buffer) types(table *typeTable) *buffer {
	b.int(len(table.entries))
	for _, entry := range table.entries {
		b.raw(entry.kind).optional(entry.underlying)
	}
	return b
}

// packagePath is empty for the universe.
func packagePath(pkg *types.Package) string {
	if pkg == nil {
		return ""
	}
	return pkg.Path()
}

// compareMethods puts exported methods first, then orders by name, then by package.
func compareMethods(a, b types.Object) int {
	switch {
	case a.Exported() && b.Exported():
		return cmp.Compare(a.Name(), b.Name())
	case a.Exported():
		return -1
	case b.Exported():
		return 1
	}
	return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Pkg().Path(), b.Pkg().Path()))
}

func interfaceMethods(t *types.Interface) []*types.Func {
	return slices.SortedFunc(t.Methods(), func(a, b *types.Func) int { return compareMethods(a, b) })
}

func tupleTypes(tuple *types.Tuple) (list []types.Type) {
	for v := range tuple.Variables() {
		list = append(list, v.Type())
	}
	return list
}

func newTuple(list ...types.Type) *types.Tuple {
	variables := make([]*types.Var, len(list))
	for i, t := range list {
		variables[i] = types.NewParam(0, nil, "", t)
	}
	return types.NewTuple(variables...)
}

func hasKind(t types.Type, kind types.BasicKind) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && typedKind(basic) == kind
}

func pointee(t types.Type) types.Type {
	return t.Underlying().(*types.Pointer).Elem()
}
