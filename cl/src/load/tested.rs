//! The programs that test packages.
//!
//! `go list -test` describes each as three more packages: the package with its own test files, its external
//! tests, and a generated main package. Each program gets a graph of its own, in which the first takes the
//! place of the plain package. The cache then decides which of its importers must be compiled again.

use super::{
    Graph, Loader,
    library::Library,
    list::{Listed, Query},
    package::{self, Source},
};
use crate::{
    Session,
    error::{Error, Result},
};
use std::{collections::BTreeMap, path::PathBuf};

/// What makes `testing.Testing` true. With gc, the linker sets the variable.
const TESTING_MARK: (&str, &[u8]) = ("llgo_marker.go", b"package testing\n\nfunc init() { testBinary = \"1\" }\n");

/// A package that a pattern matched.
pub struct TestedPackage {
    pub import_path: String,
    /// Where its tests run.
    pub folder: PathBuf,
    /// The name that `go test -c` gives its program. `None` if it has no test files.
    pub executable_name: Option<String>,
    /// Its one root is the program, or without test files the package.
    pub graph: Result<Graph>,
}

impl Session {
    /// Finds the packages that patterns or `.go` files name, with their tests, in the order of `go test`.
    pub fn load_tests(&self, patterns: &[String]) -> Result<Vec<TestedPackage>> {
        let query = Query { with_dependencies: true, with_tests: true, ..Query::new(patterns) };
        let library = Library::load(self)?;
        let mut by_test = BTreeMap::<String, Vec<Listed>>::new();
        let mut listed = query.list(self)?;
        // The library is tested as programs get it.
        let is_library_with_cgo =
            |package: &Listed| package.uses_cgo() && library.packages.contains_key(&package.for_test);
        if listed.iter().any(is_library_with_cgo) {
            listed = Query { without_cgo: true, ..query }.list(self)?;
        }
        for package in listed {
            by_test.entry(package.for_test.clone()).or_default().push(without_variant_names(package));
        }
        let plain = library.adapt(by_test.remove("").unwrap_or_default());

        let is_root = |package: &&Listed| !package.dep_only && !package.r#match.is_empty();
        let mut roots: Vec<_> = plain.values().filter(is_root).collect();
        roots.sort_by_key(|root| {
            (patterns.iter().position(|pattern| root.r#match.contains(pattern)), PathBuf::from(&root.import_path))
        });
        let tested = roots.into_iter().map(|root| {
            let main = plain.get(&format!("{}.test", root.import_path)).filter(|main| main.r#match.is_empty());
            let variants = library.adapt(by_test.remove(&root.import_path).unwrap_or_default());
            let loader = Loader::new(self, vec![&variants, &plain, &library.packages]);
            let graph = match main {
                Some(_) if root.import_path == package::RUNTIME => {
                    Err(Error::Source("llgo-rs cannot run the tests of gc's runtime, which it replaces".into()))
                }
                Some(main) => loader.graph_of(&[&main.import_path]).map(mark_as_test),
                None => loader.graph_of(&[&root.import_path]),
            };
            let stem = if root.import_path == package::FILE_ARGUMENTS {
                &root.name
            } else {
                package::short_name(&root.import_path)
            };
            let executable_name = main.map(|_| format!("{stem}.test"));
            TestedPackage { import_path: root.import_path.clone(), folder: root.dir.clone(), executable_name, graph }
        });
        Ok(tested.collect())
    }
}

/// Turns each `path [other.test]` into `path`.
fn without_variant_names(mut package: Listed) -> Listed {
    let imports = package.imports.iter_mut().chain(package.import_map.values_mut());
    for path in imports.chain([&mut package.import_path]) {
        if let Some(end) = path.rfind(" [").filter(|_| path.ends_with(".test]")) {
            path.truncate(end);
        }
    }
    package
}

fn mark_as_test(mut graph: Graph) -> Graph {
    if let Some(testing) = graph.packages.iter_mut().find(|package| package.import_path() == "testing") {
        testing.sources.push(Source { path: testing.listed.dir.join(TESTING_MARK.0), bundled: Some(TESTING_MARK.1) });
    }
    graph
}
