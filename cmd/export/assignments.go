package main

// In `a, p.items[i] = x, y`, a is assigned before p or i can cause a panic.
// go/ssa puts off only the last step of each target's address.

import (
	"go/ast"

	"golang.org/x/tools/go/ssa"
)

// noteTargets records the selectors and indices that lead to the targets of a parallel assignment.
func (facts *syntaxFacts) noteTargets(assignment *ast.AssignStmt) {
	if len(assignment.Lhs) == 1 {
		return
	}
	for _, target := range assignment.Lhs {
		for target != nil {
			switch part := ast.Unparen(target).(type) {
			case *ast.SelectorExpr:
				facts.targetParts[part.Sel.Pos()], facts.targetParts[part.Pos()] = true, true
				target = part.X
			case *ast.IndexExpr:
				facts.targetParts[part.Lbrack] = true
				target = part.X
			default:
				target = nil
			}
		}
	}
}

// storeServedBy returns the store of a parallel assignment whose address the instruction helps to find.
func (facts *syntaxFacts) storeServedBy(instr ssa.Instruction) *ssa.Store {
	switch instr.(type) {
	case *ssa.FieldAddr, *ssa.IndexAddr:
	default:
		return nil
	}
	address := instr.(ssa.Value)
	users := *address.Referrers()
	if !facts.targetParts[instr.Pos()] || len(users) != 1 || users[0].Block() != instr.Block() {
		return nil
	}
	if store, ok := users[0].(*ssa.Store); ok && store.Addr == address {
		return store
	}
	return facts.storeServedBy(users[0])
}

// withAddressesAtStores finds each target of a parallel assignment only when its turn comes.
func (facts *syntaxFacts) withAddressesAtStores(instrs []ssa.Instruction) (ordered []ssa.Instruction) {
	waiting := map[ssa.Instruction][]ssa.Instruction{}
	for _, instr := range instrs {
		if store := facts.storeServedBy(instr); store != nil {
			waiting[store] = append(waiting[store], instr)
		} else {
			ordered = append(append(ordered, waiting[instr]...), instr)
		}
	}
	return ordered
}
