//! `iter.Pull` without a stack.
//!
//! `runtime/go/iter` calls `start(seq, drive)`, which runs `drive` on a goroutine. Where `seq` is known,
//! a coroutine runs `drive` instead, with `seq` inlined and a `yield` that suspends. That holds up only
//! if each use of `yield` is then inlined too; otherwise the call stays.

use super::{add_coroutine, call, callee_symbol, dispatch, first_registers, operation, panics, remove_instrs};
use crate::passes::registers::{Edits, Site, sites};
use crate::passes::unit::Unit;
use crate::passes::{Cfg, Definitions, inline, simplify};
use llgo_ssa::ir::{self, Block, BlockId, Body, Callee, CoroutineOp, FuncId, Instr, Linkage, Op, Pos, Reg, Value};
use llgo_ssa::types::TypeId;
use rustc_hash::FxHashMap;

const START: &str = "iter.start[";
const SWITCH: &str = "runtime.coroswitch";

/// A longer sequence does enough work to hide a switch of stacks.
const MAX_SEQUENCE_INSTRUCTIONS: usize = 2000;
/// How deep pulls within pulled sequences get copies of their own, which also ends recursion.
const MAX_NESTING: u32 = 3;

pub fn run(unit: &mut Unit) {
    if !unit.package.functions.iter().any(|function| function.symbol.starts_with(START)) {
        return;
    }
    let mut pulls = Pulls { unit, originals: FxHashMap::default(), dispatchers: FxHashMap::default() };
    // New coroutines join the end of the list, and may pull in their turn.
    let (mut next, mut nesting) = (0, 0);
    while next < pulls.unit.package.functions.len() {
        let generation = next..pulls.unit.package.functions.len();
        next = generation.end;
        generation.for_each(|index| pulls.replace_calls(FuncId::new(index), nesting < MAX_NESTING));
        nesting += 1;
    }
}

pub struct Pulls<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    /// Bodies as they were before their own pulls were replaced. A copy may know more about those.
    originals: FxHashMap<FuncId, Body>,
    /// For each instance of `start`.
    dispatchers: FxHashMap<FuncId, Option<FuncId>>,
}

/// How a coroutine makes its sequence again from its parameters.
pub struct Recipe {
    /// Has the parameters, and one unfinished block.
    pub body: Body,
    pub inputs: usize,
    pub sequence: Value,
    pub function: FuncId,
}

impl Pulls<'_, '_> {
    fn replace_calls(&mut self, id: FuncId, may_copy: bool) {
        let package = &*self.unit.package;
        let is_start = |instr: &Instr| callee_symbol(package, instr).starts_with(START);
        let is_dispatcher = self.dispatchers.values().any(|&dispatcher| dispatcher == Some(id));
        let body = package.function(id).body.as_ref().filter(|body| !is_dispatcher && body.instrs().any(is_start));
        let Some(body) = body.cloned() else { return };
        let calls: Vec<_> = sites(&body).filter(|(_, instr)| is_start(instr)).collect();

        let (definitions, mut edits) = (Definitions::new(&body), Edits::default());
        for (site, instr) in calls {
            let [Value::Func(start), sequence, drive] = &instr.args[..] else { continue };
            let Some((drive, _)) = definitions.function(drive) else { continue };
            let replacement = if may_copy && definitions.function(sequence).is_some() {
                let (recipe, operands) = recipe(&body, &definitions, sequence, self.unit.wrapper_pos());
                self.coroutine(recipe, drive).map(|coroutine| call(instr.result, coroutine, &operands, instr.pos))
            } else {
                let dispatcher = self.dispatcher(*start, drive);
                dispatcher.map(|dispatcher| call(instr.result, dispatcher, &instr.args[1..2], instr.pos))
            };
            replacement.into_iter().for_each(|replacement| edits.replace_instr(site, [replacement]));
        }
        self.unit.edit(id, |_, body| {
            edits.apply(body);
            simplify::remove_unused(body);
        });
        self.originals.insert(id, body);
    }

    fn dispatcher(&mut self, start: FuncId, drive: FuncId) -> Option<FuncId> {
        if let Some(&known) = self.dispatchers.get(&start) {
            return known;
        }
        let dispatcher = dispatch::add(self, start, drive);
        *self.dispatchers.entry(start).or_insert(dispatcher)
    }

    fn body_of(&mut self, id: FuncId) -> Option<Body> {
        let own = self.originals.get(&id).or(self.unit.package.function(id).body.as_ref()).cloned();
        own.or_else(|| Some(self.unit.inlinable(id, u32::MAX)?.body.clone()))
    }

    /// Adds the coroutine that drives a sequence, if it can do without a stack.
    pub fn coroutine(&mut self, recipe: Recipe, drive: FuncId) -> Option<FuncId> {
        let Recipe { mut body, inputs, sequence, function } = recipe;
        let sequence_body = self.body_of(function).filter(|it| it.instrs().count() <= MAX_SEQUENCE_INSTRUCTIONS)?;
        let mut drive_body = self.body_of(drive)?;
        let suspending_yield = self.suspend_in_yield(&mut drive_body)?;
        let (unit, promise_type) = (&mut *self.unit, drive_body.registers[0]);

        let (pos, promise) = (unit.wrapper_pos(), body.new_register(promise_type));
        let typed = body.new_register(drive_body.registers[1]);
        body.blocks[0].instrs.extend([
            operation(Some(promise), CoroutineOp::Promise, &first_registers(inputs), pos),
            Instr::new(Some(typed), Op::ChangeType, [sequence], pos),
            call(None, drive, &[Value::Reg(promise), Value::Reg(typed)], pos),
            Instr::new(None, Op::Return, [], pos),
        ]);
        // The blocks of `drive` will follow the one that there is.
        body.recover = drive_body.recover.map(|block| BlockId(block.0 + 1));
        let sequence_defers = sequence_body.instrs().any(|instr| instr.op == Op::EnterDefers);
        for (id, inlined) in [(drive, drive_body), (function, sharing_defers(sequence_body))] {
            inline::force(unit.package, &mut body, |callee| (callee == id).then(|| inlined.clone())).then_some(())?;
            simplify::run(unit, &mut body);
        }
        inline::run(unit, false, &mut body);
        let package = &*unit.package;
        inline::force(package, &mut body, |id| package.function(id).body.clone().filter(|_| id == suspending_yield));
        simplify::run(unit, &mut body);
        if body.instrs().flat_map(Instr::functions).any(|named| named == suspending_yield) {
            return None;
        }

        if !sequence_defers && !panics::are_possible(unit.package, &body) {
            remove_instrs(&mut body, |op| matches!(op, Op::EnterDefers | Op::Defer { .. } | Op::LeaveDefers));
            body.recover = None;
            simplify::run(unit, &mut body);
        }
        Some(add_coroutine(unit.package, "iter.start[...]", pos, inputs, promise_type, body))
    }

    /// Gives `drive` a `yield` that suspends where the original switches stacks, and returns it.
    fn suspend_in_yield(&mut self, drive: &mut Body) -> Option<FuncId> {
        let (closure, mut body) = drive.instrs_mut().find_map(|instr| {
            let Op::MakeClosure(id) = &mut instr.op else { return None };
            let body = self.body_of(*id)?;
            let switches = body.instrs().any(|instr| callee_symbol(self.unit.package, instr) == SWITCH);
            switches.then_some((id, body))
        })?;
        let package = &mut *self.unit.package;
        for instr in body.instrs_mut() {
            if callee_symbol(package, instr) == SWITCH {
                *instr = operation(None, CoroutineOp::Suspend, &[], instr.pos);
            } else if instr.op == Op::Panic {
                // Only a `yield` that has left the sequence can be called out of turn.
                *instr = Instr::new(None, Op::Unreachable, [], instr.pos);
            }
        }
        let original = package.function(*closure).clone();
        let symbol = format!("{}·{}", original.symbol, package.functions.len()).into();
        *closure =
            package.add_function(ir::Function { symbol, linkage: Linkage::Private, body: Some(body), ..original });
        self.unit.offer_for_inlining(*closure);
        Some(*closure)
    }
}

/// A sequence's body, changed to put its deferred calls on top of those of `drive`.
fn sharing_defers(mut body: Body) -> Body {
    body.recover = None;
    simplify::tidy_blocks(&mut body);
    let (cfg, mut edits) = (Cfg::new(&body), Edits::default());
    let is_defer = |instr: &Instr| matches!(instr.op, Op::Defer { callee: Callee::Value, on_parent: false });
    let defers: Vec<Site> = sites(&body).filter(|(_, instr)| is_defer(instr)).map(|(site, _)| site).collect();
    for (site, instr) in sites(&body) {
        match instr.op {
            Op::LeaveDefers if defers.iter().any(|defer| defer.dominates(site, &cfg)) => {
                edits.replace_instr(site, [Instr::new(None, Op::PopDefer, [], instr.pos)]);
            }
            Op::EnterDefers | Op::LeaveDefers => edits.remove(site),
            _ => {}
        }
    }
    edits.apply(&mut body);
    body
}

/// The recipe for a known sequence, with all the closures that it is known to hold, and the operands that it needs.
fn recipe(source: &Body, definitions: &Definitions, sequence: &Value, pos: Pos) -> (Recipe, Vec<Value>) {
    let (mut operands, mut steps) = (Vec::new(), Vec::new());
    gather(definitions, sequence, &mut operands, &mut steps);
    let mut body = Body::default();
    let made = operands.iter().copied().chain(steps.iter().filter_map(|step| step.result));
    let copies: FxHashMap<_, _> = made.map(|reg| (reg, body.new_register(source.registers[reg.index()]))).collect();
    let mut instrs: Vec<_> = steps.into_iter().map(|step| Instr { pos, ..step.clone() }).collect();
    instrs.iter_mut().flat_map(Instr::registers_mut).for_each(|reg| *reg = copies[reg]);
    body.blocks.push(Block { instrs });

    let (function, _) = definitions.function(sequence).expect("the sequence is known");
    let sequence = sequence.reg().map_or_else(|| sequence.clone(), |reg| Value::Reg(copies[&reg]));
    (Recipe { body, inputs: operands.len(), sequence, function }, operands.into_iter().map(Value::Reg).collect())
}

fn gather<'a>(definitions: &Definitions<'a>, value: &'a Value, operands: &mut Vec<Reg>, steps: &mut Vec<&'a Instr>) {
    let Some(reg) = value.reg() else { return };
    if operands.contains(&reg) || steps.iter().any(|step| step.result == Some(reg)) {
        return;
    }
    match definitions.get(value).filter(|_| definitions.function(value).is_some()) {
        Some(step) => {
            step.args.iter().for_each(|arg| gather(definitions, arg, operands, steps));
            steps.push(step);
        }
        None => operands.push(reg),
    }
}

impl Recipe {
    /// For any func value whose code is `function`. The parameters are its free variables.
    pub fn of_function(function: FuncId, signature: TypeId, free_vars: &[TypeId], pos: Pos) -> Self {
        let mut body = Body { registers: free_vars.to_vec(), blocks: vec![Block::default()], ..Body::default() };
        let mut sequence = Value::Func(function);
        if !free_vars.is_empty() {
            let (closure, bindings) = (body.new_register(signature), first_registers(free_vars.len()));
            body.blocks[0].instrs.push(Instr::new(Some(closure), Op::MakeClosure(function), bindings, pos));
            sequence = Value::Reg(closure);
        }
        Self { body, inputs: free_vars.len(), sequence, function }
    }
}
