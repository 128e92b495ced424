//! Whether the coroutine of an `iter.Pull` needs the deferred call that catches its panics.

use crate::passes::{Definitions, simplify};
use llgo_ssa::Intrinsic;
use llgo_ssa::ir::{self, BinOp, Body, Builtin, Callee, CoroutineOp, Instr, Op, Value};
use llgo_ssa::types::TypeKind;

/// Called only once a panic has been recovered.
const FORGET_GOEXIT: &str = "runtime.forgetGoexit";

/// False only if nothing in the body can panic or call `Goexit`.
pub fn are_possible<'a>(package: &ir::Package, body: &'a Body) -> bool {
    let (types, definitions) = (&package.types, Definitions::new(body));
    let ty = |value| package.type_of(body, value);
    let is_variable = |address| {
        let origin = definitions.origin(address);
        let made_here = matches!(
            definitions.op(origin),
            Some(Op::Alloc | Op::FieldAddr(_) | Op::IndexAddr | Op::Coroutine(CoroutineOp::Promise))
        );
        made_here || matches!(origin, Value::Global(_))
    };
    let is_natural = |value: &Value| value.int().is_some_and(|bits| bits as i64 >= 0);
    let is_safe = |instr: &'a Instr| {
        let Instr { op, args, .. } = instr;
        match op {
            Op::Jump(_) | Op::If(..) | Op::Return | Op::Unreachable | Op::Coroutine(CoroutineOp::Suspend) => true,
            Op::EnterDefers | Op::Defer { .. } | Op::LeaveDefers | Op::Coroutine(CoroutineOp::Promise) => true,
            Op::Load | Op::Store | Op::FieldAddr(_) => is_variable(&args[0]),
            Op::Binary(BinOp::Eq | BinOp::Ne) => {
                let is_scalar = matches!(types.structure(ty(&args[0])), TypeKind::Basic(_) | TypeKind::Pointer(_));
                is_scalar
                    || (types.is_interface(ty(&args[0])) && args.iter().any(|arg| matches!(arg, Value::Const(..))))
            }
            Op::Binary(BinOp::Shl | BinOp::Shr) => !types.is_signed(ty(&args[1])) || is_natural(&args[1]),
            Op::Binary(BinOp::Quo | BinOp::Rem) => {
                types.is_float(ty(&args[1])) || args[1].int().is_some_and(|by| by != 0)
            }
            Op::Call(Callee::Builtin(Builtin::Recover | Builtin::Min | Builtin::Max)) => true,
            Op::Call(Callee::Value) => match package.intrinsic(instr) {
                Some(Intrinsic::Atomic(_)) => is_variable(&args[1]),
                Some(Intrinsic::Llvm(_) | Intrinsic::RotateLeft | Intrinsic::WideMultiply) => true,
                Some(Intrinsic::TrailingZeros | Intrinsic::BitLength) => true,
                _ => instr.static_callee().is_some_and(|id| &*package.function(id).symbol == FORGET_GOEXIT),
            },
            _ => simplify::is_pure(instr),
        }
    };
    !body.instrs().all(is_safe)
}
