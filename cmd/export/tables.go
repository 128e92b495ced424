package main

// go/ssa spends kilobytes on each element of a literal. A package variable whose initializer is
// a long literal of constants is therefore written as data, and kept from go/ssa.

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"
)

// minTableConstants leaves shorter literals to the compiler, which can also fold what reads them.
const minTableConstants = 1000

// takeTables removes the initializers that are tables from the package's initialization, and returns them.
func (p *sourcePackage) takeTables() map[*types.Var]ast.Expr {
	tables := map[*types.Var]ast.Expr{}
	p.info.InitOrder = slices.DeleteFunc(p.info.InitOrder, func(init *types.Initializer) bool {
		variable := init.Lhs[0]
		count, ok := countConstants(p.info, init.Rhs, variable.Type())
		if !ok || count < minTableConstants || variable.Name() == "_" {
			return false
		}
		tables[variable] = init.Rhs
		return true
	})
	return tables
}

// countConstants fails unless the value, as a t, is made only of constants and literals of arrays, slices and structs.
func countConstants(info *types.Info, value ast.Expr, t types.Type) (count int, ok bool) {
	switch underlying := t.Underlying().(type) {
	case *types.Basic:
		return 1, info.Types[value].Value != nil && underlying.Info()&types.IsConstType != 0
	case *types.Array, *types.Slice, *types.Struct:
		literal, ok := ast.Unparen(value).(*ast.CompositeLit)
		if !ok {
			return 0, false
		}
		members, length := membersOf(info, literal, t)
		if slice, ok := underlying.(*types.Slice); ok {
			// An empty slice has no array to point at, and a sparse one would swell the executable.
			size := sizes.Sizeof(slice.Elem())
			if length == 0 || size == 0 || length > 64*int64(len(members)) || size > 1<<20 {
				return 0, false
			}
		}
		for _, m := range members {
			n, ok := countConstants(info, m.value, m.typ)
			if !ok {
				return 0, false
			}
			count += n
		}
		return count, true
	}
	return 0, false
}

type literalMember struct {
	value  ast.Expr
	typ    types.Type
	offset int64
}

// membersOf lists what a literal sets by rising offset, and gives the length that a slice would have.
func membersOf(info *types.Info, literal *ast.CompositeLit, t types.Type) (members []literalMember, length int64) {
	var fields []*types.Var
	var offsets []int64
	var element types.Type
	if structure, ok := t.Underlying().(*types.Struct); ok {
		fields = slices.Collect(structure.Fields())
		offsets = sizes.Offsetsof(fields)
	} else {
		element = t.Underlying().(interface{ Elem() types.Type }).Elem()
	}
	members = make([]literalMember, 0, len(literal.Elts))
	index := int64(0)
	for _, value := range literal.Elts {
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			value = pair.Value
			if element != nil {
				index, _ = constant.Int64Val(constant.ToInt(info.Types[pair.Key].Value))
			} else {
				index = int64(slices.IndexFunc(fields, func(f *types.Var) bool { return f.Name() == pair.Key.(*ast.Ident).Name }))
			}
		}
		if element != nil {
			members = append(members, literalMember{value, element, index * sizes.Sizeof(element)})
		} else if fields[index].Name() != "_" {
			members = append(members, literalMember{value, fields[index].Type(), offsets[index]})
		}
		index++
		length = max(length, index)
	}
	slices.SortStableFunc(members, func(a, b literalMember) int { return cmp.Compare(a.offset, b.offset) })
	return members, length
}

// writeTable puts a value that countConstants accepts into g, at the offset.
func (w *writer) writeTable(g *global, offset int64, value ast.Expr, t types.Type) {
	if _, ok := t.Underlying().(*types.Basic); ok {
		(&bodyWriter{writer: w}).encodeConstant(g.datum(offset, datumValue), ssa.NewConst(w.root.info.Types[value].Value, t))
		return
	}
	members, length := membersOf(w.root.info, ast.Unparen(value).(*ast.CompositeLit), t)
	if slice, ok := t.Underlying().(*types.Slice); ok {
		array := w.privateGlobal(symbolPrefix(w.root.types)+"table$"+strconv.Itoa(len(w.globals)), types.NewArray(slice.Elem(), length))
		w.pointSliceAt(g, offset, array, int(length))
		g, offset = array, 0
	}
	for _, m := range members {
		w.writeTable(g, offset+m.offset, m.value, m.typ)
	}
}
