//! The two stages of compiling a package. The front ends with what importers need; the back runs LLVM.

use super::{Build, assemble::Assembled, cgo::Generated, export::Exported, strings, trim};
use crate::{
    PackageId,
    assembly::Variables,
    c::Needs,
    cache::{Cache, Digest, Entry},
    error::{AtPath, Error, Result},
    lower,
    passes::{self, Summaries, Summary},
};
use llgo_ssa::ir::{self, codec};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::{
    fs,
    path::Path,
    sync::{Arc, OnceLock},
};

/// A hash of the code that turns SSA into objects.
pub const COMPILER_IDENTITY: &str = env!("LLGO_COMPILER_IDENTITY");

const SUMMARY: &str = "summary";
/// The extensions of a package's LLVM IR after LLVM's passes, and before them.
const LLVM_IR_KINDS: [&str; 2] = ["ll", "unoptimized.ll"];

/// What the front stage of a package leaves for its importers and for the link.
pub struct Interface {
    pub generated: Generated,
    pub exported: Exported,
    pub assembled: Option<Assembled>,
    pub record: Record,
    /// Covers the summaries of the package and of all that it imports.
    summaries_digest: Digest,
    summary: OnceLock<Result<Summary>>,
}

/// What the passes made of a package. It counts only if the cache has all that it names.
#[derive(Serialize, Deserialize)]
pub struct Record {
    summary: Digest,
    /// The key of each unit's [`Objects`]. It covers only what the passes left, so most changes to an import do not reach LLVM.
    objects: Vec<Digest>,
    /// The function that initializes the package, if it has anything to do.
    pub init_symbol: Option<Arc<str>>,
    pub needs: Needs,
}

/// A [part](passes::partition) of a package that LLVM has yet to compile.
pub struct Unit {
    pub key: Digest,
    pub ssa: ir::Package,
}

/// The files that LLVM's output is kept in.
pub struct Objects {
    pub code: Entry,
    pub tables: Entry,
    /// One for each of [`LLVM_IR_KINDS`].
    llvm_ir: [Entry; 2],
}

impl Objects {
    pub fn at(cache: &Cache, key: Digest) -> Self {
        Self {
            code: cache.entry(key, "o"),
            tables: cache.entry(key, "tables.o"),
            llvm_ir: LLVM_IR_KINDS.map(|kind| cache.entry(key, kind)),
        }
    }

    pub fn exist(&self) -> bool {
        self.code.exists() && self.tables.exists()
    }

    pub fn write(&self, compiled: &lower::Compiled) -> Result<()> {
        self.code.write(&compiled.code)?;
        self.tables.write(&compiled.tables)?;
        self.llvm_ir
            .iter()
            .zip(compiled.llvm_ir.iter().flatten())
            .try_for_each(|(entry, text)| entry.write(text.as_bytes()))
    }
}

/// The summaries of a package's dependencies, each read when it is first asked for.
struct Dependencies<'a> {
    cache: &'a Cache,
    interfaces: FxHashMap<&'a str, &'a Interface>,
}

impl Summaries for Dependencies<'_> {
    fn get(&self, package_path: &str) -> Option<&Summary> {
        let interface = self.interfaces.get(package_path)?;
        let read = || decode(&self.cache.entry(interface.record.summary, SUMMARY));
        interface.summary.get_or_init(read).as_ref().ok()
    }
}

impl Dependencies<'_> {
    /// Code that was optimised without a summary that it asked for must not be kept.
    fn check_all_were_read(&self) -> Result<()> {
        let failure = self.interfaces.values().find_map(|interface| interface.summary.get()?.as_ref().err());
        failure.map_or(Ok(()), |error| match error {
            Error::Damaged(path) => Err(Error::Damaged(path.clone())),
            _ => Err(Error::Setup(error.to_string())),
        })
    }
}

pub(super) fn decode<T: serde::de::DeserializeOwned>(entry: &Entry) -> Result<T> {
    codec::decode(&entry.read()?)
        .map_err(|error| Error::Setup(format!("{}: {error}; remove the file and build again", entry.path().display())))
}

impl Build<'_> {
    /// Also returns the units whose objects the cache lacks.
    pub(super) fn front(&self, id: PackageId) -> Result<(Interface, Vec<Unit>)> {
        let (package, cache, config) = (&self.graph[id], &self.session.cache, &self.session.config);
        let generated = self.run_cgo(id)?;
        let exported = self.export(id, &generated)?;
        let assembled = self.assemble(id, &exported)?;
        let variables = assembled.as_ref().map(|assembled| &assembled.variables);
        let imported: Vec<_> = package.imports.iter().map(|&id| self.interface(id).summaries_digest).collect();
        let compiler = (COMPILER_IDENTITY, config.level as u8, format!("{:?}", self.session.target()));
        let changes = (variables, self.trimmed_folders(id), strings::given_to(package, config));
        let entry = cache.entry(Digest::of(&(&compiler, exported.ssa_digest, changes, &imported)), "compiled");

        let is_compiled = |&key: &Digest| {
            let objects = Objects::at(cache, key);
            objects.exist() && (config.llvm_folder.is_none() || objects.llvm_ir.iter().all(Entry::exists))
        };
        let is_whole =
            |record: &Record| record.objects.iter().all(is_compiled) && cache.entry(record.summary, SUMMARY).exists();
        let (record, summary, units) = match entry.load().filter(is_whole) {
            Some(record) => (record, OnceLock::new(), Vec::new()),
            None => {
                let (summary, ssa) = self.run_passes(id, &exported, variables)?;
                let needs = Needs::of(&ssa);
                let unit = |ssa| Unit { key: Digest::of(&(&compiler, &ssa)), ssa };
                let mut units: Vec<_> = passes::partition(ssa, config.level).into_iter().map(unit).collect();
                let record = Record {
                    summary: cache.insert(SUMMARY, &codec::encode(&summary))?,
                    objects: units.iter().map(|unit| unit.key).collect(),
                    needs,
                    init_symbol: summary.init_symbol.clone().filter(|_| summary.needs_init),
                };
                entry.store(&record)?;
                units.retain(|unit| !is_compiled(&unit.key));
                (record, OnceLock::from(Ok(summary)), units)
            }
        };
        let summaries_digest = Digest::of(&(record.summary, imported));
        Ok((Interface { generated, exported, assembled, record, summaries_digest, summary }, units))
    }

    /// The keys of the packages' [`Objects`]. Those that several share come once.
    pub(crate) fn object_keys(&self, packages: &[PackageId]) -> Vec<Digest> {
        let mut seen = FxHashSet::default();
        packages
            .iter()
            .flat_map(|&id| &self.interface(id).record.objects)
            .copied()
            .filter(|&key| seen.insert(key))
            .collect()
    }

    fn run_passes(
        &self,
        id: PackageId,
        exported: &Exported,
        variables: Option<&Variables>,
    ) -> Result<(Summary, ir::Package)> {
        let mut ssa = decode(&exported.ssa)?;
        passes::bind_foreign(&mut ssa).map_err(Error::Source)?;
        trim::trim(&mut ssa, &self.trimmed_folders(id));
        if let Some(variables) = variables {
            variables.mark(&mut ssa);
        }
        strings::set(&mut ssa, &strings::given_to(&self.graph[id], &self.session.config))?;
        let closure = self.graph.closure(&self.graph[id].imports).into_iter();
        let interfaces = closure.map(|id| (self.graph[id].symbol_path(), self.interface(id))).collect();
        let dependencies = Dependencies { cache: &self.session.cache, interfaces };
        let summary = passes::run(&mut ssa, &dependencies, self.session.config.level);
        dependencies.check_all_were_read()?;
        Ok((summary, ssa))
    }

    pub(super) fn back(&self, id: PackageId, unit: &Unit) -> Result<()> {
        let config = &self.session.config;
        // It takes several times as long as compiling, which is too much for the whole library.
        let verify = config.verify && !self.graph[id].listed.standard;
        let options = lower::Options {
            level: config.level,
            target: self.session.target(),
            emit_ir: config.llvm_folder.is_some(),
            verify,
        };
        let compiled = lower::compile(&unit.ssa, &options).map_err(|error| Error::Source(error.to_string()))?;
        Objects::at(&self.session.cache, unit.key).write(&compiled)
    }

    pub(super) fn copy_llvm_ir(&self, id: PackageId, folder: &Path) -> Result<()> {
        for (index, &key) in self.interface(id).record.objects.iter().enumerate() {
            let number = if index == 0 { String::new() } else { format!("#{index}") };
            for (entry, kind) in Objects::at(&self.session.cache, key).llvm_ir.iter().zip(LLVM_IR_KINDS) {
                let file = folder.join(format!("{}{number}.{kind}", self.graph[id].import_path()));
                fs::create_dir_all(file.parent().unwrap_or(folder)).at(folder)?;
                fs::copy(entry.path(), &file).at(file)?;
            }
        }
        Ok(())
    }
}
