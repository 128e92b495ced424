package main

// The language orders a statement's calls and receives, but not its reads of variables.
// go/ssa reads from left to right. gc first takes the steps of a statement (calls, receives and a
// few other operations), each with its own operands, and reads the rest afterwards. Programs rely on that.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A step is an expression that gc evaluates ahead of the statement around it.
type step struct {
	expr ast.Expr
	// unit is the statement, or the part of one, that is evaluated as a whole.
	unit ast.Node
	kind stepKind
}

type stepKind int

const (
	plainStep stepKind = iota
	// newStep is new(value), whose last instruction is a store.
	newStep
	// argumentStep is a computed argument, which is a step only if gc copies it to put it in an interface.
	argumentStep
)

func within(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }

// noteStep records the node if it is a step, under the position that go/ssa gives its instruction.
func (facts *syntaxFacts) noteStep(info *types.Info, node ast.Node, ancestors []ast.Node) {
	var pos token.Pos
	kind := plainStep
	switch node := node.(type) {
	case *ast.CallExpr:
		if !info.Types[node.Fun].IsType() || isStringToSlice(info, node) {
			pos = node.Lparen
		}
		if builtinName(info, node) == "new" {
			kind = newStep
		}
	case *ast.BinaryExpr:
		pos = node.OpPos
		if !isLogical(node) {
			kind = argumentStep
		}
	case *ast.CompositeLit:
		pos, kind = node.Lbrace, argumentStep
	case *ast.SliceExpr:
		pos = node.Lbrack
	case *ast.TypeAssertExpr:
		pos = node.Lparen
	case *ast.UnaryExpr:
		if node.Op == token.ARROW {
			pos = node.OpPos
		}
	}
	if !pos.IsValid() {
		return
	}
	if _, isArgument := ancestors[len(ancestors)-1].(*ast.CallExpr); isArgument || kind != argumentStep {
		facts.steps[pos] = step{node.(ast.Expr), unitOf(info, node, ancestors), kind}
	}
}

func isLogical(expr *ast.BinaryExpr) bool { return expr.Op == token.LAND || expr.Op == token.LOR }

func isStringToSlice(info *types.Info, conversion *ast.CallExpr) bool {
	_, toSlice := info.TypeOf(conversion).Underlying().(*types.Slice)
	return toSlice && hasKind(info.TypeOf(conversion.Args[0]), types.String)
}

func unitOf(info *types.Info, node ast.Node, ancestors []ast.Node) ast.Node {
	for i, parent := range slices.Backward(ancestors) {
		switch parent := parent.(type) {
		case *ast.AssignStmt, *ast.ExprStmt, *ast.ReturnStmt, *ast.IncDecStmt, *ast.GoStmt, *ast.DeferStmt, *ast.SendStmt:
			if clause, ok := ancestors[i-1].(*ast.CommClause); ok && clause.Comm == parent {
				return node
			}
			return parent
		case *ast.ValueSpec:
			if _, local := ancestors[i-2].(*ast.DeclStmt); local {
				return parent
			}
			return node
		case *ast.BinaryExpr:
			if isLogical(parent) {
				return node
			}
		case *ast.CompositeLit:
			if _, isMap := info.TypeOf(parent).Underlying().(*types.Map); isMap {
				return node
			}
		case ast.Stmt:
			return node
		}
		node = parent
	}
	return node
}

// sourcePos is the position of the syntax that an instruction came from, if go/ssa kept it.
func sourcePos(instr ssa.Instruction) token.Pos {
	if store, ok := instr.(*ssa.Store); ok {
		// The store of a variadic argument has the position of the value's declaration.
		if element, ok := store.Addr.(*ssa.IndexAddr); ok {
			if array, ok := element.X.(*ssa.Alloc); ok && array.Comment == "varargs" {
				return token.NoPos
			}
		}
	}
	return instr.Pos()
}

func (facts *syntaxFacts) stepOf(instr ssa.Instruction) (step, bool) {
	s, ok := facts.steps[sourcePos(instr)]
	if !ok {
		return s, false
	}
	switch instr := instr.(type) {
	case *ssa.Call, *ssa.Slice, *ssa.TypeAssert, *ssa.Convert, *ssa.MakeSlice, *ssa.MakeMap, *ssa.MakeChan:
		return s, s.kind == plainStep
	case *ssa.Phi:
		return s, true
	case *ssa.Store:
		return s, s.kind == newStep
	case *ssa.UnOp:
		return s, instr.Op == token.ARROW || s.kind == argumentStep && isCopiedForInterface(instr)
	case *ssa.BinOp:
		return s, isCopiedForInterface(instr)
	}
	return s, false
}

// isCopiedForInterface tells whether the value goes into an interface, and is none of those that gc boxes from registers.
func isCopiedForInterface(value ssa.Value) bool {
	boxed := slices.ContainsFunc(*value.Referrers(), func(user ssa.Instruction) bool {
		_, ok := user.(*ssa.MakeInterface)
		return ok
	})
	_, isSlice := value.Type().Underlying().(*types.Slice)
	if !boxed || isSlice || hasKind(value.Type(), types.String) {
		return false
	}
	size := sizes.Sizeof(value.Type())
	return size == 1 || size != sizes.Alignof(value.Type())
}

// inGcOrder returns the instructions of a chain with each step ahead of the reads that precede it in its unit.
func (facts *syntaxFacts) inGcOrder(instrs []ssa.Instruction) []ssa.Instruction {
	ordered := make([]ssa.Instruction, 0, len(instrs))
	// The index after each step so far. What precedes a step has its final place.
	settled := []int{0}
	for _, instr := range facts.withOperandsBeforeIndices(instrs) {
		s, isStep := facts.stepOf(instr)
		if !isStep {
			ordered = append(ordered, instr)
			continue
		}
		if isPhi(instr) {
			// The steps within && and || are part of this one.
			for start := unitStart(ordered, s.expr); settled[len(settled)-1] > start; {
				settled = settled[:len(settled)-1]
			}
		}
		last := settled[len(settled)-1]
		unit := last + unitStart(ordered[last:], s.unit)
		operands := unit + operandsStart(ordered[unit:], s.expr, operandsOf(instr)...)
		late := slices.Clone(ordered[unit:operands])
		if len(late) > maxDelayed {
			late = nil
		}
		ordered = append(slices.Delete(ordered, operands-len(late), operands), instr)
		settled = append(settled, len(ordered))
		ordered = append(ordered, late...)
	}
	return ordered
}

// maxDelayed keeps a literal with thousands of calls in it from taking quadratic time, and from
// keeping all of their results alive at once.
const maxDelayed = 256

// withOperandsBeforeIndices mends f()[g()] for strings and arrays, where go/ssa calls g first.
func (facts *syntaxFacts) withOperandsBeforeIndices(instrs []ssa.Instruction) []ssa.Instruction {
	for i, instr := range instrs {
		index, ok := instr.(*ssa.Index)
		if !ok || facts.indexedCalls[index.Pos()] == nil {
			continue
		}
		expr := facts.indexedCalls[index.Pos()]
		both := instrs[unitStart(instrs[:i], expr):i]
		// The blocks of a chain keep their order.
		if operand := operandsStart(both, expr.X, &index.X); !slices.ContainsFunc(both[operand:], isPhi) || !slices.ContainsFunc(both[:operand], isPhi) {
			copy(both, slices.Concat(both[operand:], both[:operand]))
		}
	}
	return instrs
}

// operandsStart returns the index at which the instructions begin that evaluate expr into the given values.
func operandsStart(before []ssa.Instruction, expr ast.Expr, values ...*ssa.Value) int {
	start := slices.IndexFunc(before, func(earlier ssa.Instruction) bool { return within(expr, sourcePos(earlier)) })
	if start < 0 {
		start = len(before)
	}
	// Conversions have no position, and are known by their use.
	used := map[ssa.Value]bool{}
	noteUses := func(operands []*ssa.Value) {
		for _, operand := range operands {
			used[*operand] = true
		}
	}
	noteUses(values)
	noted := len(before)
	for i, earlier := range slices.Backward(before) {
		if value, ok := earlier.(ssa.Value); i >= start || ok && used[value] {
			for ; noted > i; noted-- {
				noteUses(operandsOf(before[noted-1]))
			}
			start = min(start, i)
		}
	}
	return start
}

// unitStart returns the index from which all instructions belong to the unit.
func unitStart(before []ssa.Instruction, unit ast.Node) int {
	start := len(before)
	for i, earlier := range slices.Backward(before) {
		pos := sourcePos(earlier)
		if !pos.IsValid() {
			continue
		}
		if !within(unit, pos) {
			break
		}
		if _, allocates := earlier.(*ssa.Alloc); !allocates {
			start = i
		}
	}
	return start
}
