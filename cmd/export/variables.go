package main

// What a debugger needs to know of a function's variables: an ir::Variables.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// maxDescribedInstructions leaves generated giants without variables, which LLVM tracks in quadratic time.
// It also keeps the numbers of an ir::View within their 16 bits.
const maxDescribedInstructions = 10_000

// A view is an ir::View.
type view struct{ assignment, scope int }

// A variableKey stands for a variable also in an instance, where one has several objects.
type variableKey struct {
	pos token.Pos
	// clause tells apart the variables that one type switch declares.
	clause *types.Scope
}

type variable struct {
	id        int
	name      string
	typ       types.Type
	pos       token.Pos
	scope     *types.Scope
	parameter bool
	// latest is its value where the walk is.
	latest ssa.Value
	// notedIn is the block of the assignment that was recorded last.
	notedIn *ssa.BasicBlock
}

type assignment struct {
	previous int
	variable *variable
	value    ssa.Value
	// pos is invalid if no statement is behind it.
	pos token.Pos
}

// A variableTable describes one function. Assignments and scopes count from 1.
type variableTable struct {
	fn          *ssa.Function
	references  map[ssa.Instruction][]*ssa.DebugRef
	targets     map[ast.Expr]*ast.Ident
	variables   []*variable
	byKey       map[variableKey]*variable
	assignments []assignment
	latestAt    map[ssa.Instruction]int
	// scopes are those with variables, by their starts.
	scopes   []*types.Scope
	scopeIDs map[*types.Scope]int
}

// describeVariables returns an empty table for a function whose variables are not wanted.
func (w *writer) describeVariables(fn *ssa.Function) *variableTable {
	t := &variableTable{fn: fn}
	if w.references == nil || fn.Syntax() == nil || isGenerated(fn) || !w.isInRoot(fn) {
		return t
	}
	if fn.Parent() == nil {
		w.takeReferences(fn)
	}
	size := 0
	for _, block := range fn.Blocks {
		size += len(block.Instrs)
		for _, instr := range block.Instrs {
			size += len(w.references[instr]) / 4
		}
	}
	if size > maxDescribedInstructions {
		return t
	}
	t.references, t.targets = w.references, assignmentTargets(w.root.info, fn.Syntax())
	t.byKey, t.latestAt = map[variableKey]*variable{}, map[ssa.Instruction]int{}
	inputs := t.declareInputs()
	t.declareLocals(w.root.info)
	t.walk(w.root.info, fn.Blocks[0], inputs)
	t.numberScopes()
	return t
}

func (w *writer) isInRoot(fn *ssa.Function) bool {
	file := w.fset.File(fn.Syntax().Pos())
	return slices.ContainsFunc(w.root.files, func(own *ast.File) bool { return w.fset.File(own.Package) == file })
}

func (t *variableTable) declare(key variableKey, name string, typ types.Type, scope *types.Scope) *variable {
	if scope != nil && (scope.End() >= t.fn.Syntax().End() || !within(t.fn.Syntax(), scope.Pos())) {
		scope = nil
	}
	v := &variable{id: len(t.variables), name: name, typ: typ, pos: key.pos, scope: scope}
	t.variables, t.byKey[key] = append(t.variables, v), v
	return v
}

// declareInputs returns the last of the assignments that give parameters and captured variables their values.
func (t *variableTable) declareInputs() (latest int) {
	isNamed := func(input ssa.Value) bool {
		return input.Pos().IsValid() && input.Name() != "_" && !strings.Contains(input.Name(), "$")
	}
	for _, param := range t.fn.Params {
		if isNamed(param) && kindOf(t.fn) != rangeBody && param.Object().Name() != "" {
			v := t.declare(variableKey{pos: param.Pos()}, param.Name(), param.Type(), nil)
			v.parameter = true
			latest = t.assign(latest, v, param, token.NoPos)
		}
	}
	for _, captured := range t.fn.FreeVars {
		if isNamed(captured) {
			v := t.declare(variableKey{pos: captured.Pos()}, captured.Name(), pointee(captured.Type()), nil)
			latest = t.assign(latest, v, captured, token.NoPos)
		}
	}
	return latest
}

// mentioned is the local variable that a DebugRef is about, if there is one.
func (t *variableTable) mentioned(info *types.Info, reference *ssa.DebugRef) (*types.Var, variableKey) {
	object := reference.Object()
	if name := t.targets[reference.Expr]; name != nil {
		object = info.ObjectOf(name)
	}
	local, ok := object.(*types.Var)
	if !ok || local.Parent() == nil || local.Parent() == local.Pkg().Scope() || local.Name() == "_" || !local.Pos().IsValid() {
		return nil, variableKey{}
	}
	key := variableKey{pos: local.Pos()}
	if local.Pos() < local.Parent().Pos() && within(t.fn.Syntax(), local.Pos()) && local.Kind() == types.LocalVar {
		key.clause = local.Parent()
	}
	return local, key
}

func (t *variableTable) declareLocals(info *types.Info) {
	for _, block := range t.fn.Blocks {
		for _, instr := range block.Instrs {
			for _, reference := range t.references[instr] {
				if local, key := t.mentioned(info, reference); local != nil && t.byKey[key] == nil {
					typ := reference.X.Type()
					if reference.IsAddr {
						typ = pointee(typ)
					}
					t.declare(key, local.Name(), typ, local.Parent())
				}
			}
		}
	}
}

func (t *variableTable) assign(previous int, v *variable, value ssa.Value, pos token.Pos) int {
	t.assignments, v.latest = append(t.assignments, assignment{previous, v, value, pos}), value
	return len(t.assignments)
}

// homeOf is the variable that an Alloc or a Phi was made for.
func (t *variableTable) homeOf(value ssa.Value) *variable {
	var name string
	switch value := value.(type) {
	case *ssa.Alloc:
		name = value.Comment
	case *ssa.Phi:
		name = value.Comment
	case *ssa.FreeVar:
		name = value.Name()
	}
	if v := t.byKey[variableKey{pos: value.Pos()}]; v != nil && v.name == name {
		return v
	}
	return nil
}

// walk records the assignments of a block and of those that it dominates.
func (t *variableTable) walk(info *types.Info, block *ssa.BasicBlock, latest int) {
	type saved struct {
		variable *variable
		value    ssa.Value
	}
	var undo []saved
	assign := func(v *variable, value ssa.Value, pos token.Pos) {
		undo, v.notedIn = append(undo, saved{v, v.latest}), block
		latest = t.assign(latest, v, value, pos)
	}
	for _, instr := range block.Instrs {
		for _, reference := range t.references[instr] {
			local, key := t.mentioned(info, reference)
			if local == nil {
				continue
			}
			v, value := t.byKey[key], reference.X
			load, isLoad := value.(*ssa.UnOp)
			if name := t.targets[reference.Expr]; name != nil {
				assign(v, value, name.Pos())
			} else if value != v.latest && !(isLoad && load.Op == token.MUL && t.homeOf(load.X) == v) {
				// A use shows what no assignment has, such as the variable of a type switch.
				assign(v, value, token.NoPos)
			} else if _, isPhi := value.(*ssa.Phi); isPhi && v.notedIn != block {
				// LLVM loses track of a variable at the exits of a loop that it reshapes.
				assign(v, value, token.NoPos)
			}
		}
		t.latestAt[instr] = latest
		if value, ok := instr.(ssa.Value); ok && t.homeOf(value) != nil {
			assign(t.homeOf(value), value, token.NoPos)
		}
	}
	for _, below := range block.Dominees() {
		t.walk(info, below, latest)
	}
	for _, old := range slices.Backward(undo) {
		old.variable.latest = old.value
	}
}

func (t *variableTable) viewAt(instr ssa.Instruction, pos token.Pos) view {
	return view{t.latestAt[instr], t.scopeAt(pos)}
}

// encodeVariables follows the code, so that it knows which values the code has.
func (b *bodyWriter) encodeVariables(out *buffer) {
	t := b.variables
	out.int(len(t.scopes))
	for index, scope := range t.scopes {
		// go/types can give a scope and its parent one extent, and so either order.
		parent := min(t.enclosing(scope.Parent(), scope.Pos()), index)
		b.encodePos(out, scope.Pos(), view{scope: parent})
	}
	out.int(len(t.variables))
	for _, v := range t.variables {
		out.string(v.name).int(b.typeID(v.typ)).bool(v.parameter)
		b.encodePos(out, v.pos, view{scope: t.scopeIDs[v.scope]})
	}
	out.int(len(t.assignments))
	for _, a := range t.assignments {
		out.int(a.previous).int(a.variable.id)
		if out.bool(b.hasValue(a.value)); b.hasValue(a.value) {
			b.encodeValue(out, a.value)
		}
		if out.bool(a.pos.IsValid()); a.pos.IsValid() {
			b.encodePos(out, a.pos, view{scope: t.scopeAt(a.pos)})
		}
	}
	mustBeKept := false
	out.bool(mustBeKept)
}

// hasValue tells whether value can be mentioned without adding code to the package.
func (b *bodyWriter) hasValue(value ssa.Value) (ok bool) {
	switch value := value.(type) {
	case *ssa.Const, *ssa.Global:
		return true
	case *ssa.Function:
		_, ok = b.funcIDs[value]
	default:
		_, ok = b.registers[value]
	}
	return ok
}
