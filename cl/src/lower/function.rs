//! One function: its registers, blocks and phis, and the nil checks that it can do without.

use super::locations::Locations;
use super::variables::Tracker;
use super::{Unit, coroutine};
use crate::passes::{Cfg, Definitions};
use llgo_ssa::ir::{self, BlockId, Linkage, Op, Reg, Value};
use llgo_ssa::types::Types;
use llgo_ssa::{BasicBlock, Builder, Expr, Function, Intrinsic, Place};

/// A package initializer longer than this is mostly map literals, and not worth LLVM's time.
const MAX_OPTIMIZED_INIT_INSTRUCTIONS: usize = 1000;
/// Only tables have blocks with more stores and allocations than this.
const MAX_WRITES_IN_BLOCK: usize = 256;
/// How many earlier nil checks of a register are tried, so that a huge switch stays linear.
const REMEMBERED_NIL_CHECKS: usize = 4;

/// What a register stands for.
#[derive(Clone)]
pub enum Lowered<'p> {
    Value(Expr<'p>),
    /// A pointer that cannot be nil.
    Place(Place<'p>),
    Tuple(Vec<Expr<'p>>),
    Iterator(llgo_ssa::Iterator<'p>),
}

pub struct Lowering<'a, 'p> {
    pub unit: &'a Unit<'a, 'p>,
    pub types: &'p Types,
    pub b: Builder<'a, 'p>,
    pub body: &'p ir::Body,
    pub definitions: Definitions<'p>,
    pub blocks: Vec<BasicBlock<'p>>,
    /// The variables that the function returns after a recovered panic.
    pub recovered_results: Vec<Value>,
    pub locations: Locations<'p>,
    pub tracker: Tracker<'p>,
    pub cfg: Cfg,
    pub current: BlockId,
    registers: Vec<Option<Lowered<'p>>>,
    /// For each register, the blocks that have checked it for nil.
    nil_checks: Vec<Vec<BlockId>>,
}

pub fn define<'a, 'p>(unit: &'a Unit<'a, 'p>, source: &'p ir::Function, function: Function<'p>) {
    let types = &unit.source.types;
    let signature = types.signature(source.signature);
    // Whoever needs the address of an intrinsic without a body makes one.
    let b = function.make_body(unit.package, if source.body.is_some() { source.linkage } else { Linkage::Shared });
    let params: Vec<_> = (0..signature.params.len()).map(|index| b.param(index)).collect();
    if let Some(intrinsic) = Intrinsic::of(&source.symbol).filter(|intrinsic| !intrinsic.keeps_body()) {
        return b.ret(&b.intrinsic(intrinsic, function, &params));
    }
    let body = source.body.as_ref().expect("only intrinsics are defined without a body");
    let mut locations = Locations::new(&b, unit.source, source, body);
    if body.variables.must_be_kept {
        // No debugger stops before the parameters are in their slots.
        locations.move_to(&b, ir::Pos { line: 0, ..source.pos });
    }
    let is_init = unit.source.init.is_some_and(|init| unit.source.function(init).symbol == source.symbol);
    let is_filler = source.symbol.ends_with(llgo_ssa::references::FILLER_MARK);
    if is_filler || (is_init && body.instrs().count() > MAX_OPTIMIZED_INIT_INSTRUCTIONS) {
        b.mark_run_once();
    } else if source.pragmas.no_inline {
        b.forbid_inlining();
    }

    let params = if body.is_coroutine() { coroutine::begin(&b, types, signature.results[0], &params) } else { params };
    let inputs = params.into_iter().chain((0..source.free_vars.len()).map(|index| b.free_var(index)));
    let mut registers: Vec<_> = inputs.map(|input| Some(Lowered::Value(input))).collect();
    registers.resize(body.registers.len(), None);
    let blocks = [vec![b.block()], b.make_blocks(body.blocks.len() - 1)].concat();
    let (definitions, cfg, nil_checks) = (Definitions::new(body), Cfg::new(body), vec![Vec::new(); registers.len()]);
    let (recovered_results, current, tracker) = (Vec::new(), BlockId(0), Tracker::default());
    let lowering = Lowering {
        unit,
        types,
        b,
        body,
        definitions,
        blocks,
        recovered_results,
        locations,
        tracker,
        cfg,
        current,
        registers,
        nil_checks,
    };
    lowering.run();
}

impl<'p> Lowering<'_, 'p> {
    fn run(mut self) {
        let mut ends = self.blocks.clone();
        let mut phis = Vec::new();
        self.declare_variables();
        for id in self.cfg.order().to_vec() {
            self.current = id;
            self.b.set_block(self.blocks[id.index()]);
            self.enter_block(id);
            let mut writes = 0;
            for instr in &self.body.blocks[id.index()].instrs {
                if matches!(instr.op, Op::Store | Op::Alloc | Op::MapUpdate) {
                    writes += 1;
                    if writes % MAX_WRITES_IN_BLOCK == 0 {
                        self.b.split_block();
                    }
                }
                self.arrive_at(instr);
                let lowered = if let Op::Phi(predecessors) = &instr.op {
                    let phi = self.b.phi(self.result_type(instr));
                    let value = Lowered::Value(phi.value.clone());
                    phis.push((phi, predecessors, &instr.args));
                    Some(value)
                } else {
                    self.instr(instr)
                };
                if let Some(result) = instr.result {
                    self.registers[result.index()] = lowered;
                }
            }
            ends[id.index()] = self.b.block();
            self.leave_block(id);
        }
        for (phi, predecessors, values) in phis {
            for (predecessor, value) in predecessors.iter().zip(values) {
                self.b.add_incoming(&phi, ends[predecessor.index()], &self.value(value));
            }
        }
        if self.b.is_async() {
            coroutine::well_formed(self.b.end_async());
        }
    }

    pub fn result_type(&self, instr: &ir::Instr) -> llgo_ssa::types::TypeId {
        self.body.registers[instr.result.expect("the instruction has a result").index()]
    }

    /// Whether the register has its value yet, and is neither a tuple nor an iterator.
    pub fn is_lowered(&self, reg: Reg) -> bool {
        matches!(self.registers[reg.index()], Some(Lowered::Value(_) | Lowered::Place(_)))
    }

    pub fn register(&self, reg: Reg) -> &Lowered<'p> {
        self.registers[reg.index()].as_ref().expect("a definition dominates its uses")
    }

    pub fn value(&self, value: &Value) -> Expr<'p> {
        let Value::Reg(reg) = *value else { return self.unit.constant(value) };
        let ty = self.body.registers[reg.index()];
        match self.register(reg) {
            Lowered::Value(value) => value.retyped(ty),
            Lowered::Place(place) => place.pointer(ty),
            Lowered::Tuple(_) | Lowered::Iterator(_) => panic!("{reg:?} is not a value"),
        }
    }

    pub fn values(&self, values: &[Value]) -> Vec<Expr<'p>> {
        values.iter().map(|value| self.value(value)).collect()
    }

    /// A pointer, func or interface, checked for nil unless every path here has done that.
    pub fn non_nil(&mut self, value: &Value) -> Expr<'p> {
        let expr = self.value(value);
        if let Some(reg) = value.reg() {
            let checks = &mut self.nil_checks[reg.index()];
            if checks.iter().rev().take(REMEMBERED_NIL_CHECKS).any(|&block| self.cfg.dominates(block, self.current)) {
                return expr;
            }
            checks.push(self.current);
        }
        self.b.check_not_nil(&expr);
        expr
    }

    /// What a pointer points at.
    pub fn place(&mut self, pointer: &Value) -> Place<'p> {
        match pointer {
            Value::Global(id) => self.unit.globals[id.index()].place(),
            Value::Reg(reg) if let Lowered::Place(place) = self.register(*reg) => *place,
            _ => {
                let pointer = self.non_nil(pointer);
                self.b.deref_unchecked(&pointer)
            }
        }
    }
}
