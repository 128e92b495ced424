//! `iter.Pull` of a sequence that is known only at run time.
//!
//! It is often one of the package's own. So the call goes to a function that compares the sequence's
//! code with each of those that can do without a stack, and calls `start` if it is none of them.

use super::call;
use super::pull::{Pulls, Recipe};
use llgo_ssa::ir::{self, BinOp, Block, BlockId, Body, Const, FuncId, Instr, Op, Pos, Value};
use llgo_ssa::types::{TypeId, Types};
use std::collections::BTreeSet;

/// Each is compiled a second time, and costs each call of `Pull` a comparison.
const MAX_SEQUENCES: usize = 8;
/// Bounds the time that goes into sequences which turn out to need a stack.
const MAX_ATTEMPTS: usize = 4 * MAX_SEQUENCES;

/// Adds the function, which takes the sequence, unless it would have nothing to compare with.
pub fn add(pulls: &mut Pulls, start: FuncId, drive: FuncId) -> Option<FuncId> {
    let (pos, package) = (pulls.unit.wrapper_pos(), &*pulls.unit.package);
    let signature = package.types.signature(package.function(start).signature);
    let (sequence_type, promise) = (signature.params[0], signature.results[0]);
    let candidates = used_as_values(package, sequence_type);
    let with_coroutine = |id| {
        let function = pulls.unit.package.function(id);
        Some((id, pulls.coroutine(Recipe::of_function(id, function.signature, &function.free_vars, pos), drive)?))
    };
    let cases: Vec<_> =
        candidates.into_iter().take(MAX_ATTEMPTS).filter_map(with_coroutine).take(MAX_SEQUENCES).collect();
    if cases.is_empty() {
        return None;
    }

    let package = &*pulls.unit.package;
    let mut code = Code { types: &package.types, body: Body::default(), pos };
    let sequence = Value::Reg(code.body.new_register(sequence_type));
    // After the first block, each case has one for its test and one for its call.
    let fallback = BlockId::new(1 + 2 * cases.len());
    code.body.blocks.push(Block::default());
    code.branch_if_equal(sequence.clone(), Value::Const(sequence_type, Const::Zero), fallback, BlockId(1));
    for (function, coroutine) in cases {
        let test = code.body.blocks.len() - 1;
        let [actual, wanted] = [sequence.clone(), Value::Func(function)].map(|it| code.load(it, &[TypeId::UINTPTR], 0));
        code.branch_if_equal(actual, wanted, BlockId::new(test + 1), BlockId::new(test + 2));
        let closure = [&[TypeId::UINTPTR], &package.function(function).free_vars[..]].concat();
        let bindings: Vec<_> = (1..closure.len()).map(|field| code.load(sequence.clone(), &closure, field)).collect();
        code.return_call(coroutine, &bindings, promise);
        code.body.blocks.push(Block::default());
    }
    code.return_call(start, &[sequence, Value::Func(drive)], promise);
    let (signature, body) = (package.types.func(&[sequence_type], &[promise]), code.body);
    Some(pulls.unit.add_wrapper("pull", signature, Vec::new(), body))
}

/// The functions of a type that the package has made func values of.
fn used_as_values(package: &ir::Package, ty: TypeId) -> BTreeSet<FuncId> {
    let instrs = package.functions.iter().flat_map(|function| &function.body).flat_map(Body::instrs);
    let values = instrs.flat_map(|instr| instr.functions().skip(instr.static_callee().is_some().into()));
    values.filter(|&id| package.function(id).signature == package.types.underlying(ty)).collect()
}

/// Adds to the last block of a body.
struct Code<'a> {
    types: &'a Types,
    body: Body,
    pos: Pos,
}

impl Code<'_> {
    fn push(&mut self, instr: Instr) {
        self.body.blocks.last_mut().expect("a block is open").instrs.push(instr);
    }

    fn value(&mut self, ty: TypeId, op: Op, args: impl Into<Vec<Value>>) -> Value {
        let result = self.body.new_register(ty);
        self.push(Instr::new(Some(result), op, args, self.pos));
        Value::Reg(result)
    }

    /// A field of what a func value points at.
    fn load(&mut self, func: Value, fields: &[TypeId], index: usize) -> Value {
        let closure = self.value(self.types.pointer(self.types.tuple(fields)), Op::ChangeType, [func]);
        let address = self.value(self.types.pointer(fields[index]), Op::FieldAddr(index as u32), [closure]);
        self.value(fields[index], Op::Load, [address])
    }

    /// Ends the block, and opens another.
    fn branch_if_equal(&mut self, x: Value, y: Value, yes: BlockId, no: BlockId) {
        let are_equal = self.value(TypeId::BOOL, Op::Binary(BinOp::Eq), [x, y]);
        self.push(Instr::new(None, Op::If(yes, no), [are_equal], self.pos));
        self.body.blocks.push(Block::default());
    }

    fn return_call(&mut self, callee: FuncId, args: &[Value], ty: TypeId) {
        let result = self.body.new_register(ty);
        self.push(call(Some(result), callee, args, self.pos));
        self.push(Instr::new(None, Op::Return, [Value::Reg(result)], self.pos));
    }
}
