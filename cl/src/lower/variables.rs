//! Tells a debugger where each variable is, as the code passes the assignments of [`ir::Variables`].
//!
//! Optimised code only gets notes, and LLVM follows the values as far as they live. Where variables must
//! be kept, each gets a slot in the frame, which holds a copy of its value or else its address.

use super::function::Lowering;
use llgo_ssa::ir::{self, BlockId, Instr, Op, Pos, Reg, Value};
use llgo_ssa::{DebugVariable, Expr, Place};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Tracker<'p> {
    variables: Vec<Tracked<'p>>,
    /// The latest assignment that the code has passed.
    latest: u16,
    /// The same where each block starts.
    at_entry: FxHashMap<BlockId, u16>,
    /// The assignments that stand for each phi. A copy of a loop can lead to its phis from further on.
    merges: FxHashMap<Reg, Vec<u16>>,
    /// Those of the current block that are still to be passed.
    pending_merges: Vec<u16>,
    /// Whether the code so far only puts the parameters in their places.
    in_prologue: bool,
}

#[derive(Clone, Copy)]
struct Tracked<'p> {
    described: DebugVariable<'p>,
    /// It lives in memory, so only its address is followed.
    has_address: bool,
    home: Home<'p>,
}

#[derive(Clone, Copy)]
enum Home<'p> {
    /// Wherever its values are.
    Moving,
    /// One `Alloc` in the frame, which has not been reached yet.
    Awaited,
    /// It needs no more notes.
    Settled,
    /// A slot made for the debugger.
    Slot(Place<'p>),
}

impl<'p> Lowering<'_, 'p> {
    fn is_address_of(&self, variable: &ir::Variable, value: &Value) -> bool {
        self.unit.source.type_of(self.body, value) == self.types.pointer(variable.ty)
    }

    fn exists(&self, value: &Value) -> bool {
        value.reg().is_none_or(|reg| self.is_lowered(reg) || self.definitions.get(value).is_some())
    }

    /// Call it once the parameters have their registers.
    pub fn declare_variables(&mut self) {
        let table = &self.body.variables;
        let mut values = vec![Vec::new(); table.declared.len()];
        for (assignment, number) in table.assignments.iter().zip(1..) {
            let value = assignment.value.as_ref().filter(|value| self.exists(value));
            values[assignment.variable as usize].push(value);
            if let Some(phi @ Value::Reg(reg)) = value
                && assignment.pos.is_none()
                && matches!(self.definitions.op(phi), Some(Op::Phi(_)))
            {
                self.tracker.merges.entry(*reg).or_default().push(number);
            }
        }
        for ((variable, values), index) in table.declared.iter().zip(&values).zip(0..) {
            let at = self.locations.of(&self.b, variable.pos);
            let described = match variable.is_parameter {
                true => self.b.di_param(&variable.name, variable.ty, index, at),
                false => self.b.di_var_auto(&variable.name, variable.ty, at),
            };
            let addresses: Vec<_> = values.iter().flatten().filter(|it| self.is_address_of(variable, it)).collect();
            let is_in_frame =
                |address| self.definitions.get(address).is_some_and(|it| it.op == Op::Alloc && it.on_stack);
            let home = match addresses[..] {
                _ if self.types.size_of(variable.ty) == 0 => Home::Settled,
                [first, ..] if is_in_frame(first) && addresses.iter().all(|other| other == &first) => Home::Awaited,
                _ if !table.must_be_kept => Home::Moving,
                [_, ..] => self.add_slot(described, self.types.pointer(variable.ty)),
                [] => self.add_slot(described, variable.ty),
            };
            self.tracker.variables.push(Tracked { described, has_address: !addresses.is_empty(), home });
        }
        self.tracker.in_prologue = table.must_be_kept;
    }

    fn add_slot(&self, variable: DebugVariable<'p>, ty: llgo_ssa::types::TypeId) -> Home<'p> {
        let slot = self.b.alloca(ty);
        // Larger ones would take a call, where LLVM ends the prologue.
        if !self.types.in_memory(ty) {
            self.b.store(slot, &self.unit.package.program().zero(ty));
        }
        self.b.di_declare(variable, slot);
        self.keep_across_suspensions(slot);
        Home::Slot(slot)
    }

    /// LLVM puts a slot in a coroutine's frame only if something might read it later.
    fn keep_across_suspensions(&self, slot: Place<'p>) {
        if self.body.variables.must_be_kept && self.b.is_async() {
            self.b.keep_alive(&slot.pointer(self.types.pointer(slot.ty)));
        }
    }

    pub fn enter_block(&mut self, block: BlockId) {
        self.tracker.latest = self.tracker.at_entry.get(&block).copied().unwrap_or(0);
    }

    pub fn leave_block(&mut self, block: BlockId) {
        if self.tracker.latest > 0 {
            for successor in self.body.blocks[block.index()].successors() {
                self.tracker.at_entry.entry(successor).or_insert(self.tracker.latest);
            }
        }
    }

    /// Passes the assignments that precede `instr`, and moves to its position.
    pub fn arrive_at(&mut self, instr: &Instr) {
        if self.tracker.variables.is_empty() {
            return self.locations.move_to(&self.b, instr.pos);
        }
        let mut own = instr.pos;
        while let Some(call) = own.inlined {
            own = self.body.inlined[call.index()].call;
        }
        if let (Op::Phi(_), Some(result)) = (&instr.op, instr.result) {
            self.tracker.pending_merges.extend(self.tracker.merges.get(&result).into_iter().flatten());
        } else {
            let merges = std::mem::take(&mut self.tracker.pending_merges);
            let passed = self.path_to(own.view.assignment);
            for number in merges.iter().filter(|merge| !passed.contains(merge)).chain(passed.iter().rev()) {
                self.pass(&self.body.variables.assignments[usize::from(number - 1)], own);
            }
        }
        if instr.op == Op::Coroutine(ir::CoroutineOp::Suspend) && !self.body.variables.must_be_kept {
            // Notes from before would lead to places in the frame that have other values by then.
            self.tracker.latest = 0;
        }
        // A breakpoint on the function goes to its first line, where the parameters must be readable.
        self.tracker.in_prologue &= self.only_places_parameter(instr);
        let line = if self.tracker.in_prologue { 0 } else { instr.pos.line };
        self.locations.move_to(&self.b, Pos { line, ..instr.pos });
    }

    /// Whether the instruction that has just been arrived at serves only to put a parameter in its place.
    pub fn is_in_prologue(&self) -> bool {
        self.tracker.in_prologue
    }

    fn only_places_parameter(&self, instr: &Instr) -> bool {
        let is_input = |value: &Value| value.reg().is_some() && self.definitions.get(value).is_none();
        let is_declaration = |variable: &ir::Variable| {
            variable.is_parameter && (variable.pos.line, variable.pos.column) == (instr.pos.line, instr.pos.column)
        };
        match instr.op {
            Op::Alloc => self.body.variables.declared.iter().any(is_declaration),
            Op::Store => is_input(&instr.args[1]) && self.definitions.op(&instr.args[0]) == Some(&Op::Alloc),
            _ => false,
        }
    }

    /// The assignments up to `target` that have not been passed, last first.
    fn path_to(&mut self, target: u16) -> Vec<u16> {
        let assignments = &self.body.variables.assignments;
        let mut path = Vec::new();
        if (1..=assignments.len()).contains(&target.into()) {
            let previous = |number: u16| assignments[usize::from(number - 1)].previous;
            let (mut from, mut to) = (std::mem::replace(&mut self.tracker.latest, target), target);
            while from != to {
                if from > to {
                    from = previous(from);
                } else {
                    path.push(to);
                    to = previous(to);
                }
            }
        }
        path
    }

    fn readable(&self, value: &Value) -> Option<Expr<'p>> {
        let is_ready = match value {
            Value::Reg(reg) => {
                let reaches = |site: crate::passes::Site| self.cfg.dominates(site.block, self.current);
                self.is_lowered(*reg) && self.definitions.site(value).is_none_or(reaches)
            }
            // To mention a function is to have it compiled.
            Value::Func(_) => self.body.variables.must_be_kept,
            Value::Const(..) | Value::Global(_) => true,
        };
        is_ready.then(|| self.value(value))
    }

    /// Once LLVM has split a coroutine, it would give what such a pointer points at as its value.
    fn may_point_into_frame(&self, value: &Value) -> bool {
        let is_address = |op: &Op| matches!(op, Op::Coroutine(_) | Op::FieldAddr(_) | Op::IndexAddr | Op::Slice { .. });
        self.b.is_async() && self.definitions.get(value).is_some_and(|instr| instr.on_stack || is_address(&instr.op))
    }

    fn pass(&mut self, assignment: &ir::Assignment, next: Pos) {
        let index = assignment.variable as usize;
        let (variable, tracked) = (&self.body.variables.declared[index], self.tracker.variables[index]);
        let ty = assignment.value.as_ref().map(|value| self.unit.source.type_of(self.body, value));
        let is_address = ty == Some(self.types.pointer(variable.ty));
        let is_argument = variable.is_parameter && assignment.pos.is_none() && matches!(tracked.home, Home::Moving);
        if is_address != tracked.has_address && (is_address || !is_argument) {
            return;
        }
        let fits = is_address || ty.is_some_and(|ty| self.types.underlying(ty) == self.types.underlying(variable.ty));
        let is_reliable = |value: &&Value| !(matches!(tracked.home, Home::Moving) && self.may_point_into_frame(value));
        let value = assignment.value.as_ref().filter(|_| fits).filter(is_reliable).and_then(|it| self.readable(it));
        match (tracked.home, value) {
            (Home::Moving, Some(address)) if is_address => {
                self.b.di_value_at(tracked.described, self.b.deref_unchecked(&address));
            }
            (Home::Moving, value) => self.b.di_value(tracked.described, value.as_ref()),
            (Home::Awaited, Some(address)) => {
                let slot = self.b.deref_unchecked(&address);
                self.b.di_declare(tracked.described, slot);
                self.keep_across_suspensions(slot);
                self.tracker.variables[index].home = Home::Settled;
            }
            (Home::Slot(slot), Some(value)) => {
                let statement = assignment.pos.filter(|_| !is_address);
                self.tracker.in_prologue &= statement.is_none();
                self.locations.move_to(&self.b, statement.unwrap_or(Pos { line: 0, ..next }));
                self.b.store(slot, &value.retyped(slot.ty));
            }
            (Home::Settled, _) | (_, None) => {}
        }
    }
}
