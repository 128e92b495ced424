//! Inlining, for what LLVM cannot do later: across packages, and ahead of escape analysis.
//!
//! Callees are finished before their callers. A function that is handed a known function gets a
//! larger budget, as does a closure with one use, so that a chain of iterators becomes one loop.

use super::registers::{Edits, Site, Uses, sites};
use super::unit::Unit;
use super::{Cfg, Definitions, coroutines, simplify, specialize};
use llgo_ssa::Intrinsic;
use llgo_ssa::ir::{
    self, Block, BlockId, Body, Builtin, Callee, FuncId, InlineId, InlinedCall, Instr, Op, Pos, Reg, Value,
};
use llgo_ssa::types::TypeKind;
use rustc_hash::FxHashMap;
use std::rc::Rc;

// Costs are in rough machine instructions.
/// Code on the way to a panic takes room, but neither registers nor time.
const PANIC_DISCOUNT: u32 = 4;
/// A call, with its operands and what it spills.
const CALL_COST: u32 = 12;
/// Enough for a constructor, or for a fast path and one call.
const BUDGET: u32 = 50;
/// In a loop, where the call is likely to be hot.
pub const LOOP_BUDGET: u32 = 100;
/// For a function that is handed a function, or a closure that is called from several places.
pub const HIGHER_ORDER_BUDGET: u32 = 200;
/// A closure's only call, where inlining copies nothing.
const ONLY_CALL_BUDGET: u32 = 2000;
/// For a function's calls of itself, which are inlined once. That saves the calls that only meet the base case.
const RECURSION_BUDGET: u32 = 60;
/// What a function may gain in all, which also ends recursion through func values.
const MAX_GROWTH: u32 = 6000;
/// Each round can look through one more iterator of a chain.
const MAX_ROUNDS: usize = 24;

pub struct Inlinable {
    pub body: Body,
    pub cost: u32,
}

/// The cost of a function that can be inlined at all.
pub fn inlining_cost(package: &ir::Package, id: FuncId) -> Option<u32> {
    let function = package.function(id);
    let body = function.body.as_ref()?;
    let needs_own_frame = |instr: &Instr| {
        instr.op == Op::EnterDefers
            || matches!(package.intrinsic(instr), Some(Intrinsic::CallerPc | Intrinsic::CallerSp))
    };
    let excluded = function.pragmas.no_inline
        || function.pragmas.uintptr_keep_alive
        || is_slow_path(&function.symbol)
        || package.init == Some(id)
        || Intrinsic::of(&function.symbol).is_some()
        || body.instrs().any(needs_own_frame);
    let block_cost = |block: &Block| {
        let sum = block.instrs.iter().map(|instr| cost(package, body, instr)).fold(0, u32::saturating_add);
        if ends_in_panic(block) { sum.div_ceil(PANIC_DISCOUNT) } else { sum }
    };
    (!excluded).then(|| body.blocks.iter().map(block_cost).fold(0, u32::saturating_add))
}

/// By convention, a method such as `unlockSlow` was split off to keep its caller small enough to inline.
fn is_slow_path(symbol: &str) -> bool {
    symbol.ends_with("Slow")
}

fn ends_in_panic(block: &Block) -> bool {
    block.instrs.last().is_some_and(|last| last.op == Op::Panic)
}

/// Whether a function that is part of a cycle may be offered. Those that are have been inlined in the
/// ones offered later, so none of them lead back to each other.
pub fn can_inline_in_cycle(package: &ir::Package, id: FuncId) -> bool {
    let function = package.function(id);
    let names_itself = function.body.iter().flat_map(Body::instrs).flat_map(Instr::functions).any(|named| named == id);
    let is_literal = function.linkage == ir::Linkage::Private;
    !names_itself && inlining_cost(package, id).is_some_and(|cost| is_literal || cost <= BUDGET)
}

impl Inlinable {
    pub fn new(package: &ir::Package, id: FuncId) -> Option<Self> {
        let function = package.function(id);
        let limit = if function.linkage == ir::Linkage::Private { ONLY_CALL_BUDGET } else { HIGHER_ORDER_BUDGET };
        let cost = inlining_cost(package, id).filter(|&cost| cost <= limit)?;
        Some(Self { body: function.body.clone()?, cost })
    }

    pub fn is_worth_exporting(&self, package: &ir::Package, id: FuncId) -> bool {
        let (function, types) = (package.function(id), &package.types);
        let takes_func = types
            .signature(function.signature)
            .params
            .iter()
            .any(|&ty| matches!(types.structure(ty), TypeKind::Func(_)));
        self.cost
            <= if takes_func || self.body.is_coroutine() || !function.free_vars.is_empty() {
                HIGHER_ORDER_BUDGET
            } else {
                LOOP_BUDGET
            }
    }
}

fn cost(package: &ir::Package, body: &Body, instr: &Instr) -> u32 {
    let is_integer = |value: &Value| package.types.integer(package.type_of(body, value)).is_some();
    match instr.op {
        Op::Jump(_) | Op::Phi(_) | Op::Return | Op::ChangeType | Op::Extract(_) | Op::Field(_) | Op::FieldAddr(_) => 0,
        Op::Call(Callee::Builtin(Builtin::Len | Builtin::Cap)) | Op::PanicRangeState(_) => 0,
        // These mostly become part of the instruction that uses them.
        Op::Convert if instr.result.is_some_and(|to| is_integer(&Value::Reg(to))) && is_integer(&instr.args[0]) => 0,
        Op::IndexAddr | Op::Index if instr.args[1].int().is_some() => 1,
        // A large variable would stay in the frame of a caller that may recurse.
        Op::Alloc => {
            let size = instr
                .result
                .map_or(0, |result| package.types.size_of(package.types.elem(body.registers[result.index()])));
            1 + (size / 64).min(ONLY_CALL_BUDGET.into()) as u32
        }
        Op::Call(_) if package.intrinsic(instr).is_some() => 1,
        Op::Call(Callee::Builtin(Builtin::Append | Builtin::Copy))
        | Op::MakeSlice
        | Op::MakeMap
        | Op::Lookup { .. } => CALL_COST / 2,
        Op::Call(Callee::Builtin(_)) | Op::IndexAddr | Op::Index | Op::Slice { .. } | Op::TypeAssert { .. } => 2,
        Op::Call(_) | Op::MapUpdate | Op::Send | Op::Recv { .. } | Op::Select { .. } | Op::Go(_) | Op::Next => {
            CALL_COST
        }
        _ => 1,
    }
}

/// A call that will be inlined.
struct Choice {
    callee: FuncId,
    inlinable: Rc<Inlinable>,
    /// The values of the callee's parameters and free variables.
    inputs: Vec<Value>,
}

/// `is_init` says that `body` is the package's initializer.
pub fn run(unit: &mut Unit, is_init: bool, body: &mut Body) {
    let mut room = MAX_GROWTH.max(body.instrs().count() as u32);
    for _ in 0..MAX_ROUNDS {
        let choices = choose(unit, is_init, body, &mut room);
        if !choices.is_empty() {
            expand(unit.package, body, choices);
        } else if !specialize::run(unit, body) {
            return;
        }
        simplify::run(unit, body);
    }
}

/// Inlines a small function into its own calls of itself.
pub fn unroll_recursion(unit: &mut Unit, id: FuncId) {
    let Some(inlinable) = Inlinable::new(unit.package, id).filter(|own| own.cost <= RECURSION_BUDGET).map(Rc::new)
    else {
        return;
    };
    unit.edit(id, |unit, body| {
        let calls = sites(body).filter(|(_, call)| call.static_callee() == Some(id));
        let choice =
            |call: &Instr| Choice { callee: id, inlinable: inlinable.clone(), inputs: call.args[1..].to_vec() };
        expand(unit.package, body, calls.map(|(site, call)| (site, choice(call))).collect());
        simplify::run(unit, body);
    });
}

fn choose(unit: &mut Unit, is_init: bool, body: &Body, room: &mut u32) -> FxHashMap<Site, Choice> {
    let mut choices = FxHashMap::default();
    if !body.instrs().any(|instr| instr.op == Op::Call(Callee::Value)) {
        return choices;
    }
    let (definitions, uses, loops) = (Definitions::new(body), Uses::new(body), Cfg::new(body).loops());
    let is_known_function = |value| definitions.function(value).is_some();
    for (site, call) in sites(body).filter(|(_, instr)| instr.op == Op::Call(Callee::Value)) {
        let (target, args) = (&call.args[0], &call.args[1..]);
        let Some((callee, bindings)) = definitions.function(target) else { continue };
        let is_literal = unit.package.function(callee).linkage == ir::Linkage::Private || !bindings.is_empty();
        let budget = match () {
            () if coroutines::created_by(unit.package, call).is_some() => continue,
            () if ends_in_panic(&body.blocks[site.block.index()]) => CALL_COST,
            () if uses.is_single(target) => ONLY_CALL_BUDGET,
            () if is_literal || args.iter().any(is_known_function) => HIGHER_ORDER_BUDGET,
            () if coroutines::handles_promise(unit.package, callee) => HIGHER_ORDER_BUDGET,
            () if loops.depth(site.block) > 0 => LOOP_BUDGET,
            () => BUDGET,
        };
        let Some(inlinable) = unit.inlinable(callee, budget.min(*room)) else { continue };
        // An initializer runs once, and gains only what can be folded to data. What a callee
        // passes on must stay on the heap, where it can be given a finalizer.
        let calls = |instr: &Instr| matches!(instr.op, Op::Call(Callee::Value | Callee::Method(_)));
        if is_init && (inlinable.body.blocks.len() > 1 || inlinable.body.instrs().any(calls)) {
            continue;
        }
        *room -= inlinable.cost.max(1).min(*room);
        choices.insert(site, Choice { callee, inlinable, inputs: [args, bindings].concat() });
    }
    choices
}

/// Inlines, whatever it costs, each call of a function that `body_of` has a body for. Returns whether there was any.
pub fn force(package: &ir::Package, body: &mut Body, body_of: impl Fn(FuncId) -> Option<Body>) -> bool {
    let definitions = Definitions::new(body);
    let calls = sites(body).filter(|(_, instr)| instr.op == Op::Call(Callee::Value));
    let choices = calls.filter_map(|(site, call)| {
        let (callee, bindings) = definitions.function(&call.args[0])?;
        let inlinable = Rc::new(Inlinable { body: body_of(callee)?, cost: 0 });
        Some((site, Choice { callee, inlinable, inputs: [&call.args[1..], bindings].concat() }))
    });
    let choices: FxHashMap<_, _> = choices.collect();
    let has_any = !choices.is_empty();
    expand(package, body, choices);
    has_any
}

fn expand(package: &ir::Package, body: &mut Body, mut choices: FxHashMap<Site, Choice>) {
    let original_blocks = body.blocks.len();
    // The block that now holds each original block's terminator.
    let mut ends: Vec<_> = (0..original_blocks).map(BlockId::new).collect();
    let mut tuples = FxHashMap::default();
    for (block, end) in ends.iter_mut().enumerate() {
        for (index, instr) in std::mem::take(&mut body.blocks[block].instrs).into_iter().enumerate() {
            let Some(choice) = choices.remove(&Site { block: BlockId::new(block), index }) else {
                body.blocks[end.index()].instrs.push(instr);
                continue;
            };
            let callee = package.function(choice.callee);
            let results = match (instr.result, &package.types.signature(callee.signature).results[..]) {
                (Some(result), [_]) => vec![result],
                (_, types) => types.iter().map(|&ty| body.new_register(ty)).collect(),
            };
            let entry = Op::Jump(BlockId::new(body.blocks.len()));
            body.blocks[end.index()].instrs.push(Instr::new(None, entry, [], instr.pos));
            *end = copy_body(body, &choice, InlinedCall { name: callee.name.clone(), call: instr.pos }, &results);
            tuples.extend(instr.result.map(|tuple| (tuple, results)));
        }
    }
    for phi in body.blocks[..original_blocks].iter_mut().flat_map(|block| &mut block.instrs) {
        if let Op::Phi(predecessors) = &mut phi.op {
            predecessors.iter_mut().for_each(|block| *block = ends[block.index()]);
        }
    }

    let mut edits = Edits::default();
    for instr in body.instrs() {
        if let (Op::Extract(index), Some(result)) = (&instr.op, instr.result)
            && let Some(parts) = instr.args[0].reg().and_then(|tuple| tuples.get(&tuple))
        {
            edits.replace_value(result, Value::Reg(parts[*index as usize]));
        }
    }
    edits.apply(body);
}

/// Appends the callee's blocks, and one after them whose phis define `results`. Returns that one.
fn copy_body(body: &mut Body, choice: &Choice, call: InlinedCall, results: &[Reg]) -> BlockId {
    let callee = &choice.inlinable.body;
    let (first_block, this_call) = (body.blocks.len(), body.inlined.len());
    let after = BlockId::new(first_block + callee.blocks.len());
    let mut phis: Vec<_> =
        results.iter().map(|&result| Instr::new(Some(result), Op::Phi(Vec::new()), [], call.call)).collect();

    let place =
        |pos: Pos| Pos { inlined: Some(InlineId::new(this_call + pos.inlined.map_or(0, |id| id.index() + 1))), ..pos };
    body.inlined.push(call);
    body.inlined
        .extend(callee.inlined.iter().map(|inner| InlinedCall { name: inner.name.clone(), call: place(inner.call) }));
    let mut values: Vec<_> = choice.inputs.iter().cloned().map(Some).collect();
    values.resize(callee.registers.len(), None);
    for result in callee.instrs().filter_map(|instr| instr.result) {
        values[result.index()] = Some(Value::Reg(body.new_register(callee.registers[result.index()])));
    }
    let copy = |reg: Reg| values[reg.index()].clone().expect("each register in use is defined");

    for (index, block) in callee.blocks.iter().enumerate() {
        let mut block = block.clone();
        for instr in &mut block.instrs {
            instr.pos = place(instr.pos);
            instr.result = instr.result.and_then(|result| copy(result).reg());
            instr.args.iter_mut().for_each(|arg| arg.reg().into_iter().for_each(|reg| *arg = copy(reg)));
            instr.blocks_mut().into_iter().for_each(|block| block.0 += first_block as u32);
            if instr.op == Op::Return {
                instr.op = Op::Jump(after);
                for (phi, value) in phis.iter_mut().zip(std::mem::take(&mut instr.args)) {
                    let Op::Phi(predecessors) = &mut phi.op else { unreachable!("they were made as phis") };
                    predecessors.push(BlockId::new(first_block + index));
                    phi.args.push(value);
                }
            }
        }
        body.blocks.push(block);
    }
    body.blocks.push(Block { instrs: phis });
    after
}
