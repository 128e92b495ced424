//! go/ssa captures every variable by reference. One that is assigned once, before any closure is
//! made, is captured by value instead: it then needs no cell, and its value is known when the
//! closure is inlined. A constant is known in the closure even if it is not.

use super::Cfg;
use super::registers::{Edits, Site, Uses, sites};
use llgo_ssa::ir::{self, Body, FuncId, Instr, Linkage, Op, Reg, Value};
use rustc_hash::FxHashMap;

pub fn by_value(package: &mut ir::Package) {
    let mut made = vec![0; package.functions.len()];
    for instr in package.functions.iter().flat_map(|function| &function.body).flat_map(Body::instrs) {
        if let Op::MakeClosure(id) = instr.op {
            made[id.index()] += 1;
        }
    }
    let mut pass = Captures { package, made, read_only: FxHashMap::default() };
    // A closure is reached through its parent, since it can pass on by value only what it got so.
    let mut pending: Vec<_> = (0..pass.made.len()).filter(|&index| pass.made[index] == 0).map(FuncId::new).collect();
    while let Some(id) = pending.pop() {
        let Some(mut body) = pass.package.functions[id.index()].body.take() else { continue };
        let closures: Vec<_> = body.instrs().filter_map(|instr| pass.own_closure(instr)).collect();
        if !closures.is_empty() {
            pass.convert(&mut body);
        }
        pending.extend(closures);
        pass.package.functions[id.index()].body = Some(body);
    }
}

struct Captures<'a> {
    package: &'a mut ir::Package,
    /// How many instructions make each closure.
    made: Vec<u32>,
    /// For each free variable of a closure, whether it is only loaded from.
    read_only: FxHashMap<FuncId, Vec<bool>>,
}

impl Captures<'_> {
    /// The closure that `instr` makes, if nothing else makes it.
    fn own_closure(&self, instr: &Instr) -> Option<FuncId> {
        let Op::MakeClosure(id) = instr.op else { return None };
        (self.made[id.index()] == 1 && self.package.function(id).linkage == Linkage::Private).then_some(id)
    }

    fn first_free_var(&self, id: FuncId) -> usize {
        self.package.types.signature(self.package.function(id).signature).params.len()
    }

    fn only_reads(&self, instr: &Instr, variable: Reg) -> bool {
        let bound = instr.args.iter().enumerate().filter(|(_, arg)| arg.reg() == Some(variable));
        instr.op == Op::Load
            || self.own_closure(instr).is_some_and(|id| bound.clone().all(|(index, _)| self.read_only[&id][index]))
    }

    /// Fills `read_only` for a closure and those inside it.
    fn analyze(&mut self, id: FuncId) {
        if self.read_only.contains_key(&id) {
            return;
        }
        let body = self.package.function(id).body.iter().flat_map(Body::instrs);
        for inner in body.filter_map(|instr| self.own_closure(instr)).collect::<Vec<_>>() {
            self.analyze(inner);
        }
        let (function, first) = (self.package.function(id), self.first_free_var(id));
        let mut read_only = vec![true; function.free_vars.len()];
        for instr in function.body.iter().flat_map(Body::instrs) {
            for reg in instr.uses().filter(|reg| (first..first + function.free_vars.len()).contains(&reg.index())) {
                read_only[reg.index() - first] &= self.only_reads(instr, reg);
            }
        }
        self.read_only.insert(id, read_only);
    }

    fn convert(&mut self, body: &mut Body) {
        let closures: Vec<_> = sites(body).filter_map(|(site, instr)| Some((site, self.own_closure(instr)?))).collect();
        closures.iter().for_each(|&(_, id)| self.analyze(id));
        let (cfg, uses) = (Cfg::new(body), Uses::new(body));
        let loops = cfg.loops();
        let mut only_values = vec![None; body.registers.len()];
        for (site, instr) in sites(body).filter(|(_, instr)| instr.op == Op::Alloc) {
            let Some(variable) = instr.result else { continue };
            let mut writes = uses.of(variable).iter().filter(|user| !self.only_reads(user.get(body), variable));
            let (Some(&store), None) = (writes.next(), writes.next()) else { continue };
            let precedes =
                |&user: &Site| !matches!(user.get(body).op, Op::MakeClosure(_)) || store.dominates(user, &cfg);
            let is_fixed = store.get(body).op == Op::Store
                && store.get(body).args[0] == Value::Reg(variable)
                && loops.encloses(store.block, site.block)
                && uses.of(variable).iter().all(precedes)
                && !self.package.types.in_memory(self.package.types.elem(body.registers[variable.index()]));
            only_values[variable.index()] = is_fixed.then(|| store.get(body).args[1].clone());
        }

        let mut edits = Edits::default();
        for (site, id) in closures {
            let (mut closure, mut instrs) = (site.get(body).clone(), Vec::new());
            for (index, binding) in closure.args.iter_mut().enumerate() {
                if let Some(only_value) = binding.reg().and_then(|reg| only_values[reg.index()].as_ref()) {
                    let value = body.new_register(self.take_by_value(id, index, only_value));
                    instrs.push(Instr::new(
                        Some(value),
                        Op::Load,
                        [std::mem::replace(binding, Value::Reg(value))],
                        closure.pos,
                    ));
                }
            }
            instrs.push(closure);
            edits.replace_instr(site, instrs);
        }
        edits.apply(body);
    }

    /// Has a closure copy a free variable into a cell of its own. Returns the variable's type.
    fn take_by_value(&mut self, id: FuncId, index: usize, only_value: &Value) -> llgo_ssa::types::TypeId {
        let free_var = Reg::new(self.first_free_var(id) + index);
        let function = &mut self.package.functions[id.index()];
        let (pointer, body) =
            (function.free_vars[index], function.body.as_mut().expect("a private function has a body"));
        let ty = self.package.types.elem(pointer);
        (function.free_vars[index], body.registers[free_var.index()]) = (ty, ty);
        let cell = body.new_register(pointer);
        for arg in body.instrs_mut().flat_map(|instr| &mut instr.args).filter(|arg| arg.reg() == Some(free_var)) {
            *arg = Value::Reg(cell);
        }
        let value = if matches!(only_value, Value::Const(..)) { only_value.clone() } else { Value::Reg(free_var) };
        let store = Instr::new(None, Op::Store, [Value::Reg(cell), value], function.pos);
        body.blocks[0].instrs.splice(0..0, [Instr::new(Some(cell), Op::Alloc, [], function.pos), store]);
        ty
    }
}
