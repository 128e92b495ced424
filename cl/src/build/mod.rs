//! Compiles a graph of packages in parallel.
//!
//! A package's front stage starts when those of its imports are done. Nothing but the link waits
//! for a back stage.

mod assemble;
mod cgo;
mod compile;
mod export;
mod progress;
mod queue;
mod trim;

pub(crate) use cgo::LinkInputs;
pub(crate) use compile::{COMPILER_IDENTITY, Objects};
pub use progress::without_progress_bar;

use crate::{
    Graph, PackageId, Session, cache,
    error::{Error, Result},
};
use compile::Interface;
use llgo_ssa::ir;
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
    failures: Mutex<BTreeMap<PackageId, Error>>,
}

#[derive(Default)]
struct Node {
    importers: Vec<PackageId>,
    /// How many imports have not finished their front stage.
    waiting_for: AtomicUsize,
    /// The longest chain of work, in bytes of source, that starts with each stage.
    front_urgency: u64,
    back_urgency: u64,
    interface: OnceLock<Interface>,
    link_inputs: OnceLock<LinkInputs>,
    /// Held between the stages.
    ssa: Mutex<Option<ir::Package>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    urgency: u64,
    package: PackageId,
    stage: Stage,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Front,
    Back,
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
        let build = Build { session: self, graph, helper, nodes: plan(graph), failures: Mutex::default() };
        let leaves = graph.ids().filter(|&id| graph[id].imports.is_empty()).map(|id| build.front_task(id));
        let run = || queue::run(self.config.jobs, leaves.collect(), |task| build.attempt(task));
        progress::show_during(self.config.show_progress, build.nodes.iter().map(|node| node.back_urgency).sum(), run)?;

        let failures = std::mem::take(&mut *locked(&build.failures));
        let merged = failures.into_values().reduce(|first, next| match (first, next) {
            (damaged @ Error::Damaged(_), _) | (_, damaged @ Error::Damaged(_)) => damaged,
            (first, next) => Error::Source(format!("{first}\n{next}")),
        });
        merged.map_or(Ok(build), Err)
    }
}

fn plan(graph: &Graph) -> Vec<Node> {
    let mut nodes: Vec<Node> = graph.ids().map(|_| Node::default()).collect();
    for id in graph.ids().rev() {
        let size: u64 = graph[id].sources.iter().map(|source| source.size()).sum();
        let after_importers = nodes[id.0].importers.iter().map(|importer| nodes[importer.0].front_urgency).max();
        let node = &mut nodes[id.0];
        node.back_urgency = size * BACK_COST;
        node.front_urgency = size + node.back_urgency.max(after_importers.unwrap_or(0));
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

    fn front_task(&self, package: PackageId) -> Task {
        Task { urgency: self.nodes[package.0].front_urgency, package, stage: Stage::Front }
    }

    /// Returns the tasks that have become ready. The importers of a package that fails never do.
    fn attempt(&self, task: Task) -> Vec<Task> {
        let crashed = |_| Err(Error::internal(self.graph[task.package].import_path(), "the compiler crashed"));
        panic::catch_unwind(AssertUnwindSafe(|| self.perform(&task))).unwrap_or_else(crashed).unwrap_or_else(|error| {
            locked(&self.failures).insert(task.package, error);
            Vec::new()
        })
    }

    fn perform(&self, task: &Task) -> Result<Vec<Task>> {
        let (package, node) = (task.package, &self.nodes[task.package.0]);
        let mut ready = Vec::new();
        match task.stage {
            Stage::Front => {
                let (interface, ssa) = self.front(package)?;
                let needs = &node.interface.get_or_init(|| interface).record.needs;
                if self.graph[package].listed.uses_cgo()
                    || !needs.files.is_empty()
                    || needs.kind.starts_with("link:")
                    || needs.uses_python
                {
                    // One C file may take longer than all the Go.
                    ready.push(Task { urgency: u64::MAX, package, stage: Stage::C });
                }
                if ssa.is_some() {
                    *locked(&node.ssa) = ssa;
                    ready.push(Task { urgency: node.back_urgency, package, stage: Stage::Back });
                } else {
                    progress::advance(node.back_urgency);
                }
                for &importer in &node.importers {
                    if self.nodes[importer.0].waiting_for.fetch_sub(1, Ordering::AcqRel) == 1 {
                        ready.push(self.front_task(importer));
                    }
                }
            }
            Stage::C => _ = node.link_inputs.set(self.build_c(package, &self.interface(package).record.needs)?),
            Stage::Back => {
                let ssa = locked(&node.ssa).take().expect("the front stage left the SSA");
                // After a failure, only the search for more faults in the source is worth waiting for.
                if locked(&self.failures).is_empty() {
                    progress::announce(self.graph[package].import_path());
                    self.back(package, &ssa)?;
                    progress::advance(node.back_urgency);
                }
            }
        }
        Ok(ready)
    }
}
