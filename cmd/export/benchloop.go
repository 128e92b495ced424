package main

// Package testing promises that the arguments and results of calls, and assigned variables, are kept alive
// in the body of a `for b.Loop()`. Each is observed there: used by something that no optimiser sees through.

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

func (facts *syntaxFacts) noteBenchmarkLoop(info *types.Info, loop *ast.ForStmt) {
	call, ok := ast.Unparen(loop.Cond).(*ast.CallExpr)
	if !ok {
		return
	}
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if method, ok := info.Uses[selector.Sel].(*types.Func); ok && method.FullName() == "(*testing.B).Loop" {
			facts.benchmarkLoops = append(facts.benchmarkLoops, loop.Body)
		}
	}
}

func (b *bodyWriter) isInBenchmarkLoop(instr ssa.Instruction) bool {
	return slices.ContainsFunc(b.syntax.benchmarkLoops, func(body *ast.BlockStmt) bool { return within(body, sourcePos(instr)) })
}

// observe returns a copy of the value that nothing is known about.
func (b *bodyWriter) observe(value ssa.Value, t types.Type) ssa.Value {
	unknown := temporary{value, b.newRegister(t)}
	b.emit(unknown.id, op(opObserve), value)
	return unknown
}

// observeArguments also hides numbers and strings, or an inlined call could be hoisted out of the loop.
// As under gc, constants still fold.
func (b *bodyWriter) observeArguments(call *ssa.Call, operands []ssa.Value) {
	if calledBuiltin(call) != "" || !b.isInBenchmarkLoop(call) {
		return
	}
	for i, operand := range operands {
		switch operand.(type) {
		case *ssa.Const, *ssa.Function, *ssa.MakeClosure:
			continue
		}
		unknown := b.observe(operand, operand.Type())
		if _, isBasic := operand.Type().Underlying().(*types.Basic); isBasic {
			operands[i] = unknown
		}
	}
}

// observeOutcome follows the instruction.
func (b *bodyWriter) observeOutcome(instr ssa.Instruction) {
	if !b.isInBenchmarkLoop(instr) {
		return
	}
	switch instr := instr.(type) {
	case *ssa.Store:
		b.observe(instr.Addr, instr.Addr.Type())
	case *ssa.Phi, *ssa.Range, *ssa.Next, *ssa.Select, *ssa.Alloc:
	case ssa.Value:
		// What is assigned to a variable in a register has no other user than a phi.
		users := *instr.Referrers()
		call, isCall := instr.(*ssa.Call)
		if isCall && isMeasure(calledBuiltin(call)) {
			return
		}
		if assertion, ok := instr.(*ssa.TypeAssert); ok && b.syntax.isNilCheck(assertion) {
			return
		}
		if tuple, ok := instr.Type().(*types.Tuple); ok {
			for i := range tuple.Len() {
				part := temporary{id: b.newRegister(tuple.At(i).Type())}
				b.emit(part.id, op(opExtract).int(i), instr)
				b.observe(part, tuple.At(i).Type())
			}
		} else if isCall || len(users) == 0 || slices.ContainsFunc(users, isPhi) {
			b.observe(instr, instr.Type())
		}
	}
}
