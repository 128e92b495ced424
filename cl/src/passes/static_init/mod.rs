//! Runs a package's initializer at compile time as far as that is safe, and leaves the rest.
//!
//! Each allocation becomes a variable, since the initializer runs once. A store becomes data if
//! nothing that is left to run can have seen the place before it:
//!
//! - An allocation is hidden until its address is stored or handed to what is left.
//! - A package variable's initializer comes before its uses, by Go's order of initialization.
//!   Code that was inlined from a function has no such promise.

pub mod literals;
mod memory;

use super::registers::{Edits, Site};
use super::unit::Unit;
use super::{Cfg, simplify};
use llgo_ssa::ir::{self, Body, Const, Datum, GlobalId, Instr, Linkage, Op, Reg, Value};
use llgo_ssa::types::{TypeId, TypeKind, WORD};
use memory::{Address, Object, Pieces};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Larger allocations stay on the heap, so that a little data does not make the executable huge.
const MAX_OBJECT_BYTES: u64 = 64 << 20;

pub fn run(unit: &mut Unit) {
    let Some(init) = unit.package.init else { return };
    unit.edit(init, |unit, body| {
        // It has no loops: expressions have none, and only straight code is inlined into it.
        let cfg = Cfg::new(body);
        let declared = unit.package.globals.len();
        let (objects, known, folded, has_run_code) = Default::default();
        let mut folder = Folder { package: unit.package, body, declared, objects, known, folded, has_run_code };
        let last = *cfg.order().last().expect("the entry is reachable");
        for &block in cfg.order() {
            for (index, instr) in body.blocks[block.index()].instrs.iter().enumerate() {
                folder.step(Site { block, index }, instr, cfg.dominates(block, last));
            }
        }
        folder.finish().apply(body);
        simplify::remove_unused(body);
    });
}

struct Folder<'a> {
    package: &'a mut ir::Package,
    body: &'a Body,
    /// The number of variables in the source. Those that follow were allocations.
    declared: usize,
    objects: BTreeMap<GlobalId, Object>,
    known: FxHashMap<Reg, Pieces>,
    folded: Vec<Site>,
    /// Whether what is left so far may have changed package variables.
    has_run_code: bool,
}

fn address_pieces(address: Address) -> Pieces {
    vec![(0, WORD, Datum::Address(address.global, address.offset))]
}

fn constant_pieces(package: &ir::Package, body: &Body, value: &Value) -> Option<Pieces> {
    match value {
        Value::Reg(_) => None,
        Value::Global(global) => Some(address_pieces(Address { global: *global, offset: 0 })),
        Value::Const(_, Const::Zero | Const::Int(0) | Const::Bool(false)) => Some(Pieces::new()),
        _ => Some(vec![(0, package.types.size_of(package.type_of(body, value)), Datum::Value(value.clone()))]),
    }
}

fn interface_pieces(package: &mut ir::Package, interface: TypeId, concrete: TypeId, mut value: Pieces) -> Pieces {
    if !package.types.is_pointer_shaped(concrete) {
        value = address_pieces(Address { global: add_global(package, concrete, data_of(value)), offset: 0 });
    }
    [(0, WORD, Datum::TypeWord { interface, concrete })].into_iter().chain(shifted(value, WORD)).collect()
}

fn data_of(value: Pieces) -> Vec<(u64, Datum)> {
    value.into_iter().map(|(offset, _, datum)| (offset, datum)).collect()
}

fn pointed_type(package: &ir::Package, body: &Body, value: &Value) -> Option<TypeId> {
    let TypeKind::Pointer(target) = package.types.structure(package.type_of(body, value)) else { return None };
    Some(*target)
}

/// What the address of a field, or of an array's element at a constant index, adds to its operand.
fn member_offset(package: &ir::Package, body: &Body, instr: &Instr) -> Option<u64> {
    let index = match instr.op {
        Op::FieldAddr(index) => index.into(),
        Op::IndexAddr => instr.args[1].int()?,
        _ => return None,
    };
    let whole = pointed_type(package, body, &instr.args[0])?;
    (index < package.types.member_count(whole)).then(|| package.types.member(whole, index).1)
}

fn add_global(package: &mut ir::Package, ty: TypeId, data: Vec<(u64, Datum)>) -> GlobalId {
    let global = GlobalId::new(package.globals.len());
    let symbol = format!("{}.static·{}", package.path, global.0).into();
    package.globals.push(ir::Global { symbol, ty, linkage: Linkage::Private, data });
    global
}

fn shifted(pieces: Pieces, by: u64) -> impl Iterator<Item = (u64, u64, Datum)> {
    pieces.into_iter().map(move |(offset, size, datum)| (offset + by, size, datum))
}

impl Folder<'_> {
    fn ty(&self, value: &Value) -> TypeId {
        self.package.type_of(self.body, value)
    }

    fn pieces(&self, value: &Value) -> Option<Pieces> {
        value.reg().map_or_else(|| constant_pieces(self.package, self.body, value), |reg| self.known.get(&reg).cloned())
    }

    fn address(&self, value: &Value) -> Option<Address> {
        match self.pieces(value)?[..] {
            [(0, _, Datum::Address(global, offset))] => Some(Address { global, offset }),
            _ => None,
        }
    }

    /// The variable's memory, if its first contents are this initializer's to decide.
    fn object(&mut self, global: GlobalId) -> Option<&mut Object> {
        let variable = &self.package.globals[global.index()];
        let is_own = matches!(variable.linkage, Linkage::Exported | Linkage::Private) && variable.data.is_empty();
        is_own.then(|| self.objects.entry(global).or_default())
    }

    fn new_variable(&mut self, ty: TypeId) -> Option<Address> {
        let fits = self.package.types.size_of(ty) <= MAX_OBJECT_BYTES;
        fits.then(|| Address { global: add_global(self.package, ty, Vec::new()), offset: 0 })
    }

    /// Freezes the allocations whose addresses are in `value`.
    fn expose(&mut self, value: &Pieces) {
        for (_, _, datum) in value {
            if let Datum::Address(global, _) = *datum
                && global.index() >= self.declared
                && let Some(object) = self.object(global)
            {
                object.give_up();
            }
        }
    }

    fn step(&mut self, site: Site, instr: &Instr, always_runs: bool) {
        if instr.op == Op::Store {
            return self.store(site, instr, always_runs);
        }
        if let Some((result, value)) = instr.result.and_then(|result| Some((result, self.evaluate(instr, result)?))) {
            self.known.insert(result, value);
            return self.folded.push(site);
        }
        for arg in &instr.args {
            self.pieces(arg).iter().for_each(|value| self.expose(value));
        }
        self.has_run_code |= matches!(instr.op, Op::Call(_) | Op::Go(_) | Op::Recv { .. });
    }

    fn store(&mut self, site: Site, instr: &Instr, always_runs: bool) {
        let (value, size) = (self.pieces(&instr.args[1]), self.package.types.size_of(self.ty(&instr.args[1])));
        value.iter().for_each(|value| self.expose(value));
        let Some(address) = self.address(&instr.args[0]) else { return self.has_run_code = true };
        let is_initializer = address.global.index() >= self.declared || instr.pos.inlined.is_none();
        let Some(object) = self.object(address.global) else { return };
        if !(always_runs && is_initializer) {
            object.give_up();
        } else if value.is_some_and(|value| object.write(address.offset, size, &value)) {
            self.folded.push(site);
        } else {
            object.write_later(address.offset, size);
        }
    }

    fn evaluate(&mut self, instr: &Instr, result: Reg) -> Option<Pieces> {
        let (types, args, ty) = (&self.package.types, &instr.args[..], self.body.registers[result.index()]);
        Some(match instr.op {
            Op::Alloc => address_pieces(self.new_variable(types.elem(ty))?),
            Op::FieldAddr(_) | Op::IndexAddr => {
                address_pieces(self.address(&args[0])?.plus(member_offset(self.package, self.body, instr)?))
            }
            Op::Slice { low: false, high: false, max: false } => {
                let length = types.member_count(pointed_type(self.package, self.body, &args[0])?);
                let count = self.pieces(&Value::Const(TypeId::INT, Const::Int(length)))?;
                let data = address_pieces(self.address(&args[0])?);
                data.into_iter().chain(shifted(count.clone(), WORD)).chain(shifted(count, 2 * WORD)).collect()
            }
            Op::Load => {
                let (address, size) = (self.address(&args[0])?, types.size_of(ty));
                // Other packages may already have written to a variable that starts as zero.
                let is_settled = address.global.index() >= self.declared
                    || (!self.has_run_code && self.objects.contains_key(&address.global));
                self.object(address.global).filter(|_| is_settled)?.read(address.offset, size)?
            }
            Op::ChangeType => self.pieces(&args[0])?,
            Op::Convert if types.is_pointer_shaped(ty) && types.is_pointer_shaped(self.ty(&args[0])) => {
                self.pieces(&args[0])?
            }
            Op::MakeInterface => {
                let (concrete, value) = (self.ty(&args[0]), self.pieces(&args[0])?);
                (types.size_of(concrete) <= MAX_OBJECT_BYTES).then_some(())?;
                if !types.is_pointer_shaped(concrete) {
                    self.expose(&value);
                }
                interface_pieces(self.package, ty, concrete, value)
            }
            _ => return None,
        })
    }

    /// Writes the data, and returns the edits that remove what was folded. A folded result that
    /// is still needed is loaded from a variable of its own.
    fn finish(mut self) -> Edits {
        let folded: FxHashSet<_> = self.folded.iter().copied().collect();
        let left = super::registers::sites(self.body).filter(|(site, _)| !folded.contains(site));
        let needed: FxHashSet<Reg> = left.flat_map(|(_, instr)| instr.uses()).collect();
        let mut edits = Edits::default();
        for site in std::mem::take(&mut self.folded) {
            let instr = site.get(self.body);
            match instr.result.filter(|result| needed.contains(result)) {
                Some(result) => {
                    let instrs = self.materialize(instr, result, &mut edits);
                    edits.replace_instr(site, instrs);
                }
                None => edits.remove(site),
            }
        }
        for (global, object) in self.objects {
            self.package.globals[global.index()].data = object.into_data();
        }
        edits
    }

    fn materialize(&mut self, instr: &Instr, result: Reg, edits: &mut Edits) -> Vec<Instr> {
        let (ty, value) = (self.body.registers[result.index()], self.known[&result].clone());
        let build = |result, op, args: &[Value]| Instr::new(Some(result), op, args, instr.pos);
        if let (TypeKind::Pointer(_), [(_, _, Datum::Address(global, offset))]) =
            (self.package.types.structure(ty), &value[..])
        {
            let [start, moved] = [(); 2].map(|()| edits.new_register(self.body, TypeId::UNSAFE_POINTER));
            let add = Op::Call(ir::Callee::Builtin(ir::Builtin::UnsafeAdd));
            return vec![
                build(start, Op::Convert, &[Value::Global(*global)]),
                build(moved, add, &[Value::Reg(start), Value::Const(TypeId::INT, Const::Int(*offset))]),
                build(result, Op::Convert, &[Value::Reg(moved)]),
            ];
        }
        let global = add_global(self.package, ty, data_of(value));
        vec![build(result, Op::Load, &[Value::Global(global)])]
    }
}
