//! Turns patterns into a graph of packages.

mod foreign;
mod library;
mod list;
mod package;
mod rules;

pub(crate) use list::Module;
pub use package::{Package, PackageId};

use crate::{
    Session,
    error::{Error, Result},
};
use library::Library;
use list::{Listed, Query};
use rules::Rules;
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
        let query = Query { with_dependencies: true, ..Query::new(patterns) };
        let listed = query.list(self)?;
        if let Some(broken) = listed.iter().find(|package| package.error.is_some()) {
            return Err(foreign::cgo_diagnostic(broken).map_or_else(|| query.explain_failure(self), Error::Source));
        }
        let roots = root_paths(&listed)?;

        let rules = Rules::parse(self.bundle.package_rules)?;
        let mut unplaced = library::library(self, &rules)?;
        unplaced.extend(library::by_path(listed).filter(|(path, package)| !(package.standard && rules.mention(path))));
        foreign::avoid_assembly(self, &mut unplaced)?;

        let mut loader = Loader { session: self, unplaced, placed: FxHashMap::default(), graph: Graph::default() };
        loader.graph.roots = roots.iter().map(|path| loader.place(path)).collect::<Result<_>>()?;
        if loader.graph.roots.iter().any(|&root| loader.graph[root].is_command()) {
            loader.graph.runtime = Some(loader.place(package::RUNTIME)?);
        }
        Ok(loader.graph)
    }
}

fn root_paths(listed: &[Listed]) -> Result<Vec<String>> {
    let is_wildcard =
        |pattern: &String| pattern.contains("...") || matches!(&**pattern, "all" | "std" | "cmd" | "work");
    let mut paths = Vec::new();
    for root in listed.iter().filter(|package| !package.dep_only && package.import_path != "unsafe") {
        if !root.go_files.is_empty() {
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
    unplaced: Library,
    placed: FxHashMap<String, PackageId>,
    graph: Graph,
}

impl Loader<'_> {
    fn place(&mut self, path: &str) -> Result<PackageId> {
        if let Some(&id) = self.placed.get(path) {
            return Ok(id);
        }
        let listed = self.unplaced.remove(path).ok_or_else(|| {
            Error::internal("runtime/go", format!("package {path} is missing or part of an import cycle"))
        })?;
        if let Some(error) = &listed.error {
            return Err(Error::Source(format!("package {path}: {}", error.err)));
        }
        foreign::reject_assembly(&listed)?;

        let overlay = self.session.bundle.overlay.iter().find(|overlay| listed.standard && overlay.path == path);
        let mut package = Package::new(listed, overlay);
        package.imports = package.import_paths.values().map(|path| self.place(path)).collect::<Result<_>>()?;
        let id = PackageId(self.graph.packages.len());
        self.graph.packages.push(package);
        self.placed.insert(path.to_owned(), id);
        Ok(id)
    }
}
