//! A long literal inside a function starts as a copy of data, and only its other parts are stored.
//!
//! Within a block, the constants that go into a new variable are gathered until anything else uses it.
//! go/ssa builds each struct element in a variable of its own and copies it, so loads are followed too.

use super::memory::{Object, Pieces};
use super::{add_global, constant_pieces, interface_pieces, member_offset};
use crate::passes::registers::{Edits, Site, Uses};
use crate::passes::unit::Unit;
use llgo_ssa::ir::{self, BlockId, Body, Instr, Op, Reg, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Fewer are as cheap as a copy, and LLVM can keep them in registers.
const MIN_STORES: usize = 16;
/// A sparser literal would make the executable larger than its stores do.
const MAX_BYTES_PER_STORE: u64 = 128;

pub fn run(unit: &mut Unit, body: &mut Body) {
    let (uses, mut edits) = (std::cell::LazyCell::new(|| Uses::new(body)), Edits::default());
    for (index, block) in body.blocks.iter().enumerate() {
        if block.instrs.iter().filter(|instr| instr.op == Op::Store).count() >= MIN_STORES {
            let (variables, places, known) = Default::default();
            let mut scan = Scan { package: unit.package, body, variables, places, known };
            let sites = (0..block.instrs.len()).map(|at| Site { block: BlockId::new(index), index: at });
            sites.clone().for_each(|site| scan.step(site, &uses));
            scan.finish(sites, &uses, &mut edits);
        }
    }
    drop(uses);
    edits.apply(body);
}

struct Variable {
    alloc: Site,
    contents: Object,
    /// The stores whose values `contents` has.
    gathered: Vec<Site>,
    /// Whatever uses its address, other than to store there or to find a part.
    observers: Vec<Site>,
}

struct Scan<'a> {
    package: &'a mut ir::Package,
    body: &'a Body,
    variables: Vec<Variable>,
    /// The variable and the offset that each register points at.
    places: FxHashMap<Reg, (usize, u64)>,
    known: FxHashMap<Reg, Pieces>,
}

impl Scan<'_> {
    fn place(&self, value: &Value) -> Option<(usize, u64)> {
        self.places.get(&value.reg()?).copied()
    }

    fn pieces(&self, value: &Value) -> Option<Pieces> {
        value.reg().map_or_else(|| constant_pieces(self.package, self.body, value), |r| self.known.get(&r).cloned())
    }

    fn add_place(&mut self, reg: Reg, place: (usize, u64), uses: &Uses) {
        let block = self.variables[place.0].alloc.block;
        let observers = uses.of(reg).iter().filter(|user| {
            let instr = user.get(self.body);
            let only_writes = instr.op == Op::Store && instr.args[1].reg() != Some(reg);
            user.block != block || !(only_writes || member_offset(self.package, self.body, instr).is_some())
        });
        let observers: Vec<_> = observers.copied().collect();
        self.variables[place.0].observers.extend(observers);
        self.places.insert(reg, place);
    }

    fn step(&mut self, site: Site, uses: &Uses) {
        let instr = site.get(self.body);
        let mut observed = &instr.args[..];
        let size_of = |value| self.package.types.size_of(self.package.type_of(self.body, value));
        match (&instr.op, instr.result, instr.args.first().and_then(|first| self.place(first))) {
            (Op::Alloc, Some(result), _) => {
                let (contents, gathered, observers) = Default::default();
                self.variables.push(Variable { alloc: site, contents, gathered, observers });
                self.add_place(result, (self.variables.len() - 1, 0), uses);
            }
            (_, Some(result), Some((id, offset)))
                if let Some(further) = member_offset(self.package, self.body, instr) =>
            {
                return self.add_place(result, (id, offset + further), uses);
            }
            (Op::Store, _, Some((id, offset))) => {
                let (value, size) = (self.pieces(&instr.args[1]), size_of(&instr.args[1]));
                let variable = &mut self.variables[id];
                if value.is_some_and(|value| variable.contents.write(offset, size, &value)) {
                    variable.gathered.push(site);
                } else {
                    variable.contents.write_later(offset, size);
                }
                observed = &instr.args[1..];
            }
            (Op::Load, Some(result), Some((id, offset))) => {
                let value = self.variables[id].contents.read(offset, size_of(&Value::Reg(result)));
                self.known.extend(value.map(|value| (result, value)));
            }
            (Op::MakeInterface, Some(result), _) if let Some(value) = self.pieces(&instr.args[0]) => {
                let concrete = self.package.type_of(self.body, &instr.args[0]);
                if self.package.types.size_of(concrete) <= MAX_BYTES_PER_STORE {
                    let interface = self.body.registers[result.index()];
                    self.known.insert(result, interface_pieces(self.package, interface, concrete, value));
                }
            }
            _ => {}
        }
        for arg in observed {
            self.place(arg).into_iter().for_each(|(id, _)| self.variables[id].contents.give_up());
        }
    }

    /// Replaces the gathered stores of each long literal, and removes what served only them.
    fn finish(mut self, sites: impl DoubleEndedIterator<Item = Site>, uses: &Uses, edits: &mut Edits) {
        let (mut removed, mut copies) = (FxHashSet::default(), FxHashMap::default());
        for variable in &mut self.variables {
            let alloc = variable.alloc.get(self.body);
            let address = alloc.result.expect("an allocation has a result");
            let (ty, stores) = (self.package.types.elem(self.body.registers[address.index()]), variable.gathered.len());
            if stores >= MIN_STORES && self.package.types.size_of(ty) <= stores as u64 * MAX_BYTES_PER_STORE {
                let data = add_global(self.package, ty, std::mem::take(&mut variable.contents).into_data());
                let value = edits.new_register(self.body, ty);
                let load = Instr::new(Some(value), Op::Borrow, [Value::Global(data)], alloc.pos);
                let store = Instr::new(None, Op::Store, [Value::Reg(address), Value::Reg(value)], alloc.pos);
                copies.insert(variable.alloc, [alloc.clone(), load, store]);
                removed.extend(&variable.gathered);
            }
        }
        for site in sites.rev() {
            let instr = site.get(self.body);
            let needed_by = match (instr.result, instr.args.first().and_then(|first| self.place(first))) {
                (Some(result), _) if self.places.contains_key(&result) || self.known.contains_key(&result) => {
                    uses.of(result)
                }
                (None, Some((id, _))) if instr.op == Op::Store => &self.variables[id].observers,
                _ => continue,
            };
            if removed.contains(&site) || needed_by.iter().all(|user| removed.contains(user)) {
                removed.insert(site);
                edits.remove(site);
            } else if let Some(copy) = copies.remove(&site) {
                edits.replace_instr(site, copy);
            }
        }
    }
}
