package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A bodyWriter encodes the code of one function.
type bodyWriter struct {
	*writer
	fn            *ssa.Function
	registerTypes []typeID
	registers     map[ssa.Value]register
	// blockIDs is indexed like fn.Blocks, and has none for a block that cannot be reached.
	blockIDs []blockID
	blocks   []*sequence
	// prologue goes ahead of the entry block's own instructions.
	prologue sequence
	// recovers is set if reachable code may defer a call onto this function.
	recovers bool
	// lostRunDefers is set if only the function's range-over-func bodies defer calls.
	// go/ssa then drops its RunDefers instructions.
	lostRunDefers bool

	block *sequence
	pos   token.Pos
	view  view

	variables *variableTable
}

func (w *writer) encodeBody(out *buffer, fn *ssa.Function, pos token.Pos) {
	b := &bodyWriter{writer: w, fn: fn, registers: map[ssa.Value]register{}, pos: pos, variables: w.describeVariables(fn)}
	for _, param := range fn.Params {
		b.register(param)
	}
	for _, variable := range fn.FreeVars {
		b.register(variable)
	}
	recoverBlock := b.numberBlocks()
	for index, instrs := range b.syntax.orderBlocks(fn) {
		if id := b.blockIDs[index]; id != none {
			b.block = b.blocks[id]
			b.writeBlock(fn.Blocks[index], instrs)
		}
	}

	entry := b.blocks[0]
	out.ints(b.registerTypes).int(len(b.blocks))
	out.int(b.prologue.length + entry.length).raw(b.prologue.elements).raw(entry.elements)
	for _, block := range b.blocks[1:] {
		out.sequence(*block)
	}
	inlinedCalls := 0
	out.optional(recoverBlock).int(inlinedCalls)
	b.encodeVariables(out)
}

// successors leaves out the branch that a constant condition never takes.
// Like gc, we must not refer to what only that branch mentions.
func successors(block *ssa.BasicBlock) []*ssa.BasicBlock {
	if branch, ok := terminator(block).(*ssa.If); ok {
		if condition, ok := branch.Cond.(*ssa.Const); ok {
			if constant.BoolVal(condition.Value) {
				return block.Succs[:1]
			}
			return block.Succs[1:]
		}
	}
	return block.Succs
}

// numberBlocks gives ids to the reachable blocks, and returns that of the recover block.
func (b *bodyWriter) numberBlocks() (recoverBlock blockID) {
	reached := make([]bool, len(b.fn.Blocks))
	reached[0] = true
	defers, sharesDefers, runsDefers := false, false, false
	for pending := []*ssa.BasicBlock{b.fn.Blocks[0]}; len(pending) > 0; {
		block := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, next := range successors(block) {
			if !reached[next.Index] {
				reached[next.Index] = true
				pending = append(pending, next)
			}
		}
		for _, instr := range block.Instrs {
			switch instr := instr.(type) {
			case *ssa.Defer:
				defers = true
			case *ssa.RunDefers:
				runsDefers = true
			case *ssa.Call:
				sharesDefers = sharesDefers || calledBuiltin(instr) == deferStackBuiltin
			}
		}
	}
	b.recovers = b.fn.Recover != nil && (defers || sharesDefers)
	b.lostRunDefers = b.recovers && !runsDefers
	if b.recovers {
		reached[b.fn.Recover.Index] = true
	}

	b.blockIDs = slices.Repeat([]blockID{none}, len(reached))
	for index := range reached {
		if reached[index] {
			b.blockIDs[index] = b.newBlock()
		}
	}
	if !b.recovers {
		return none
	}
	return b.blockIDs[b.fn.Recover.Index]
}

func (b *bodyWriter) newBlock() blockID {
	b.blocks = append(b.blocks, new(sequence))
	return len(b.blocks) - 1
}

func (b *bodyWriter) writeBlock(block *ssa.BasicBlock, instrs []ssa.Instruction) {
	runDefersAt := none
	if ret, ok := instrs[len(instrs)-1].(*ssa.Return); ok && b.lostRunDefers && block != b.fn.Recover {
		// The results are loaded last, after the deferred calls have changed them.
		runDefersAt = len(instrs) - 1 - len(ret.Results)
	}
	// An instruction without a position mostly serves the next one that has one.
	positioned := none
	for i, instr := range instrs {
		for positioned < i || positioned < len(instrs) && !b.position(instrs[positioned]).IsValid() {
			positioned++
		}
		if positioned < len(instrs) {
			b.pos = b.position(instrs[positioned])
		}
		b.view = b.variables.viewAt(instr, b.pos)
		if i == runDefersAt {
			b.emit(none, op(opRunDefers))
		}
		b.writeInstruction(instr)
		b.observeOutcome(instr)
	}
}

// position is where gc would say that the instruction is, if that is known.
func (b *bodyWriter) position(instr ssa.Instruction) token.Pos {
	if isGenerated(b.fn) {
		return token.NoPos
	}
	pos := sourcePos(instr)
	if pos.IsValid() {
		return pos
	}
	switch instr := instr.(type) {
	case *ssa.Return:
		switch syntax := b.fn.Syntax().(type) {
		case *ast.FuncDecl, *ast.FuncLit, *ast.RangeStmt:
			return syntax.End() - 1
		}
	case *ssa.MakeClosure:
		return instr.Fn.Pos()
	case *ssa.Call:
		if body := calledRangeBody(instr); body != nil {
			return body.Pos()
		}
	}
	return token.NoPos
}

func (b *bodyWriter) newRegister(t types.Type) register {
	b.registerTypes = append(b.registerTypes, b.typeID(t))
	return len(b.registerTypes) - 1
}

func (b *bodyWriter) register(value ssa.Value) register {
	id, ok := b.registers[value]
	if !ok {
		id = b.newRegister(resultType(value))
		b.registers[value] = id
	}
	return id
}

// resultType is the value's type as the format has it.
func resultType(value ssa.Value) types.Type {
	switch value := value.(type) {
	case *ssa.Range:
		return value.X.Type()
	case *ssa.Next:
		if m, ok := resultType(value.Iter).Underlying().(*types.Map); ok {
			return newTuple(types.Typ[types.Bool], m.Key(), m.Elem())
		}
		return newTuple(types.Typ[types.Bool], types.Typ[types.Int], types.Typ[types.Rune])
	}
	return value.Type()
}

// op starts the encoding of an ir::Op.
func op(variant int) *buffer {
	return new(buffer).int(variant)
}

// emit adds an instruction to the current block.
func (b *bodyWriter) emit(result register, operation *buffer, args ...ssa.Value) {
	b.emitTo(b.block, result, operation, false, args)
}

func (b *bodyWriter) emitTo(block *sequence, result register, operation *buffer, onStack bool, args []ssa.Value) {
	out := block.next().optional(result).raw(*operation).int(len(args))
	for _, arg := range args {
		b.encodeValue(out, arg)
	}
	b.encodePos(out.bool(onStack), b.pos, b.view)
}

// A temporary is a register that go/ssa does not know of.
type temporary struct {
	ssa.Value
	id register
}

func (b *bodyWriter) encodeValue(out *buffer, value ssa.Value) {
	switch value := value.(type) {
	case temporary:
		out.int(valueReg).int(value.id)
	case *ssa.Const:
		b.encodeConstant(out, value)
	case *ssa.Function:
		out.int(valueFunc).int(b.funcID(value))
	case *ssa.Global:
		out.int(valueGlobal).int(b.global(value).id)
	default:
		if call, ok := value.(*ssa.Call); ok && isMeasure(calledBuiltin(call)) {
			bytes := b.syntax.measure(calledBuiltin(call), call.Call.Args[0].Type(), call.Pos())
			b.integerConstant(out, call.Type(), uint64(bytes))
		} else {
			out.int(valueReg).int(b.register(value))
		}
	}
}

// calledBuiltin is empty unless the call is of a built-in function.
func calledBuiltin(call *ssa.Call) string {
	if builtin, ok := call.Call.Value.(*ssa.Builtin); ok {
		return builtin.Name()
	}
	return ""
}
