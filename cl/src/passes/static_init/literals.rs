//! A large literal inside a function starts as a copy of a variable that holds its constant parts.
//! One store for each element would be slow to compile and to run.

use super::memory::{Object, Pieces};
use super::{add_global, constant_pieces, member_offset};
use crate::passes::registers::{Edits, Site};
use crate::passes::unit::Unit;
use llgo_ssa::ir::{self, BlockId, Body, Instr, Op, Reg, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Fewer are as cheap as a copy, and LLVM can keep them in registers.
const MIN_STORES: usize = 16;
/// A sparser literal would make the executable larger than its stores do.
const MAX_BYTES_PER_STORE: u64 = 128;

pub fn run(unit: &mut Unit, body: &mut Body) {
    let mut edits = Edits::default();
    for (block, contents) in body.blocks.iter().enumerate().filter(|(_, block)| block.instrs.len() > MIN_STORES) {
        let mut scan = Scan::default();
        for (index, instr) in contents.instrs.iter().enumerate() {
            scan.step(unit.package, body, Site { block: BlockId::new(block), index }, instr);
        }
        for (variable, Literal { site, object, stores }) in scan.literals {
            let ty = unit.package.types.elem(body.registers[variable.index()]);
            if stores.len() < MIN_STORES || unit.package.types.size_of(ty) > stores.len() as u64 * MAX_BYTES_PER_STORE {
                continue;
            }
            let (template, value) = (add_global(unit.package, ty, object.into_data()), edits.new_register(body, ty));
            let (pos, next) = (site.get(body).pos, Site { index: site.index + 1, ..site });
            edits.insert_before(next, Instr::new(Some(value), Op::Borrow, [Value::Global(template)], pos));
            edits.insert_before(next, Instr::new(None, Op::Store, [Value::Reg(variable), Value::Reg(value)], pos));
            stores.into_iter().for_each(|store| edits.remove(store));
        }
    }
    edits.apply(body);
}

struct Literal {
    site: Site,
    object: Object,
    /// Those that the object has taken in.
    stores: Vec<Site>,
}

/// What one block does with the variables that it allocates.
#[derive(Default)]
struct Scan {
    literals: BTreeMap<Reg, Literal>,
    /// The variable that each address is in, and the offset.
    places: FxHashMap<Reg, (Reg, u64)>,
    loaded: FxHashMap<Reg, Pieces>,
}

impl Scan {
    fn step(&mut self, package: &ir::Package, body: &Body, site: Site, instr: &Instr) {
        let place = |value: &Value| self.places.get(&value.reg()?).copied();
        let size_of = |value: &Value| package.types.size_of(package.type_of(body, value));
        let target = instr
            .args
            .first()
            .and_then(place)
            .and_then(|(variable, at)| Some((variable, at, self.literals.get_mut(&variable)?)));
        let mut exposed = &instr.args[..];
        match (&instr.op, instr.result, target) {
            (Op::Alloc, Some(variable), _) => {
                self.places.insert(variable, (variable, 0));
                self.literals.insert(variable, Literal { site, object: Object::default(), stores: Vec::new() });
            }
            (_, Some(member), Some((variable, at, _))) if let Some(offset) = member_offset(package, body, instr) => {
                self.places.insert(member, (variable, at + offset));
                exposed = &[];
            }
            (Op::Load, Some(value), Some((_, at, literal))) => {
                self.loaded.extend(literal.object.read(at, size_of(&Value::Reg(value))).map(|pieces| (value, pieces)));
            }
            (Op::Store, _, Some((_, at, literal))) => {
                let value = &instr.args[1];
                let pieces = value
                    .reg()
                    .map_or_else(|| constant_pieces(package, body, value), |reg| self.loaded.get(&reg).cloned());
                if pieces.is_some_and(|pieces| literal.object.write(at, size_of(value), &pieces)) {
                    literal.stores.push(site);
                } else {
                    literal.object.write_later(at, size_of(value));
                }
                exposed = &instr.args[1..];
            }
            _ => {}
        }
        for (variable, _) in exposed.iter().filter_map(|value| self.places.get(&value.reg()?)) {
            self.literals.entry(*variable).and_modify(|literal| literal.object.give_up());
        }
    }
}
