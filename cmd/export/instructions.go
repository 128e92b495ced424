package main

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

func (b *bodyWriter) writeInstruction(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.Call:
		b.writeCall(instr)
	case ssa.Value:
		b.writeValue(instr)
	case *ssa.Store:
		if !isBlankField(instr.Addr) {
			b.emit(none, op(opStore), instr.Addr, instr.Val)
		}
	case *ssa.MapUpdate:
		b.describe(instr.Map.Type())
		b.emit(none, op(opMapUpdate), instr.Map, instr.Key, instr.Value)
	case *ssa.Send:
		b.emit(none, op(opSend), instr.Chan, instr.X)
	case *ssa.Go:
		operation := op(opGo)
		b.emit(none, operation, b.encodeCallee(operation, &instr.Call)...)
	case *ssa.Defer:
		operation := op(opDefer)
		args := b.encodeCallee(operation, &instr.Call)
		onParent := kindOf(b.fn) == rangeBody
		if onParent {
			args = append(args, instr.DeferStack)
		}
		b.emit(none, operation.bool(onParent), args...)
	case *ssa.RunDefers:
		if b.recovers {
			b.emit(none, op(opRunDefers))
		}
	case *ssa.Jump, *ssa.If:
		b.writeBranch(instr)
	case *ssa.Return:
		b.emit(none, op(opReturn), instr.Results...)
	case *ssa.Panic:
		if instr.Pos().IsValid() {
			b.emit(none, op(opPanic), instr.X)
		} else {
			b.writeMadeUpPanic(instr)
		}
	default:
		panic(fmt.Sprintf("%s: unexpected instruction %T", b.fn, instr))
	}
}

func (b *bodyWriter) writeValue(value ssa.Value) {
	define := func(operation *buffer, args ...ssa.Value) { b.emit(b.register(value), operation, args...) }
	switch v := value.(type) {
	case *ssa.Alloc:
		if !isBackingOfMake(v) {
			b.emitTo(b.block, b.register(v), op(opAlloc), !v.Heap, nil)
		}
	case *ssa.Phi:
		b.writePhi(v)
	case *ssa.UnOp:
		define(unaryOperation(v), v.X)
	case *ssa.BinOp:
		define(op(opBinary).int(variant(binaryOperators, v.Op)), v.X, v.Y)
	case *ssa.ChangeType:
		define(op(opChangeType), v.X)
	case *ssa.Convert:
		// Giving a type to an untyped value may change nothing.
		if b.typeID(v.X.Type().Underlying()) == b.typeID(v.Type().Underlying()) {
			define(op(opChangeType), v.X)
		} else {
			define(op(opConvert), v.X)
		}
	case *ssa.SliceToArrayPointer:
		define(op(opSliceToArrayPointer), v.X)
	case *ssa.ChangeInterface:
		define(op(opChangeInterface), v.X)
		b.describe(v.X.Type())
		b.describe(v.Type())
	case *ssa.MakeInterface:
		if !isMadeUpMessage(v) {
			define(op(opMakeInterface), v.X)
			b.describe(v.X.Type())
			b.describe(v.Type())
			b.addMethodSet(v.X.Type())
		}
	case *ssa.TypeAssert:
		if b.syntax.isNilCheck(v) {
			b.emit(none, op(opCheckNotNil), v.X)
			return
		}
		operand := b.syntax.assertedOperand(v)
		define(op(opTypeAssert).int(b.typeID(v.AssertedType)).bool(v.CommaOk), operand)
		b.describe(operand.Type())
		b.describe(v.AssertedType)
	case *ssa.MakeClosure:
		define(op(opMakeClosure).int(b.funcID(v.Fn.(*ssa.Function))), v.Bindings...)
	case *ssa.MakeMap:
		define(op(opMakeMap), present(v.Reserve)...)
		b.describe(v.Type())
	case *ssa.MakeChan:
		define(op(opMakeChan), v.Size)
	case *ssa.MakeSlice:
		define(op(opMakeSlice), v.Len, v.Cap)
	case *ssa.Slice:
		if array, ok := v.X.(*ssa.Alloc); ok && isBackingOfMake(array) {
			define(op(opMakeSlice), v.High, intConstant(pointee(array.Type()).(*types.Array).Len()))
		} else {
			define(op(opSlice).bool(v.Low != nil).bool(v.High != nil).bool(v.Max != nil), present(v.X, v.Low, v.High, v.Max)...)
		}
	case *ssa.FieldAddr:
		define(op(opFieldAddr).int(v.Field), v.X)
	case *ssa.Field:
		define(op(opField).int(v.Field), v.X)
	case *ssa.IndexAddr:
		define(op(opIndexAddr), v.X, v.Index)
	case *ssa.Index:
		define(op(opIndex), v.X, v.Index)
	case *ssa.Lookup:
		define(op(opLookup).bool(v.CommaOk), v.X, v.Index)
		b.describeMap(v.X)
	case *ssa.Range:
		define(op(opRange), v.X)
		b.describeMap(v.X)
	case *ssa.Next:
		define(op(opNext), v.Iter)
	case *ssa.Extract:
		define(op(opExtract).int(v.Index), v.Tuple)
	case *ssa.Select:
		operation := op(opSelect).int(len(v.States))
		var args []ssa.Value
		for _, state := range v.States {
			operation.bool(state.Dir == types.SendOnly)
			args = append(args, present(state.Chan, state.Send)...)
		}
		define(operation.bool(v.Blocking), args...)
	default:
		panic(fmt.Sprintf("%s: unexpected instruction %T", b.fn, v))
	}
}

func present(operands ...ssa.Value) []ssa.Value {
	return slices.DeleteFunc(operands, func(operand ssa.Value) bool { return operand == nil })
}

func unaryOperation(instr *ssa.UnOp) *buffer {
	switch instr.Op {
	case token.MUL:
		return op(opLoad)
	case token.ARROW:
		return op(opRecv).bool(instr.CommaOk)
	}
	return op(opUnary).int(variant(unaryOperators, instr.Op))
}

func (b *bodyWriter) describeMap(operand ssa.Value) {
	if _, isMap := operand.Type().Underlying().(*types.Map); isMap {
		b.describe(operand.Type())
	}
}

// isBlankField tells whether a literal is about to set a field that must stay zero.
func isBlankField(address ssa.Value) bool {
	field, ok := address.(*ssa.FieldAddr)
	return ok && pointee(field.X.Type()).Underlying().(*types.Struct).Field(field.Field).Name() == "_"
}

// maxArrayForMake is the size above which a slice can never live in a frame, so that an array type gains nothing.
const maxArrayForMake = 64 << 10

// isBackingOfMake tells whether go/ssa turned a make with a constant capacity into an array where it should not:
// a bad length must panic as make does, and a huge capacity must not become a huge type.
func isBackingOfMake(array *ssa.Alloc) bool {
	if array.Comment != "makeslice" || !array.Heap {
		return false
	}
	for _, user := range *array.Referrers() {
		if slice, ok := user.(*ssa.Slice); ok && slice.Pos() == array.Pos() {
			length, constantLength := slice.High.(*ssa.Const)
			t := pointee(array.Type()).(*types.Array)
			bytes := sizes.Sizeof(t)
			fits := constantLength && length.Int64() >= 0 && length.Uint64() <= uint64(t.Len())
			return !fits || bytes < 0 || bytes > maxArrayForMake
		}
	}
	return false
}

func (b *bodyWriter) writePhi(phi *ssa.Phi) {
	var sources []blockID
	var args []ssa.Value
	for i, predecessor := range phi.Block().Preds {
		if id := b.blockIDs[predecessor.Index]; id != none && slices.Contains(successors(predecessor), phi.Block()) {
			sources, args = append(sources, id), append(args, phi.Edges[i])
		}
	}
	b.emit(b.register(phi), op(opPhi).ints(sources), args...)
}

func (b *bodyWriter) writeBranch(instr ssa.Instruction) {
	targets := successors(instr.Block())
	if len(targets) == 1 {
		b.emit(none, op(opJump).int(b.blockIDs[targets[0].Index]))
		return
	}
	branch := instr.(*ssa.If)
	b.markRangeExhausted(branch)
	b.emit(none, op(opIf).int(b.blockIDs[targets[0].Index]).int(b.blockIDs[targets[1].Index]), branch.Cond)
}

func (b *bodyWriter) writeCall(call *ssa.Call) {
	if isMeasure(calledBuiltin(call)) {
		return
	}
	result := none
	if results, isTuple := call.Type().(*types.Tuple); !isTuple || results.Len() > 0 {
		result = b.register(call)
	}
	operation := op(opCall)
	operands := b.encodeCallee(operation, &call.Call)
	b.observeArguments(call, operands)
	b.emit(result, operation, operands...)
}

// encodeCallee appends an ir::Callee to the operation, and returns the operands that go with it.
func (b *bodyWriter) encodeCallee(operation *buffer, call *ssa.CallCommon) []ssa.Value {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		operation.int(calleeBuiltin).int(variant(builtins, builtin.Name()))
		if builtin.Name() == "delete" || builtin.Name() == "clear" {
			b.describeMap(call.Args[0])
		}
		return slices.Clone(call.Args)
	}
	if call.IsInvoke() {
		methods := interfaceMethods(call.Value.Type().Underlying().(*types.Interface))
		index := slices.IndexFunc(methods, func(method *types.Func) bool { return compareMethods(method, call.Method) == 0 })
		operation.int(calleeMethod).int(index)
	} else {
		operation.int(calleeValue)
	}
	return append([]ssa.Value{call.Value}, call.Args...)
}
