//! `go` and `defer`. Each call becomes a `func()`, through a wrapper that holds its operands.
//!
//! Where a return knows which calls are pending it makes them directly, so that they can be
//! inlined; their records then serve only a panic. A function whose deferred calls cannot recover
//! loses its recover block, and with it the cost of marking a point to resume at.

use super::Cfg;
use super::registers::{Definitions, Edits, Site, sites};
use super::unit::Unit;
use llgo_ssa::ir::{Block, BlockId, Body, Builtin, Callee, FuncId, Instr, Op, Pos, Reg, Value};
use llgo_ssa::types::TypeId;

/// Past this many copies of deferred calls, returns leave them to the runtime.
const MAX_DIRECT_CALLS: usize = 48;

pub fn lower(unit: &mut Unit, body: &mut Body) {
    let own_defers: Vec<_> =
        sites(body).filter(|(_, instr)| matches!(instr.op, Op::Defer { on_parent: false, .. })).collect();
    let own_defers: Vec<Site> = own_defers.into_iter().map(|(site, _)| site).collect();
    let lends_stack = lends_defer_stack(body);
    let mut edits = Edits::default();
    if own_defers.is_empty() && !lends_stack {
        body.recover = None;
        sites(body).filter(|(_, instr)| instr.op == Op::RunDefers).for_each(|(site, _)| edits.remove(site));
    } else {
        let cfg = Cfg::new(body);
        let loops = cfg.loops();
        own_defers.iter().for_each(|&site| site.get_mut(body).on_stack = loops.depth(site.block) == 0);
        if !lends_stack && own_defers.iter().all(|site| site.get(body).on_stack) {
            call_directly(unit, body, &cfg, own_defers.clone(), &mut edits);
        }
        let definitions = Definitions::new(body);
        if !lends_stack && !own_defers.iter().any(|site| may_recover(unit, &definitions, site.get(body))) {
            body.recover = None;
        }
        enter(body, &mut edits);
    }
    edits.apply(body);

    let mut edits = Edits::default();
    let statements = sites(body).filter(|(_, instr)| matches!(instr.op, Op::Go(_) | Op::Defer { .. }));
    for (site, instr) in statements.map(|(site, instr)| (site, instr.clone())).collect::<Vec<_>>() {
        edits.replace_instr(site, wrap(unit, body, instr));
    }
    edits.apply(body);
}

/// Whether the body of a range-over-func loop can defer calls in this function.
pub fn lends_defer_stack(body: &Body) -> bool {
    body.instrs().any(|instr| instr.op == Op::Call(Callee::Builtin(Builtin::DeferStack)))
}

fn may_recover<'a>(unit: &Unit, definitions: &Definitions<'a>, defer: &'a Instr) -> bool {
    match defer.op {
        Op::Defer { callee: Callee::Builtin(_), .. } => false,
        Op::Defer { callee: Callee::Value, .. } => {
            definitions.function(&defer.args[0]).is_none_or(|(id, _)| unit.may_recover(id))
        }
        _ => true,
    }
}

/// Adds `EnterDefers`, as early as the results' variables allow.
fn enter(body: &Body, edits: &mut Edits) {
    let recover_block = body.recover.iter().flat_map(|block| &body.blocks[block.index()].instrs);
    let used: Vec<Reg> = recover_block.flat_map(Instr::uses).collect();
    let entry = body.blocks[0].instrs.iter().enumerate();
    let results: Vec<_> =
        entry.filter_map(|(index, instr)| Some((index, instr.result.filter(|reg| used.contains(reg))?))).collect();
    let site = Site { block: BlockId(0), index: results.last().map_or(0, |(index, _)| index + 1) };
    let variables: Vec<_> = results.iter().map(|&(_, reg)| Value::Reg(reg)).collect();
    edits.insert_before(site, Instr::new(None, Op::EnterDefers, variables, site.get(body).pos));
}

fn call_directly(unit: &Unit, body: &mut Body, cfg: &Cfg, mut defers: Vec<Site>, edits: &mut Edits) {
    let exits: Vec<_> = sites(body).filter(|(_, instr)| instr.op == Op::RunDefers).map(|(site, _)| site).collect();
    if exits.len() * defers.len() > MAX_DIRECT_CALLS {
        return;
    }
    defers.sort_by_cached_key(|site| (cfg.order().iter().position(|&block| block == site.block), site.index));
    let reaches: Vec<_> = defers.iter().map(|site| cfg.reachable_from(site.block)).collect();
    for exit in exits {
        let pending: Vec<_> = defers.iter().zip(&reaches).filter(|(_, reaches)| reaches[exit.block.index()]).collect();
        if !pending.iter().all(|(defer, _)| defer.dominates(exit, cfg)) {
            continue;
        }
        let pos = exit.get(body).pos;
        let mut instrs = Vec::new();
        if pending.is_empty() {
            instrs.push(Instr::new(None, Op::LeaveDefers, [], pos));
        }
        for (index, (defer, _)) in pending.iter().enumerate().rev() {
            let Instr { op: Op::Defer { callee, .. }, args, .. } = defer.get(body).clone() else { continue };
            instrs.push(Instr::new(None, if index == 0 { Op::LeaveDefers } else { Op::PopDefer }, [], pos));
            let types: Vec<_> = args.iter().map(|arg| unit.package.type_of(body, arg)).collect();
            instrs.push(discarding_call(unit, body, callee, args, &types, pos));
        }
        edits.replace_instr(exit, instrs);
    }
}

/// A call whose results, if any, go to a new register.
fn discarding_call(
    unit: &Unit,
    body: &mut Body,
    callee: Callee,
    args: Vec<Value>,
    arg_types: &[TypeId],
    pos: Pos,
) -> Instr {
    let types = &unit.package.types;
    let results = match callee {
        Callee::Value => &types.signature(arg_types[0]).results[..],
        Callee::Method(index) => {
            &types.signature(types.interface_methods(arg_types[0])[index as usize].signature).results
        }
        Callee::Builtin(_) => &[],
    };
    let result = body.result_register(types, results);
    Instr::new(result, Op::Call(callee), args, pos)
}

/// The statement with a `func()` as its call, after whatever makes that.
fn wrap(unit: &mut Unit, body: &mut Body, mut statement: Instr) -> Vec<Instr> {
    let stack = matches!(statement.op, Op::Defer { on_parent: true, .. }).then(|| statement.args.pop()).flatten();
    let (Op::Go(callee) | Op::Defer { callee, .. }) = &mut statement.op else { unreachable!("only these are wrapped") };
    let callee = std::mem::replace(callee, Callee::Value);
    let arg_types: Vec<_> = statement.args.iter().map(|arg| unit.package.type_of(body, arg)).collect();
    let (procedure, pos) = (unit.package.types.func(&[], &[]), statement.pos);

    let mut instrs = Vec::new();
    if matches!(callee, Callee::Method(_)) {
        instrs.push(Instr::new(None, Op::CheckNotNil, [statement.args[0].clone()], pos));
    }
    if callee != Callee::Value || unit.package.types.underlying(arg_types[0]) != procedure {
        let bindings: Vec<_> = statement.args.iter().filter(|arg| arg.reg().is_some()).cloned().collect();
        let wrapper = add_wrapper(unit, callee, std::mem::take(&mut statement.args), &arg_types);
        let closure = body.new_register(procedure);
        instrs.push(Instr::new(Some(closure), Op::MakeClosure(wrapper), bindings, pos));
        statement.args.push(Value::Reg(closure));
    }
    statement.args.extend(stack);
    instrs.push(statement);
    instrs
}

/// A function that makes the call, with the operands that are registers as its free variables.
fn add_wrapper(unit: &mut Unit, callee: Callee, mut args: Vec<Value>, arg_types: &[TypeId]) -> FuncId {
    let pos = unit.wrapper_pos();
    let mut body = Body::default();
    for (arg, &ty) in args.iter_mut().zip(arg_types).filter(|(arg, _)| arg.reg().is_some()) {
        *arg = Value::Reg(body.new_register(ty));
    }
    let free_vars = body.registers.clone();
    let call = discarding_call(unit, &mut body, callee, args, arg_types, pos);
    body.blocks.push(Block { instrs: vec![call, Instr::new(None, Op::Return, [], pos)] });
    unit.add_wrapper("callwrap", unit.package.types.func(&[], &[]), free_vars, body)
}
