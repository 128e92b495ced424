//! A slice that starts empty and does not escape gets its first array in the frame.
//!
//! Where it starts, a variable is made that says whether the array has been taken. To the analysis
//! that variable stands for the array. If it escapes, the `append` becomes an ordinary one again.

use crate::passes::registers::{Edits, Site, sites};
use crate::passes::unit::Unit;
use crate::passes::{Cfg, Definitions};
use llgo_ssa::ir::{self, BlockId, Body, Instr, Op, Value};
use llgo_ssa::types::TypeId;
use rustc_hash::FxHashSet;

/// Keeps the search linear in a function with many conditional `append`s.
const MAX_PHIS_FOLLOWED: usize = 8;

pub fn offer(unit: &mut Unit, body: &mut Body) {
    // A coroutine's frame is on the heap, and should stay small.
    if body.is_coroutine() || !body.instrs().any(|instr| instr.op == Op::AppendValues) {
        return;
    }
    let (definitions, cfg, mut edits) = (Definitions::new(body), Cfg::new(body), Edits::default());
    for (site, append) in sites(body).filter(|(_, instr)| instr.op == Op::AppendValues) {
        let Some(start) = empty_start(unit.package, body, &definitions, site) else { continue };
        let start =
            if start == site || start.dominates(site, &cfg) { start } else { Site { block: BlockId(0), index: 0 } };
        let is_taken = edits.new_register(body, unit.package.types.pointer(TypeId::BOOL));
        edits.insert_before(start, Instr::new(Some(is_taken), Op::Alloc, [], append.pos));
        let args = [&append.args[..1], &[Value::Reg(is_taken)], &append.args[1..]].concat();
        edits.replace_instr(site, [Instr::new(append.result, Op::AppendFirst, args, append.pos)]);
    }
    edits.apply(body);
}

/// A place from which the slice comes to `append` as nil or `[]T{}`.
fn empty_start(package: &ir::Package, body: &Body, definitions: &Definitions, append: Site) -> Option<Site> {
    let is_empty_array = |address| {
        definitions.op(address) == Some(&Op::Alloc)
            && package.types.size_of(package.types.elem(package.type_of(body, address))) == 0
    };
    let (mut pending, mut seen) = (vec![(&append.get(body).args[0], append)], FxHashSet::default());
    while let Some((slice, place)) = pending.pop().filter(|_| seen.len() < MAX_PHIS_FOLLOWED) {
        match definitions.get(slice) {
            None if matches!(slice, Value::Const(..)) => return Some(place),
            Some(Instr { op: Op::Slice { .. }, args, .. }) if is_empty_array(&args[0]) => return Some(place),
            Some(Instr { op: Op::Phi(from), args, result, .. }) if seen.insert(result) => {
                pending.extend(args.iter().zip(from.iter().map(|&block| Site::last_in(body, block))));
            }
            _ => {}
        }
    }
    None
}

pub fn withdraw_escaping(_: &mut Unit, body: &mut Body) {
    let (definitions, mut edits) = (Definitions::new(body), Edits::default());
    for (site, append) in sites(body).filter(|(_, instr)| instr.op == Op::AppendFirst) {
        if let Some(variable) = definitions.site(&append.args[1]).filter(|variable| !variable.get(body).on_stack) {
            edits.remove(variable);
            let args = [&append.args[..1], &append.args[2..]].concat();
            edits.replace_instr(site, [Instr::new(append.result, Op::AppendValues, args, append.pos)]);
        }
    }
    edits.apply(body);
}
