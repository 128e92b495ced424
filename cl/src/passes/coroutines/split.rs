//! The coroutines of package `llgo/async`, which the helper has marked with a call of `start`.
//!
//! The body moves to a coroutine that takes the parameters and the free variables, and the function
//! becomes `return start(coroutine(...))`. Whatever may suspend is inlined into that body: the methods of
//! the promise, and the bodies of range-over-func loops. `runtime/go/llgo/async/compiler.go` is the other half.

use super::{ASYNC, add_coroutine, call, callee_symbol, first_registers, operation, remove_instrs};
use crate::passes::registers::{Edits, sites};
use crate::passes::unit::Unit;
use crate::passes::{defers, inline, simplify};
use llgo_ssa::ir::{self, Block, BlockId, Body, Builtin, Callee, CoroutineOp, FuncId, Instr, Op, Pos, Value};
use llgo_ssa::types::TypeId;
use rustc_hash::FxHashSet;

const START: &str = "llgo/async.start[";
const OWN: &str = "llgo/async.own";
const SUSPEND: &str = "llgo/async.suspend";
const LEAVE: &str = "llgo/async.leave";
const PUSH_CLEANUP: &str = "llgo/async.pushCleanup";
const POP_CLEANUP: &str = "llgo/async.popCleanup";

pub fn run(unit: &mut Unit) {
    let package = &*unit.package;
    if !package.functions.iter().any(|function| function.symbol.starts_with(START)) {
        return;
    }
    let start_of = |id| {
        let mut entry = package.function(id).body.as_ref()?.blocks[0].instrs.iter();
        Some((id, entry.find(|instr| callee_symbol(package, instr).starts_with(START))?.static_callee()?))
    };
    let coroutines: Vec<_> = (0..package.functions.len()).map(FuncId::new).filter_map(start_of).collect();
    let parts = parts(package, &coroutines.iter().map(|&(id, _)| id).collect());
    for (id, start) in coroutines {
        unit.edit(id, |unit, body| *body = split(unit, id, start, std::mem::take(body), &parts));
    }
}

/// The functions that make sense only as part of a coroutine.
fn parts(package: &ir::Package, coroutines: &FxHashSet<FuncId>) -> FxHashSet<FuncId> {
    let may_be_part = |id: &FuncId| {
        let function = package.function(*id);
        let is_loop_body = function.name.trim_end_matches(|last: char| last.is_ascii_digit()).ends_with("-range");
        (is_loop_body || &*function.package == ASYNC) && !coroutines.contains(id)
    };
    let mut candidates: Vec<_> = (0..package.functions.len()).map(FuncId::new).filter(may_be_part).collect();
    let mut parts = FxHashSet::default();
    loop {
        let is_operation = |id| [OWN, SUSPEND, LEAVE, PUSH_CLEANUP].contains(&&*package.function(id).symbol);
        let suspends = |id: &mut FuncId| {
            let instrs = package.function(*id).body.iter().flat_map(Body::instrs);
            instrs.flat_map(Instr::functions).any(|named| parts.contains(&named) || is_operation(named))
        };
        let found: Vec<_> = candidates.extract_if(.., suspends).collect();
        if found.is_empty() {
            return parts;
        }
        parts.extend(found);
    }
}

/// Adds the coroutine, and returns the body that is left for the function.
fn split(unit: &mut Unit, id: FuncId, start: FuncId, mut body: Body, parts: &FxHashSet<FuncId>) -> Body {
    let wrapper_pos = unit.wrapper_pos();
    let package = &mut *unit.package;
    let function = &mut package.functions[id.index()];
    let (name, pos) = (function.name.clone(), std::mem::replace(&mut function.pos, wrapper_pos));
    let signature = package.types.signature(function.signature);
    let (inputs, promise) = (first_registers(signature.params.len() + function.free_vars.len()), signature.results[0]);
    let mut wrapper = Body { registers: body.registers[..inputs.len()].to_vec(), ..Body::default() };

    let loops_defer = defers::lends_defer_stack(&body);
    inline_parts(package, &mut body, parts);
    join_exits(package, &mut body, pos);
    replace_operations(package, &mut body, &inputs, loops_defer);
    let coroutine = add_coroutine(package, &name, pos, inputs.len(), promise, body);

    let [created, started] = [promise; 2].map(|ty| wrapper.new_register(ty));
    let instrs = vec![
        call(Some(created), coroutine, &inputs, wrapper_pos),
        call(Some(started), start, &[Value::Reg(created)], wrapper_pos),
        Instr::new(None, Op::Return, [Value::Reg(started)], wrapper_pos),
    ];
    wrapper.blocks.push(Block { instrs });
    wrapper
}

fn inline_parts(package: &ir::Package, body: &mut Body, parts: &FxHashSet<FuncId>) {
    let part = |id| parts.contains(&id).then(|| package.function(id).body.clone())?;
    while inline::force(package, body, part) {
        simplify::tidy_blocks(body);
    }
    simplify::remove_unused(body);
}

/// Sends each return, and each call of `leave`, to one block that runs the deferred calls.
fn join_exits(package: &ir::Package, body: &mut Body, pos: Pos) {
    remove_instrs(body, |op| *op == Op::RunDefers);
    let exit = BlockId::new(body.blocks.len());
    let mut last_line = pos;
    for index in 0..body.blocks.len() {
        let block = &mut body.blocks[index];
        let leaves = |instr: &Instr| instr.op == Op::Return || callee_symbol(package, instr) == LEAVE;
        let Some(at) = block.instrs.iter().position(leaves) else { continue };
        let (successors, pos) = (block.successors(), block.instrs[at].pos);
        block.instrs.splice(at.., [Instr::new(None, Op::Jump(exit), [], pos)]);
        for successor in successors {
            let phis = body.blocks[successor.index()].instrs.iter_mut();
            phis.for_each(|phi| phi.retain_edges(|from| from.index() != index));
        }
        if pos.inlined.is_none() && pos.line > last_line.line {
            last_line = pos;
        }
    }
    let statement = |op| Instr::new(None, op, [], last_line);
    body.blocks.push(Block { instrs: vec![statement(Op::RunDefers), statement(Op::Return)] });
    body.recover = Some(BlockId::new(body.blocks.len()));
    body.blocks.push(Block { instrs: vec![statement(Op::Return)] });
    simplify::tidy_blocks(body);
}

/// `loops_defer` says that the body of a loop may defer calls on top of the loop's own clean-up.
fn replace_operations(package: &ir::Package, body: &mut Body, inputs: &[Value], loops_defer: bool) {
    let mut edits = Edits::default();
    for (site, instr @ &Instr { result, pos, .. }) in sites(body) {
        let replacement = match callee_symbol(package, instr) {
            symbol if symbol.starts_with(START) => vec![operation(result, CoroutineOp::Promise, inputs, pos)],
            OWN => vec![operation(result, CoroutineOp::Promise, &[], pos)],
            SUSPEND => vec![operation(None, CoroutineOp::Suspend, &[], pos)],
            PUSH_CLEANUP => {
                let stack = edits.new_register(body, TypeId::UNSAFE_POINTER);
                let operands = [instr.args[1].clone(), Value::Reg(stack)];
                vec![
                    Instr::new(Some(stack), Op::Call(Callee::Builtin(Builtin::DeferStack)), [], pos),
                    Instr::new(None, Op::Defer { callee: Callee::Value, on_parent: true }, operands, pos),
                ]
            }
            POP_CLEANUP if loops_defer => Vec::new(),
            POP_CLEANUP => vec![Instr::new(None, Op::PopDefer, [], pos)],
            _ => continue,
        };
        edits.replace_instr(site, replacement);
    }
    edits.apply(body);
}
