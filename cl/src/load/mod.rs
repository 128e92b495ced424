//! Turns patterns into a graph of packages.

mod cgo;
mod library;
mod list;
mod own;
mod package;
mod rules;
mod tested;

pub(crate) use list::Module;
pub use package::{Package, PackageId};
pub use tested::TestedPackage;

use crate::{
    Session,
    error::{Error, Result},
};
use library::{Catalog, Library};
use list::{Listed, Query};
use rustc_hash::FxHashMap;

/// Packages, each after its imports.
#[derive(Default)]
pub struct Graph {
    packages: Vec<Package>,
    roots: Vec<PackageId>,
    /// Present if a root is a command.
    pub(crate) runtime: Option<PackageId>,
}

impl std::ops::Index<PackageId> for Graph {
    type Output = Package;

    fn index(&self, id: PackageId) -> &Package {
        &self.packages[id.0]
    }
}

impl Graph {
    /// The packages that the patterns matched.
    pub fn roots(&self) -> &[PackageId] {
        &self.roots
    }

    pub(crate) fn ids(&self) -> impl DoubleEndedIterator<Item = PackageId> + ExactSizeIterator + use<> {
        (0..self.packages.len()).map(PackageId)
    }

    /// The given packages and all that they import, each after its imports.
    pub(crate) fn closure(&self, start: &[PackageId]) -> Vec<PackageId> {
        let mut reached = vec![false; self.packages.len()];
        let mut pending = start.to_vec();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id.0], true) {
                pending.extend(&self[id].imports);
            }
        }
        self.ids().filter(|id| reached[id.0]).collect()
    }
}

impl Session {
    /// Finds the packages that patterns or `.go` files name, as `go build` does.
    pub fn load(&self, patterns: &[String]) -> Result<Graph> {
        self.load_in(None, patterns)
    }

    /// The same, for the module in a folder of its own: see [`Session::go_in`].
    pub fn load_in(&self, module: Option<&std::path::Path>, patterns: &[String]) -> Result<Graph> {
        let query = Query { with_dependencies: true, module, ..Query::new(patterns) };
        let listed = query.list(self)?;
        if let Some(broken) = listed.iter().find(|package| package.error.is_some()) {
            return Err(cgo::diagnostic(broken).map_or_else(|| query.explain_failure(self), Error::Source));
        }
        let roots = root_paths(&listed)?;
        let library = Library::load(self)?;
        Loader::new(self, vec![&library.adapt(listed), &library.packages]).graph_of(&roots)
    }
}

fn root_paths(listed: &[Listed]) -> Result<Vec<String>> {
    let is_wildcard =
        |pattern: &String| pattern.contains("...") || matches!(&**pattern, "all" | "std" | "cmd" | "work");
    let mut paths = Vec::new();
    for root in listed.iter().filter(|package| !package.dep_only && package.import_path != "unsafe") {
        if !root.go_files.is_empty() || root.uses_cgo() {
            paths.push(root.import_path.clone());
        } else if !root.r#match.iter().all(is_wildcard) {
            return Err(Error::Setup(format!("no non-test Go files in {}", root.dir.display())));
        }
    }
    Ok(paths)
}

/// Follows imports from the roots, which leaves out the packages that only gc's runtime needs.
struct Loader<'a> {
    session: &'a Session,
    /// The first that has a package decides what it is.
    catalogs: Vec<&'a Catalog>,
    /// `None` while a package waits for its imports.
    placed: FxHashMap<String, Option<PackageId>>,
    graph: Graph,
}

impl<'a> Loader<'a> {
    fn new(session: &'a Session, catalogs: Vec<&'a Catalog>) -> Self {
        Self { session, catalogs, placed: FxHashMap::default(), graph: Graph::default() }
    }

    fn graph_of(mut self, roots: &[impl AsRef<str>]) -> Result<Graph> {
        self.graph.roots = roots.iter().map(|path| self.place(path.as_ref())).collect::<Result<_>>()?;
        if self.graph.roots.iter().any(|&root| self.graph[root].is_command()) {
            self.graph.runtime = Some(self.place(package::RUNTIME)?);
        }
        Ok(self.graph)
    }

    fn place(&mut self, path: &str) -> Result<PackageId> {
        if let Some(&placed) = self.placed.get(path) {
            return placed.ok_or_else(|| Error::Source(format!("package {path}: import cycle not allowed")));
        }
        self.placed.insert(path.to_owned(), None);
        let listed = self.catalogs.iter().find_map(|catalog| catalog.get(path));
        let listed = listed.ok_or_else(|| Error::internal("go list", format!("package {path} is missing")))?;
        if let Some(error) = &listed.error {
            let place = if error.pos.is_empty() { &format!("package {path}") } else { &error.pos };
            return Err(Error::Source(cgo::diagnostic(listed).unwrap_or_else(|| format!("{place}: {}", error.err))));
        }

        let overlay = self.session.port.overlay.iter().find(|overlay| listed.standard && overlay.path == path);
        let mut package = Package::new(listed.clone(), overlay);
        package.imports = package.import_paths.values().map(|path| self.place(path)).collect::<Result<_>>()?;
        let id = PackageId(self.graph.packages.len());
        self.graph.packages.push(package);
        self.placed.insert(path.to_owned(), Some(id));
        Ok(id)
    }
}
