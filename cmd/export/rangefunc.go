package main

// go/ssa keeps the state of a range-over-func loop in a variable, and panics with a string when
// the iterator misbehaves. Here those panics become the run-time errors that gc raises.

import (
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// Values of go/ssa's state variable. A positive one says how the body left the loop.
const (
	ssaBodyRunning = -1
	ssaLoopOver    = -2
)

// Values of internal/abi.RF_State.
const (
	rangeDone         = 0
	rangePanic        = 2
	rangeExhausted    = 3
	rangeMissingPanic = 4
)

const (
	calledAgainMessage  = "yield function called after range loop exit"
	missingPanicMessage = "iterator call did not preserve panic"
)

// calledRangeBody returns the loop body that the call hands to an iterator, if it is such a call.
func calledRangeBody(call *ssa.Call) *ssa.Function {
	if len(call.Call.Args) == 1 {
		if closure, ok := call.Call.Args[0].(*ssa.MakeClosure); ok && kindOf(closure.Fn.(*ssa.Function)) == rangeBody {
			return closure.Fn.(*ssa.Function)
		}
	}
	return nil
}

// madeUpMessage is the text of a panic that is not in the source, and empty for any other instruction.
func madeUpMessage(instr ssa.Instruction) string {
	if raise, ok := instr.(*ssa.Panic); ok && !raise.Pos().IsValid() {
		return constant.StringVal(raise.X.(*ssa.MakeInterface).X.(*ssa.Const).Value)
	}
	return ""
}

func isMadeUpMessage(value *ssa.MakeInterface) bool {
	users := *value.Referrers()
	return len(users) == 1 && madeUpMessage(users[0]) != ""
}

func terminator(block *ssa.BasicBlock) ssa.Instruction { return block.Instrs[len(block.Instrs)-1] }

// testedState is the load of the state variable that the branch compares.
func testedState(branch ssa.Instruction) *ssa.UnOp {
	return branch.(*ssa.If).Cond.(*ssa.BinOp).X.(*ssa.UnOp)
}

func (b *bodyWriter) writeMadeUpPanic(raise *ssa.Panic) {
	switch madeUpMessage(raise) {
	case missingPanicMessage:
		b.emit(none, op(opPanicRangeState).int(rangeMissingPanic))
	case calledAgainMessage:
		b.pos = b.fn.Pos()
		state := testedState(terminator(raise.Block().Preds[0]))
		b.panicInState(state, ssaBodyRunning, rangePanic)
		b.panicInState(state, ssaLoopOver, rangeExhausted)
		b.emit(none, op(opPanicRangeState).int(rangeDone))
	default:
		// A blocking select has matched no case.
		b.emit(none, op(opUnreachable))
	}
}

// panicInState raises the error if the state has the value, and goes on in a new block otherwise.
func (b *bodyWriter) panicInState(state ssa.Value, value int64, rangeState int) {
	matches := temporary{id: b.newRegister(types.Typ[types.Bool])}
	then, otherwise := b.newBlock(), b.newBlock()
	b.emit(matches.id, op(opBinary).int(variant(binaryOperators, token.EQL)), state, intConstant(value))
	b.emit(none, op(opIf).int(then).int(otherwise), matches)
	b.block = b.blocks[then]
	b.emit(none, op(opPanicRangeState).int(rangeState))
	b.block = b.blocks[otherwise]
}

// markRangeExhausted records that the iterator has returned, if the branch is the one that follows its call.
// go/ssa does so only for a loop that ran to its end.
func (b *bodyWriter) markRangeExhausted(branch *ssa.If) {
	if madeUpMessage(terminator(branch.Block().Succs[0])) == missingPanicMessage {
		b.emit(none, op(opStore), testedState(branch).X, intConstant(ssaLoopOver))
	}
}
