//! The standard library with our rules applied.
//!
//! That takes several runs of `go list`, so the answer is cached. It also covers the packages that
//! only our own files import.

use super::{
    list::{Listed, Query},
    rules::{Action, Rules},
};
use crate::{Session, cache::Digest, error::Result};
use std::collections::BTreeMap;

pub type Library = BTreeMap<String, Listed>;

/// Changes with the fields of [`Listed`].
const FORMAT: u32 = 1;

pub fn library(session: &Session, rules: &Rules) -> Result<Library> {
    let key = Digest::of(&(FORMAT, &session.tools.env, &session.config.tags, session.bundle.package_rules));
    let entry = session.cache.entry(key, "library");
    if let Some(library) = entry.load() {
        return Ok(library);
    }
    let library = list_library(session, rules)?;
    entry.store(&library)?;
    Ok(library)
}

pub fn by_path(packages: Vec<Listed>) -> impl Iterator<Item = (String, Listed)> {
    packages.into_iter().map(|package| (package.import_path.clone(), package))
}

fn list_library(session: &Session, rules: &Rules) -> Result<Library> {
    let mut library: Library = by_path(Query::new(&["std".into()]).list(session)?).collect();

    let mut paths_by_tags = BTreeMap::<_, Vec<_>>::new();
    for path in library.keys() {
        paths_by_tags.entry(rules.operands(path, Action::Tags)).or_default().push(path.clone());
    }
    for (tags, paths) in paths_by_tags.iter().filter(|(tags, _)| !tags.is_empty()) {
        library.extend(by_path(Query { extra_tags: tags, ..Query::new(paths) }.list(session)?));
    }

    for (path, package) in &mut library {
        let dropped = rules.operands(path, Action::Drop);
        let added = rules.operands(path, Action::Add);
        if dropped.is_empty() && added.is_empty() {
            continue;
        }
        package.go_files.retain(|file| !dropped.contains(file) && !added.contains(file));
        package.go_files.extend(added);
        package.go_files.sort();
        package.imports = imports_of_files(session, package)?;
    }
    Ok(library)
}

/// `go list` ignores the build constraints of files that it is given by name.
fn imports_of_files(session: &Session, package: &Listed) -> Result<Vec<String>> {
    let files: Vec<_> = package.go_files.iter().map(|file| package.dir.join(file).display().to_string()).collect();
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let imports = Query::new(&files).list(session)?.into_iter().flat_map(|listed| listed.imports);
    Ok(imports.map(|path| package.import_map.get(&path).cloned().unwrap_or(path)).collect())
}
