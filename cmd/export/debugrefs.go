package main

// go/ssa tells which value a variable has through DebugRef instructions. They are taken out of the code
// before anything else looks at it.

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// takeReferences moves the DebugRefs of fn and its literals to w.references, under the instruction that follows each.
func (w *writer) takeReferences(fn *ssa.Function) {
	isReference := func(instr ssa.Instruction) bool { _, ok := instr.(*ssa.DebugRef); return ok }
	referred := map[ssa.Value]bool{}
	for _, block := range fn.Blocks {
		var pending []*ssa.DebugRef
		for _, instr := range block.Instrs {
			if reference, ok := instr.(*ssa.DebugRef); ok {
				pending, referred[reference.X] = append(pending, reference), true
			} else if pending != nil {
				w.references[instr], pending = pending, nil
			}
		}
		block.Instrs = slices.DeleteFunc(block.Instrs, isReference)
	}
	for value := range referred {
		if users := value.Referrers(); users != nil {
			*users = slices.DeleteFunc(*users, isReference)
		}
	}
	for _, literal := range fn.AnonFuncs {
		w.takeReferences(literal)
	}
}

// assignmentTargets maps each expression whose DebugRef means an assignment to the name that is assigned.
func assignmentTargets(info *types.Info, function ast.Node) map[ast.Expr]*ast.Ident {
	targets := map[ast.Expr]*ast.Ident{}
	add := func(target, value ast.Expr) {
		name, ok := ast.Unparen(target).(*ast.Ident)
		if !ok {
			return
		}
		targets[name] = name
		// go/ssa builds a literal in place, and mentions the name before it has the new value.
		if literal, ok := ast.Unparen(value).(*ast.CompositeLit); ok && info.TypeOf(name) != nil && !types.IsInterface(info.TypeOf(name)) {
			targets[literal] = name
		}
	}
	paired := func(values []ast.Expr, index int) ast.Expr {
		if index < len(values) {
			return values[index]
		}
		return nil
	}
	for node := range ast.Preorder(function) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for i, target := range node.Lhs {
				add(target, paired(node.Rhs, i))
			}
		case *ast.ValueSpec:
			for i, name := range node.Names {
				add(name, paired(node.Values, i))
			}
		case *ast.IncDecStmt:
			add(node.X, nil)
		case *ast.RangeStmt:
			add(node.Key, nil)
			add(node.Value, nil)
		}
	}
	return targets
}
