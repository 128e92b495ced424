//! `p.items = append(p.items, x)` stores only the length, unless the array has moved.

use super::registers::{Edits, Site, sites};
use super::unit::Unit;
use super::{Definitions, idioms};
use llgo_ssa::ir::{Body, Builtin, Callee, Instr, Op, Value};

/// How far back the load of the slice may be, which keeps the search linear.
const WINDOW: usize = 48;

pub fn run(unit: &mut Unit, body: &mut Body) {
    let (types, definitions, mut edits) = (&unit.package.types, Definitions::new(body), Edits::default());
    for (site, store) in sites(body).filter(|(_, instr)| instr.op == Op::Store) {
        let Some(append) = definitions.get(&store.args[1]).filter(|instr| is_append(instr)) else { continue };
        let Some(load) = definitions.get(&append.args[0]).filter(|instr| instr.op == Op::Load) else { continue };
        let slice = types.underlying(unit.package.type_of(body, &store.args[1]));
        // A slice can lie in its own array, where the new element would overwrite it.
        let may_overwrite_itself = types.contains(types.elem(slice), &|part| types.underlying(part) == slice);
        let update = Update { body, definitions: &definitions, store: site, append };
        if !may_overwrite_itself
            && definitions.op(&store.args[0]) != Some(&Op::Alloc)
            && update.is_current(&append.args[0])
            && update.are_equal(&load.args[0], &store.args[0])
        {
            let args = [&store.args[..], &append.args[..1]].concat();
            edits.replace_instr(site, [Instr::new(None, Op::StoreAppended, args, store.pos)]);
        }
    }
    edits.apply(body);
}

fn is_append(instr: &Instr) -> bool {
    matches!(instr.op, Op::AppendValues | Op::AppendZeros | Op::Call(Callee::Builtin(Builtin::Append)))
}

struct Update<'a> {
    body: &'a Body,
    definitions: &'a Definitions<'a>,
    store: Site,
    append: &'a Instr,
}

impl Update<'_> {
    /// Whether nothing but the `append` and the filling of newer variables writes between a load and the store.
    fn is_current(&self, loaded: &Value) -> bool {
        let is_near = |site: &Site| site.block == self.store.block && site.index + WINDOW > self.store.index;
        let Some(load) = self.definitions.site(loaded).filter(is_near) else { return false };
        let fills_newer_variable = |store: &Instr| {
            let mut address = &store.args[0];
            while let Some(Instr { op: Op::FieldAddr(_), args, .. }) = self.definitions.get(address) {
                address = &args[0];
            }
            let is_newer = |made: Site| made.block == load.block && made.index > load.index;
            self.definitions.op(address) == Some(&Op::Alloc) && self.definitions.site(address).is_some_and(is_newer)
        };
        self.body.blocks[load.block.index()].instrs[load.index..self.store.index].iter().all(|instr| {
            idioms::only_reads(instr)
                || std::ptr::eq(instr, self.append)
                || instr.op == Op::Store && fills_newer_variable(instr)
        })
    }

    /// For two addresses, or their operands.
    fn are_equal(&self, one: &Value, other: &Value) -> bool {
        let precedes_append = |value| {
            let (site, append) =
                (self.definitions.site(value), self.definitions.site(&self.store.get(self.body).args[1]));
            site.zip(append).is_some_and(|(site, append)| site.index < append.index)
        };
        one == other
            || self.definitions.get(one).zip(self.definitions.get(other)).is_some_and(|(first, second)| {
                let is_repeatable = match first.op {
                    Op::Load => [one, other].into_iter().all(|load| self.is_current(load) && precedes_append(load)),
                    _ => matches!(first.op, Op::FieldAddr(_) | Op::IndexAddr),
                };
                first.op == second.op
                    && is_repeatable
                    && first.args.iter().zip(&second.args).all(|(one, other)| self.are_equal(one, other))
            })
    }
}
