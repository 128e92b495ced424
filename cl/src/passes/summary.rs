//! What a compiled package tells its importers: bodies to inline or to specialize, and facts about every function.

use super::escape::Leaks;
use super::import::{Importer, Symbols, public_symbol};
use super::inline::Inlinable;
use super::unit::Unit;
use llgo_ssa::ir::{self, FuncId, Linkage};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    /// Whether any of the package's initialization is left for run time.
    pub needs_init: bool,
    pub init_symbol: Option<Arc<str>>,
    facts: BTreeMap<Arc<str>, Facts>,
    bodies: ir::Package,
}

#[derive(Serialize, Deserialize)]
pub struct Facts {
    pub leaks: Leaks,
    pub may_recover: bool,
    /// Its place among the bodies, and its cost.
    pub body: Option<(FuncId, u32)>,
}

/// The summaries of a package's dependencies, direct or not.
pub trait Summaries {
    fn get(&self, package_path: &str) -> Option<&Summary>;
}

pub struct ExportedBodies {
    package: ir::Package,
    places: FxHashMap<FuncId, (FuncId, u32)>,
}

/// Copies the bodies that importers may inline, and the `templates`, and exports whatever those refer to.
pub fn export_bodies(unit: &mut Unit, templates: &FxHashSet<FuncId>) -> ExportedBodies {
    let source = &*unit.package;
    let mut package = ir::Package { path: source.path.clone(), ..Default::default() };
    let (mut importer, mut symbols, mut places) = (Importer::new(source), Symbols::default(), FxHashMap::default());
    let exported_body = |id| {
        let template = || {
            let body = source.function(id).body.as_ref().filter(|_| templates.contains(&id))?;
            Some(Rc::new(Inlinable { body: body.clone(), cost: u32::MAX }))
        };
        unit.own_inlinable(id).filter(|inlinable| inlinable.is_worth_exporting(source, id)).or_else(template)
    };

    // Nothing imports a command.
    for id in (0..source.functions.len()).map(FuncId::new).filter(|_| &*source.path != "main") {
        // Unexported names count too: an importer's generic instances call them.
        if source.function(id).linkage == Linkage::Exported && exported_body(id).is_some() {
            importer.to(&mut package, &mut symbols).function(id);
        }
    }
    let mut next = 0;
    while let Some(&id) = importer.needed.get(next) {
        next += 1;
        if let Some(inlinable) = exported_body(id) {
            let mut import = importer.to(&mut package, &mut symbols);
            let (copy, body) = (import.function(id), import.body(&inlinable.body));
            package.functions[copy.index()].body = Some(body);
            places.insert(id, (copy, inlinable.cost));
        }
    }

    for id in importer.needed {
        let function = &mut unit.package.functions[id.index()];
        function.symbol = public_symbol(&package.path, function);
        function.linkage = match function.linkage {
            Linkage::Private => Linkage::Exported,
            Linkage::Shared => Linkage::SharedExported,
            linkage => linkage,
        };
    }
    ExportedBodies { package, places }
}

impl Summary {
    pub(super) fn new(unit: &Unit, bodies: ExportedBodies) -> Self {
        let package = &*unit.package;
        let init = package.init.map(|id| package.function(id));
        let init = init.filter(|init| init.body.as_ref().is_some_and(|body| body.instrs().count() > 1));
        let public = package.functions.iter().zip((0..).map(FuncId));
        let public =
            public.filter(|(function, _)| matches!(function.linkage, Linkage::Exported | Linkage::SharedExported));
        let facts = public.filter_map(|(function, id)| {
            let (leaks, body) = (unit.leaks.get(&id)?.clone(), bodies.places.get(&id).copied());
            Some((function.symbol.clone(), Facts { leaks, may_recover: unit.may_recover(id), body }))
        });
        Self {
            needs_init: init.is_some(),
            init_symbol: init.map(|init| init.symbol.clone()),
            facts: facts.collect(),
            bodies: bodies.package,
        }
    }

    pub(super) fn facts(&self, symbol: &str) -> Option<&Facts> {
        self.facts.get(symbol)
    }

    pub(super) fn bodies(&self) -> &ir::Package {
        &self.bodies
    }
}
