//! Escape analysis: which allocations can live in the frame.
//!
//! Values and allocations are the nodes of a graph whose edges say "flows into, after so many
//! dereferences", where taking an address counts as -1. An allocation escapes if its address
//! reaches the heap, a result, or something that survives the loop around it. Frames never move
//! and the collector ignores pointers to them, so only lifetime matters: the heap may point at a
//! frame for as long as nobody follows the pointer.

pub mod first_arrays;
mod flows;
mod graph;

use super::Group;
use super::unit::Unit;
use llgo_ssa::ir::{Body, FuncId, Instr};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Where each parameter of a function flows, and then each free variable.
pub type Leaks = Vec<Leak>;

/// The fewest dereferences with which an input reaches each place that outlives the call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leak {
    heap: Option<u8>,
    /// Pairs of a result's index and the dereferences.
    results: Vec<(u32, u8)>,
}

/// Marks the allocations of a group, whose callees outside it are done.
pub fn run(unit: &mut Unit, group: &Group) {
    // A recursive group starts from "nothing leaks", and a function is analysed again when one that it names changes.
    for &id in &group.functions {
        let function = unit.package.function(id);
        let inputs = unit.package.types.signature(function.signature).params.len() + function.free_vars.len();
        unit.leaks.insert(id, vec![Leak::default(); inputs]);
    }
    let mut users = FxHashMap::<FuncId, Vec<usize>>::default();
    for (index, &id) in group.functions.iter().enumerate().filter(|_| group.recursive) {
        let named = unit.package.function(id).body.iter().flat_map(Body::instrs).flat_map(Instr::functions);
        named.for_each(|used| users.entry(used).or_default().push(index));
    }
    let mut stale: BTreeSet<_> = (0..group.functions.len()).collect();
    // Going round, and not back to the first, lets a function with many callees see all their changes at once.
    let mut next = 0;
    while let Some(&index) = stale.range(next..).next().or(stale.first()) {
        stale.remove(&index);
        next = index + 1;
        let id = group.functions[index];
        unit.edit(id, |unit, body| {
            let (graph, allocations) = flows::build(unit, id, body);
            let (escapes, leaks) = graph.solve(unit.leaks[&id].len());
            for (site, node) in allocations {
                site.get_mut(body).on_stack = !escapes[node];
            }
            if unit.leaks.insert(id, leaks).as_ref() != unit.leaks.get(&id) {
                stale.extend(users.get(&id).into_iter().flatten());
            }
        });
    }
}
