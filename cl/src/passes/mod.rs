//! What we know about Go and LLVM does not: the passes that run on a package's SSA before lowering.

mod append_in_place;
mod captures;
mod cfg;
mod coroutines;
mod defers;
mod devirtualize;
mod escape;
mod fillers;
mod foreign;
mod guard;
mod idioms;
mod import;
mod inline;
mod order;
mod partition;
mod peel;
mod registers;
mod simplify;
mod specialize;
mod static_init;
mod summary;
mod switches;
mod unit;

pub(crate) use cfg::Cfg;
pub use foreign::bind_foreign;
pub use partition::partition;
pub(crate) use registers::{Definitions, Site};
pub use summary::{Summaries, Summary};

use llgo_ssa::OptLevel;
use llgo_ssa::ir;
use order::{Group, callees_and_methods_first, callees_first};
use unit::Unit;

/// Brings `package` into the form that lowering takes, and returns what its importers need to know.
pub fn run(package: &mut ir::Package, dependencies: &dyn Summaries, level: OptLevel) -> Summary {
    let optimize = level != OptLevel::O0;
    for function in &mut package.functions {
        function.pragmas.no_inline |= llgo_ssa::references::is_method_finder(&function.symbol);
    }
    let mut unit = Unit::new(package, dependencies);
    unit.edit_all(|_, body| body.variables.must_be_kept = !optimize && !body.variables.declared.is_empty());
    unit.edit_all(|_, body| simplify::tidy_blocks(body));
    if optimize {
        captures::by_value(unit.package);
    }
    coroutines::split(&mut unit);
    unit.edit_all(defers::lower);
    if optimize {
        guard::run(&mut unit);
    }

    for mut group in callees_and_methods_first(&unit) {
        // In a cycle, the small functions are those that the others may inline.
        group.functions.sort_by_cached_key(|&id| inline::inlining_cost(unit.package, id).unwrap_or(u32::MAX));
        for &id in &group.functions {
            unit.edit(id, |unit, body| {
                simplify::run(unit, body);
                if optimize {
                    inline::run(unit, unit.package.init == Some(id), body);
                }
            });
            match group.functions.len() {
                1 if optimize && group.recursive => inline::unroll_recursion(&mut unit, id),
                1 if optimize => unit.offer_for_inlining(id),
                _ if optimize && inline::can_inline_in_cycle(unit.package, id) => unit.offer_for_inlining(id),
                _ => {}
            }
        }
    }
    // Importers get bodies as they are now, since what follows depends on each caller.
    let templates = if optimize { specialize::templates(&mut unit) } else { Default::default() };
    let bodies = summary::export_bodies(&mut unit, &templates);
    if optimize {
        coroutines::specialize(&mut unit);
    }

    static_init::run(&mut unit);
    fillers::run(&mut unit);
    unit.edit_all(static_init::literals::run);
    unit.edit_all(idioms::run);
    unit.edit_all(escape::first_arrays::offer);
    for group in callees_first(unit.package) {
        escape::run(&mut unit, &group);
        if optimize {
            coroutines::elide_frames(&mut unit, &group);
        }
    }
    unit.edit_all(escape::first_arrays::withdraw_escaping);
    if optimize {
        unit.edit_all(append_in_place::run);
        unit.edit_all(peel::run);
        unit.edit_all(switches::run);
    }
    Summary::new(&unit, bodies)
}
