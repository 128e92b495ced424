//! What we know about Go and LLVM does not: the passes that run on a package's SSA before lowering.

mod captures;
mod cfg;
mod coroutines;
mod defers;
mod devirtualize;
mod escape;
mod guard;
mod idioms;
mod import;
mod inline;
mod peel;
mod registers;
mod simplify;
mod specialize;
mod static_init;
mod summary;
mod unit;

pub(crate) use cfg::Cfg;
pub(crate) use registers::Definitions;
pub use summary::{Summaries, Summary};

use llgo_ssa::OptLevel;
use llgo_ssa::ir::{self, FuncId};
use petgraph::graph::DiGraph;
use unit::Unit;

/// Brings `package` into the form that lowering takes, and returns what its importers need to know.
pub fn run(package: &mut ir::Package, dependencies: &dyn Summaries, level: OptLevel) -> Summary {
    let optimize = level != OptLevel::O0;
    let mut unit = Unit::new(package, dependencies);
    unit.edit_all(|_, body| simplify::tidy_blocks(body));
    if optimize {
        captures::by_value(unit.package);
    }
    coroutines::split(&mut unit);
    unit.edit_all(defers::lower);
    if optimize {
        guard::run(&mut unit);
    }

    for group in callees_first(unit.package) {
        for &id in &group.functions {
            unit.edit(id, |unit, body| {
                simplify::run(unit, body);
                if optimize {
                    inline::run(unit, unit.package.init == Some(id), body);
                }
            });
        }
        match group.functions[..] {
            [id] if optimize && group.recursive => inline::unroll_recursion(&mut unit, id),
            [id] if optimize => unit.offer_for_inlining(id),
            _ => {}
        }
    }
    // Importers get bodies as they are now, since what follows depends on each caller.
    let bodies = summary::export_bodies(&mut unit);
    if optimize {
        coroutines::specialize(&mut unit);
    }

    static_init::run(&mut unit);
    unit.edit_all(static_init::literals::run);
    unit.edit_all(idioms::run);
    for group in callees_first(unit.package) {
        escape::run(&mut unit, &group);
        if optimize {
            coroutines::elide_frames(&mut unit, &group);
        }
    }
    if optimize {
        unit.edit_all(peel::run);
    }
    Summary::new(&unit, bodies)
}

/// Functions that refer to each other in a cycle, or one that is in none.
struct Group {
    functions: Vec<FuncId>,
    recursive: bool,
}

/// The functions that have bodies, each after those that it refers to.
fn callees_first(package: &ir::Package) -> Vec<Group> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = package.functions.iter().map(|_| graph.add_node(())).collect();
    for (function, &node) in package.functions.iter().zip(&nodes) {
        let named = function.body.iter().flat_map(|body| body.instrs()).flat_map(|instr| instr.functions());
        graph.extend_with_edges(named.map(|id| (node, nodes[id.index()])));
    }
    let groups = petgraph::algo::kosaraju_scc(&graph).into_iter().map(|members| Group {
        recursive: members.len() > 1 || graph.contains_edge(members[0], members[0]),
        functions: members.iter().map(|node| FuncId::new(node.index())).collect(),
    });
    groups.filter(|group| package.function(group.functions[0]).body.is_some()).collect()
}
