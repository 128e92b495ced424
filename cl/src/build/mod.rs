//! Compiles a graph of packages in parallel.
//!
//! A package's front stage starts when those of its imports are done. It leaves units,
//! each with a back stage of its own, for which nothing but the link waits.

mod assemble;
mod cgo;
mod compile;
mod export;
mod progress;
mod queue;
mod strings;
mod trim;

pub(crate) use cgo::LinkInputs;
pub(crate) use compile::{COMPILER_IDENTITY, Objects};
pub use progress::without_progress_bar;

use crate::{
    Graph, PackageId, Session,
    cache::{self, Digest},
    error::{Error, Result},
};
use compile::{Interface, Unit};
use rustc_hash::FxHashSet;
use std::{
    collections::{BTreeMap, BTreeSet},
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    sync::{
        Mutex, MutexGuard, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

/// About how many times longer a package's back stage takes than its front stage.
const BACK_COST: u64 = 8;

/// A graph whose packages are all in the cache, once [`Session::build`] has returned it.
pub struct Build<'a> {
    pub(crate) session: &'a Session,
    pub(crate) graph: &'a Graph,
    helper: PathBuf,
    nodes: Vec<Node>,
    /// The keys of the units that have a task, since several packages may leave the same.
    claimed: Mutex<FxHashSet<Digest>>,
    failures: Mutex<BTreeMap<PackageId, Error>>,
}

#[derive(Default)]
struct Node {
    importers: Vec<PackageId>,
    /// How many imports have not finished their front stage.
    waiting_for: AtomicUsize,
    /// The longest chain of work, in bytes of source, that starts with its front stage.
    front_urgency: u64,
    /// The work of all its back stages.
    back_work: u64,
    interface: OnceLock<Interface>,
    link_inputs: OnceLock<LinkInputs>,
}

struct Task {
    package: PackageId,
    stage: Stage,
}

enum Stage {
    Front,
    Back { unit: Box<Unit>, work: u64 },
    C,
}

impl Session {
    /// Compiles each package of the graph that the cache lacks.
    pub fn build<'a>(&'a self, graph: &'a Graph) -> Result<Build<'a>> {
        let mut damaged = BTreeSet::new();
        loop {
            match self.try_build(graph) {
                // The entry now counts as missing.
                Err(Error::Damaged(entry)) if damaged.insert(entry.clone()) => {}
                result => return result,
            }
        }
    }

    fn try_build<'a>(&'a self, graph: &'a Graph) -> Result<Build<'a>> {
        // A file cannot be run while it is open for writing, as it would be in a child that another thread forks.
        let helper = self.cache.unpack(cache::EXECUTABLE, &self.bundle.helper)?;
        let build = Build {
            session: self,
            graph,
            helper,
            nodes: plan(graph),
            claimed: Mutex::default(),
            failures: Mutex::default(),
        };
        let leaves = graph.ids().filter(|&id| graph[id].imports.is_empty()).map(|id| build.front_task(id));
        let run = || queue::run(self.config.jobs, leaves.collect(), |task| build.attempt(task));
        progress::show_during(self.config.show_progress, build.nodes.iter().map(|node| node.back_work).sum(), run)?;

        let failures = std::mem::take(&mut *locked(&build.failures));
        let merged = failures.into_values().reduce(|first, next| match (first, next) {
            (damaged @ Error::Damaged(_), _) | (_, damaged @ Error::Damaged(_)) => damaged,
            (first, next) => Error::Source(format!("{first}\n{next}")),
        });
        merged.map_or(Ok(()), Err)?;
        if let Some(folder) = &self.config.llvm_folder {
            graph.ids().try_for_each(|id| build.copy_llvm_ir(id, folder))?;
        }
        Ok(build)
    }
}

fn plan(graph: &Graph) -> Vec<Node> {
    let mut nodes: Vec<Node> = graph.ids().map(|_| Node::default()).collect();
    for id in graph.ids().rev() {
        let size: u64 = graph[id].sources.iter().map(|source| source.size()).sum();
        let after_importers = nodes[id.0].importers.iter().map(|importer| nodes[importer.0].front_urgency).max();
        let node = &mut nodes[id.0];
        node.back_work = size * BACK_COST;
        node.front_urgency = size + node.back_work.max(after_importers.unwrap_or(0));
        node.waiting_for = graph[id].imports.len().into();
        for import in &graph[id].imports {
            nodes[import.0].importers.push(id);
        }
    }
    nodes
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no work is done under the lock")
}

impl Build<'_> {
    pub(crate) fn interface(&self, id: PackageId) -> &Interface {
        self.nodes[id.0].interface.get().expect("a package waits for the front stages of its imports")
    }

    /// `None` for a package without C files or libraries.
    pub(crate) fn link_inputs(&self, id: PackageId) -> Option<&LinkInputs> {
        self.nodes[id.0].link_inputs.get()
    }

    fn front_task(&self, package: PackageId) -> (u64, Task) {
        (self.nodes[package.0].front_urgency, Task { package, stage: Stage::Front })
    }

    /// Returns the tasks that have become ready, with their urgencies. The importers of a package that fails never do.
    fn attempt(&self, Task { package, stage }: Task) -> Vec<(u64, Task)> {
        let perform = || match stage {
            Stage::Front => self.perform_front(package),
            Stage::C => {
                _ = self.nodes[package.0]
                    .link_inputs
                    .set(self.build_c(package, &self.interface(package).record.needs)?);
                Ok(Vec::new())
            }
            // After a failure, only the search for more faults in the source is worth waiting for.
            Stage::Back { .. } if !locked(&self.failures).is_empty() => Ok(Vec::new()),
            Stage::Back { unit, work } => {
                progress::announce(self.graph[package].import_path());
                self.back(package, &unit)?;
                progress::advance(work);
                Ok(Vec::new())
            }
        };
        let crashed = |_| Err(Error::internal(self.graph[package].import_path(), "the compiler crashed"));
        panic::catch_unwind(AssertUnwindSafe(perform)).unwrap_or_else(crashed).unwrap_or_else(|error| {
            locked(&self.failures).insert(package, error);
            Vec::new()
        })
    }

    fn perform_front(&self, package: PackageId) -> Result<Vec<(u64, Task)>> {
        let node = &self.nodes[package.0];
        let (interface, mut units) = self.front(package)?;
        let needs = &node.interface.get_or_init(|| interface).record.needs;
        let has_c = self.graph[package].listed.uses_cgo()
            || !needs.files.is_empty()
            || needs.kind.starts_with("link:")
            || needs.uses_python;
        // One C file may take longer than all the Go.
        let c = has_c.then_some((u64::MAX, Task { package, stage: Stage::C }));
        if self.session.config.print_packages && !units.is_empty() {
            eprintln!("{}", self.graph[package].import_path());
        }
        units.retain(|unit| locked(&self.claimed).insert(unit.key));
        if units.is_empty() {
            progress::advance(node.back_work);
        }
        let size = |unit: &Unit| {
            1 + unit.ssa.functions.iter().flat_map(|it| &it.body).map(|it| it.registers.len() as u64).sum::<u64>()
        };
        let total_size: u64 = units.iter().map(size).sum();
        let backs = units.into_iter().map(|unit| {
            let work = node.back_work * size(&unit) / total_size;
            (work, Task { package, stage: Stage::Back { unit: Box::new(unit), work } })
        });
        let is_ready = |importer: &&PackageId| self.nodes[importer.0].waiting_for.fetch_sub(1, Ordering::AcqRel) == 1;
        Ok(backs
            .chain(c)
            .chain(node.importers.iter().filter(is_ready).map(|&importer| self.front_task(importer)))
            .collect())
    }
}
