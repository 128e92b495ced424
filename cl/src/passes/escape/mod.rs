//! Escape analysis: which allocations can live in the frame.
//!
//! Values and allocations are the nodes of a graph whose edges say "flows into, after so many
//! dereferences", where taking an address counts as -1. An allocation escapes if its address
//! reaches the heap, a result, or something that survives the loop around it. Frames never move
//! and the collector ignores pointers to them, so only lifetime matters: the heap may point at a
//! frame for as long as nobody follows the pointer.

mod flows;
mod graph;

use super::Group;
use super::unit::Unit;
use serde::{Deserialize, Serialize};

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
    // A recursive group starts from "nothing leaks", and is analysed until that stops changing.
    for &id in &group.functions {
        let function = unit.package.function(id);
        let inputs = unit.package.types.signature(function.signature).params.len() + function.free_vars.len();
        unit.leaks.insert(id, vec![Leak::default(); inputs]);
    }
    loop {
        let mut changed = false;
        for &id in &group.functions {
            unit.edit(id, |unit, body| {
                let (graph, allocations) = flows::build(unit, id, body);
                let (escapes, leaks) = graph.solve(unit.leaks[&id].len());
                for (site, node) in allocations {
                    site.get_mut(body).on_stack = !escapes[node];
                }
                changed |= unit.leaks.insert(id, leaks).as_ref() != unit.leaks.get(&id);
            });
        }
        if !(changed && group.recursive) {
            return;
        }
    }
}
