//! `-trimpath`: names source files by their packages, so that an executable does not depend on where it was built.

use super::Build;
use crate::PackageId;
use llgo_ssa::ir;
use std::path::Path;

impl Build<'_> {
    /// The folders whose files the package's code may come from, the longest first, and what to call each.
    pub(super) fn trimmed_folders(&self, id: PackageId) -> Vec<(&Path, String)> {
        let packages = if self.session.config.trim_paths { self.graph.closure(&[id]) } else { Vec::new() };
        let mut folders: Vec<_> =
            packages.into_iter().map(|id| (&*self.graph[id].listed.dir, self.graph[id].trimmed_folder())).collect();
        folders.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.as_os_str().len()));
        folders
    }
}

pub fn trim(package: &mut ir::Package, folders: &[(&Path, String)]) {
    for file in &mut package.files {
        let trimmed = |(folder, name): &(&Path, String)| {
            Some(format!("{name}/{}", Path::new(&**file).strip_prefix(folder).ok()?.display()))
        };
        if let Some(name) = folders.iter().find_map(trimmed) {
            *file = name.into();
        }
    }
}
