//! Coroutines: those of package `llgo/async`, and those that stand in for the goroutines of `iter.Pull`.
//!
//! Both are made by inlining the library's own Go code, so these files hold only the few operations that
//! Go cannot express. What a coroutine looks like afterwards is told at [`CoroutineOp`].

mod dispatch;
mod elide;
mod panics;
mod pull;
mod split;

pub use elide::elide_frames;

use super::registers::{Edits, sites};
use super::unit::Unit;
use llgo_ssa::ir::{self, Body, COROUTINE_MARK, Callee, CoroutineOp, FuncId, Instr, Linkage, Op, Pos, Reg, Value};
use llgo_ssa::types::{TypeId, TypeKind};

const ASYNC: &str = "llgo/async";
/// The library declares this without a body, for [`CoroutineOp::Resume`].
const RESUME: &str = "runtime.resumeCoroutine";

/// Makes the coroutines that the source has. It must precede the lowering of `defer`.
pub fn split(unit: &mut Unit) {
    if unit.package.functions.iter().any(|function| &*function.symbol == RESUME) {
        unit.edit_all(|unit, body| {
            for instr in body.instrs_mut().filter(|instr| callee_symbol(unit.package, instr) == RESUME) {
                *instr = operation(None, CoroutineOp::Resume { inline: false }, &instr.args[1..], instr.pos);
            }
        });
    }
    split::run(unit);
}

/// Adds the coroutines that pay only in optimised code. It must follow inlining.
pub fn specialize(unit: &mut Unit) {
    pull::run(unit);
    copy_imported(unit);
}

/// The coroutine whose frame the instruction makes, if it is such a call.
pub fn created_by(package: &ir::Package, instr: &Instr) -> Option<FuncId> {
    instr.static_callee().filter(|&id| package.function(id).symbol.contains(COROUTINE_MARK))
}

/// Whether a function makes a promise or is a method of one. Inlining those is what lets a frame be elided.
pub fn handles_promise(package: &ir::Package, id: FuncId) -> bool {
    let (types, function) = (&package.types, package.function(id));
    let signature = types.signature(function.signature);
    let is_promise = |&ty: &TypeId| match types.kind(ty) {
        TypeKind::Pointer(to) => matches!(types.kind(*to), TypeKind::Named(named) if &*named.package == ASYNC),
        _ => false,
    };
    signature.results.first().is_some_and(is_promise)
        || (&*function.package == ASYNC && signature.params.first().is_some_and(is_promise))
}

/// LLVM elides a frame only where it sees the coroutine, so the package gets copies of the small ones that it calls.
fn copy_imported(unit: &mut Unit) {
    for id in (0..unit.package.functions.len()).map(FuncId::new) {
        let function = unit.package.function(id);
        if function.linkage == Linkage::Imported
            && function.symbol.contains(COROUTINE_MARK)
            && let Some(inlinable) = unit.inlinable(id, u32::MAX)
        {
            let function = &mut unit.package.functions[id.index()];
            (function.linkage, function.body) = (Linkage::Private, Some(inlinable.body.clone()));
        }
    }
}

/// Empty unless the instruction is a call that names its function.
fn callee_symbol<'a>(package: &'a ir::Package, instr: &Instr) -> &'a str {
    instr.static_callee().map_or("", |id| &package.function(id).symbol)
}

fn operation(result: Option<Reg>, op: CoroutineOp, args: &[Value], pos: Pos) -> Instr {
    Instr::new(result, Op::Coroutine(op), args, pos)
}

fn call(result: Option<Reg>, callee: FuncId, args: &[Value], pos: Pos) -> Instr {
    Instr::new(result, Op::Call(Callee::Value), [&[Value::Func(callee)], args].concat(), pos)
}

fn first_registers(count: usize) -> Vec<Value> {
    (0..count).map(|index| Value::Reg(Reg::new(index))).collect()
}

fn remove_instrs(body: &mut Body, is_unwanted: impl Fn(&Op) -> bool) {
    let mut edits = Edits::default();
    sites(body).filter(|(_, instr)| is_unwanted(&instr.op)).for_each(|(site, _)| edits.remove(site));
    edits.apply(body);
}

/// Adds a coroutine that tracebacks call `name`. Its parameters are the first `inputs` registers.
fn add_coroutine(
    package: &mut ir::Package,
    name: &str,
    pos: Pos,
    inputs: usize,
    promise: TypeId,
    body: Body,
) -> FuncId {
    package.add_function(ir::Function {
        symbol: format!("{name}{COROUTINE_MARK}{} of {}", package.functions.len(), package.path).into(),
        name: name.into(),
        package: package.path.clone(),
        signature: package.types.func(&body.registers[..inputs], &[promise]),
        free_vars: Vec::new(),
        linkage: Linkage::Private,
        pragmas: ir::Pragmas::default(),
        pos,
        body: Some(body),
    })
}
