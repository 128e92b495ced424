package main

import (
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"unicode"

	"golang.org/x/tools/go/ssa"
)

func intConstant(n int64) *ssa.Const {
	return ssa.NewConst(constant.MakeInt64(n), types.Typ[types.Int])
}

// encodeConstant converts by the constant's type: in an instance, go/ssa changes the type and leaves the value.
func (b *bodyWriter) encodeConstant(out *buffer, c *ssa.Const) {
	t := c.Type()
	basic, isBasic := t.Underlying().(*types.Basic)
	if !isBasic || c.Value == nil {
		b.constant(out, t, constZero)
		return
	}
	kind := typedKind(basic)
	switch info := types.Typ[kind].Info(); {
	case info&types.IsBoolean != 0:
		b.constant(out, t, constBool).bool(constant.BoolVal(c.Value))
	case info&types.IsString != 0:
		b.stringConstant(out, t, stringValue(c.Value))
	case info&types.IsInteger != 0:
		b.integerConstant(out, t, integerBits(c.Value, kind))
	case info&types.IsFloat != 0:
		b.constant(out, t, constFloat).uint64(floatBits(constant.Real(c.Value), kind == types.Float32))
	case info&types.IsComplex != 0:
		narrow := kind == types.Complex64
		b.constant(out, t, constComplex)
		out.uint64(floatBits(constant.Real(c.Value), narrow)).uint64(floatBits(constant.Imag(c.Value), narrow))
	case constant.Sign(c.Value) == 0:
		b.constant(out, t, constZero)
	default:
		// The format has no constant for an unsafe.Pointer that was made from a number.
		pointer, address := b.newRegister(t), ssa.NewConst(c.Value, types.Typ[types.Uintptr])
		b.emitTo(&b.prologue, pointer, op(opConvert), false, []ssa.Value{address})
		out.int(valueReg).int(pointer)
	}
}

func (w *writer) constant(out *buffer, t types.Type, form int) *buffer {
	return out.int(valueConst).int(w.typeID(t)).int(form)
}

func (w *writer) stringConstant(out *buffer, t types.Type, text string) {
	w.constant(out, t, constStr).string(text)
}

func (w *writer) integerConstant(out *buffer, t types.Type, bits uint64) {
	w.constant(out, t, constInt).uint64(bits)
}

func stringValue(value constant.Value) string {
	if value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	code, exact := constant.Int64Val(constant.ToInt(value))
	if !exact || code < 0 || code > unicode.MaxRune {
		code = unicode.ReplacementChar
	}
	return string(rune(code))
}

// integerBits truncates the value to the kind, and extends it to 64 bits.
func integerBits(value constant.Value, kind types.BasicKind) uint64 {
	whole := constant.ToInt(value)
	if whole.Kind() != constant.Int {
		approximate, _ := constant.Float64Val(constant.Real(value))
		whole = constant.ToInt(constant.MakeFloat64(math.Trunc(approximate)))
	}
	var bits uint64
	if small, ok := constant.Int64Val(whole); ok {
		bits = uint64(small)
	} else {
		bits, _ = constant.Uint64Val(constant.BinaryOp(whole, token.AND, constant.MakeUint64(math.MaxUint64)))
	}
	unused := 64 - 8*sizes.Sizeof(types.Typ[kind])
	if types.Typ[kind].Info()&types.IsUnsigned != 0 {
		return bits << unused >> unused
	}
	return uint64(int64(bits) << unused >> unused)
}

func floatBits(value constant.Value, narrow bool) uint64 {
	rounded, _ := constant.Float64Val(constant.ToFloat(value))
	if narrow {
		single, _ := constant.Float32Val(constant.ToFloat(value))
		rounded = float64(single)
	}
	if rounded == 0 {
		// A constant that underflows is never negative zero.
		return 0
	}
	return math.Float64bits(rounded)
}
