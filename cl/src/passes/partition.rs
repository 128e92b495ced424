//! Cuts a package into the units that LLVM compiles, each on one core and into a cache entry of its own.
//!
//! - A large generic instance is a unit that holds nothing of the package around it. Every package that
//!   uses the instance arrives at the same unit, so it is compiled once.
//! - A large package's functions are cut, in source order, at places that depend only on the functions
//!   nearby. An edit then leaves most units as they were.
//! - The first unit is the package itself with all the rest: variables, descriptors and the initializer.
//!
//! Function literals and small instances are compiled with whatever uses them. A unit also gets copies of the
//! small functions that it calls in other units, so that LLVM inlines what it would have inlined without the cut.

use super::import::{Importer, Symbols};
use llgo_ssa::OptLevel;
use llgo_ssa::ir::{self, Body, Datum, FuncId, Linkage, Value, codec};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// LLVM inlines nothing with more instructions than this, and an object of its own would cost more than such a copy.
const SMALL: usize = 80;
/// The average number of instructions between cuts. LLVM takes about two seconds over them.
const PART: usize = 20_000;
/// A cut hides what LLVM infers of large callees, so an ordinary package stays whole.
const MIN_CUT_PACKAGE: usize = 3 * PART;

pub fn partition(mut package: ir::Package, level: OptLevel) -> Vec<ir::Package> {
    // LLVM elides a coroutine's frame only within a module.
    if package.functions.iter().flat_map(|function| &function.body).any(Body::is_coroutine) {
        return vec![package];
    }
    let plan = Plan::new(&package, level);
    let instances = plan.instances.iter().map(|id| (&package.function(*id).name, std::slice::from_ref(id)));
    let parts = plan.parts.iter().map(|part| (&package.path, &part[..]));
    let others: Vec<_> = parts.chain(instances).map(|(label, roots)| plan.extract(label, roots)).collect();
    let shared_variables: FxHashSet<_> = others.iter().flat_map(|unit| &unit.globals).map(|it| &it.symbol).collect();

    let staying = ids(&package).filter(|id| !plan.moved.contains(id));
    let copies: FxHashSet<_> = staying.flat_map(|id| plan.callees_to_copy(id)).collect();
    let moved: Vec<_> = plan.moved.iter().map(|&id| (id, copies.contains(&id))).collect();
    for (id, keeps_a_copy) in moved {
        let function = &mut package.functions[id.index()];
        function.linkage = if keeps_a_copy { Linkage::Copy } else { Linkage::Imported };
        function.body.take_if(|_| !keeps_a_copy);
    }
    for variable in &mut package.globals {
        if variable.linkage == Linkage::Private && shared_variables.contains(&variable.symbol) {
            variable.linkage = Linkage::Exported;
        }
    }
    [package].into_iter().chain(others).collect()
}

struct Plan<'a> {
    package: &'a ir::Package,
    level: OptLevel,
    /// The number of instructions in each function.
    sizes: Vec<usize>,
    instances: Vec<FuncId>,
    /// The functions of each unit of a large package but the first.
    parts: Vec<Vec<FuncId>>,
    /// Those of both lists.
    moved: FxHashSet<FuncId>,
}

fn ids(package: &ir::Package) -> impl Iterator<Item = FuncId> + use<> {
    (0..package.functions.len()).map(FuncId::new)
}

fn named_by(package: &ir::Package, id: FuncId) -> impl Iterator<Item = FuncId> {
    package.function(id).body.iter().flat_map(Body::instrs).flat_map(ir::Instr::functions)
}

/// Whether code for each function may be needed. The passes leave behind those that they have inlined everywhere.
fn liveness(package: &ir::Package) -> Vec<bool> {
    let exported =
        ids(package).filter(|&id| matches!(package.function(id).linkage, Linkage::Exported | Linkage::SharedExported));
    let methods = package.method_sets.iter().flat_map(|set| &set.methods);
    let in_data = package.globals.iter().flat_map(|variable| &variable.data).filter_map(|(_, datum)| match datum {
        Datum::Value(Value::Func(id)) => Some(*id),
        _ => None,
    });
    let mut pending: Vec<_> =
        exported.chain(methods.flat_map(|it| [it.function, it.interface_function])).chain(in_data).collect();
    let mut live = vec![false; package.functions.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut live[id.index()], true) {
            pending.extend(named_by(package, id));
        }
    }
    live
}

impl<'a> Plan<'a> {
    fn new(package: &'a ir::Package, level: OptLevel) -> Self {
        let size = |function: &ir::Function| {
            function.body.iter().flat_map(|body| &body.blocks).map(|it| it.instrs.len()).sum()
        };
        let sizes: Vec<usize> = package.functions.iter().map(size).collect();
        let live = liveness(package);
        // Without optimisation, a unit costs more than the copies that it saves.
        let is_large_instance = |id: &FuncId| {
            let is_shared = matches!(package.function(*id).linkage, Linkage::Shared | Linkage::SharedExported);
            level != OptLevel::O0 && is_shared && live[id.index()] && sizes[id.index()] > SMALL
        };
        let instances = ids(package).filter(is_large_instance).collect();
        let mut plan = Self { package, level, sizes, instances, parts: Vec::new(), moved: FxHashSet::default() };
        plan.parts = plan.cut();
        plan.moved = plan.parts.iter().flatten().chain(&plan.instances).copied().collect();
        plan
    }

    fn cut(&self) -> Vec<Vec<FuncId>> {
        let package = self.package;
        let is_movable = |&id: &FuncId| {
            let function = package.function(id);
            function.linkage == Linkage::Exported && function.body.is_some() && package.init != Some(id)
        };
        let mut counted = FxHashSet::default();
        let weighed: Vec<_> = ids(package).filter(is_movable).map(|id| (id, self.weigh(id, &mut counted))).collect();
        if weighed.iter().map(|(_, weight)| weight).sum::<usize>() < MIN_CUT_PACKAGE {
            return Vec::new();
        }
        let (mut parts, mut part, mut filled) = (Vec::new(), Vec::new(), 0);
        for (id, weight) in weighed {
            part.push(id);
            filled += weight;
            // Once a part is half full, each further instruction has the same chance to end it.
            let hash = blake3::hash(package.function(id).symbol.as_bytes());
            let draw = u32::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash is longer")) as usize;
            if filled >= 2 * PART || filled >= PART / 2 && draw % (PART / 2) < weight {
                parts.push(std::mem::take(&mut part));
                filled = 0;
            }
        }
        parts.extend((!part.is_empty()).then_some(part));
        parts
    }

    /// The size of a function with the private ones that it leads to, other than those that are `counted` already.
    fn weigh(&self, id: FuncId, counted: &mut FxHashSet<FuncId>) -> usize {
        let (mut pending, mut weight) = (vec![id], 0);
        while let Some(id) = pending.pop() {
            weight += self.sizes[id.index()];
            pending.extend(named_by(self.package, id).filter(|&id| self.is_private(id) && counted.insert(id)));
        }
        weight
    }

    fn is_private(&self, id: FuncId) -> bool {
        self.package.function(id).linkage == Linkage::Private
    }

    fn callees_to_copy(&self, id: FuncId) -> impl Iterator<Item = FuncId> {
        let instrs = self.package.function(id).body.iter().flat_map(Body::instrs);
        instrs.filter_map(ir::Instr::static_callee).filter(|&callee| self.is_worth_copying(callee))
    }

    /// Whether to show LLVM the body of a function that another unit defines.
    fn is_worth_copying(&self, id: FuncId) -> bool {
        let function = self.package.function(id);
        self.level != OptLevel::O0
            && (function.linkage, function.pragmas.no_inline) == (Linkage::Exported, false)
            && (1..=SMALL).contains(&self.sizes[id.index()])
            && !named_by(self.package, id).any(|id| self.is_private(id))
    }

    /// A package that defines `roots`. Its path starts with `label`, and is that of no other package.
    fn extract(&self, label: &str, roots: &[FuncId]) -> ir::Package {
        let (source, mut unit) = (self.package, ir::Package::default());
        let (mut importer, mut symbols) = (Importer::new(source), Symbols::default());
        importer.keeps_variables = true;
        let mut linkages = FxHashMap::default();
        for &id in roots {
            let is_instance = source.function(id).linkage != Linkage::Exported;
            linkages.insert(id, if is_instance { Linkage::SharedExported } else { Linkage::Exported });
            if !is_instance {
                self.callees_to_copy(id).for_each(|id| _ = linkages.entry(id).or_insert(Linkage::Copy));
            }
            importer.to(&mut unit, &mut symbols).function_with_methods(id);
        }
        let mut next = 0;
        while let Some(&id) = importer.needed.get(next) {
            next += 1;
            let function = source.function(id);
            let linkage = linkages.get(&id).copied().or(match function.linkage {
                Linkage::Private => Some(Linkage::Private),
                Linkage::Shared | Linkage::SharedExported if !self.moved.contains(&id) => Some(Linkage::Shared),
                _ => None,
            });
            let (Some(linkage), Some(body)) = (linkage, &function.body) else { continue };
            let mut import = importer.to(&mut unit, &mut symbols);
            let (copy, body) = (import.function(id), import.body(body));
            let copy = &mut unit.functions[copy.index()];
            (copy.symbol, copy.linkage, copy.body) = (function.symbol.clone(), linkage, Some(body));
        }
        forget_origin(&mut unit, source);
        unit.path = format!("{label}#{}", &blake3::hash(&codec::encode(&unit)).to_hex()[..16]).into();
        unit
    }
}

/// Removes what tells which package a unit was cut from, and where in it.
fn forget_origin(unit: &mut ir::Package, source: &ir::Package) {
    let (owner, nobody) = (unit.functions[0].name.clone(), Arc::<str>::default());
    let own_prefix = format!("{}.", source.path);
    for (index, function) in unit.functions.iter_mut().enumerate() {
        function.package = nobody.clone();
        if function.body.is_none() {
            function.pos = ir::Pos { file: ir::FileId(0), line: 0, column: 0, ..function.pos };
        }
        // The passes number what they add.
        let numbered = function.symbol.rsplit_once('·').filter(|(_, number)| number.parse::<u32>().is_ok());
        if let (Linkage::Private, Some((stem, _))) = (function.linkage, numbered) {
            if function.name == function.symbol {
                function.name = format!("{owner}.{}", stem.strip_prefix(&own_prefix).unwrap_or(stem)).into();
            }
            function.symbol = format!("{}·{index}", function.name).into();
        }
    }
}
