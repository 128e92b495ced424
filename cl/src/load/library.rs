//! The standard library with our rules applied.
//!
//! That takes several runs of `go list`, so the answer is cached. It also covers the packages that
//! only our own files import. It is always that of `CGO_ENABLED=0`, so that programs without C of their own stay static.

use super::{
    list::{Listed, Query},
    rules::Rules,
};
use crate::{Session, cache::Digest, error::Result};
use std::collections::BTreeMap;

/// Packages by import path.
pub type Catalog = BTreeMap<String, Listed>;

/// Changes with the fields of [`Listed`].
const FORMAT: u32 = 3;

pub struct Library {
    rules: Rules,
    pub packages: Catalog,
}

impl Library {
    pub fn load(session: &Session) -> Result<Self> {
        let rules = Rules::parse(&session.bundle.package_rules.replace("$GOARCH", &session.tools.env.goarch))?;
        let key = Digest::of(&(FORMAT, &session.tools.env, &session.config.tags, session.bundle.package_rules));
        let entry = session.cache.entry(key, "library");
        if let Some(packages) = entry.load() {
            return Ok(Self { rules, packages });
        }
        let mut packages = Catalog::new();
        let patterns = ["std".into(), super::package::RUNTIME_CGO.into()];
        for mut package in (Query { without_cgo: true, ..Query::new(&patterns) }).list(session)? {
            if rules.apply(&mut package) {
                package.imports = imports_of_files(session, &package)?;
            }
            packages.insert(package.import_path.clone(), package);
        }
        entry.store(&packages)?;
        Ok(Self { rules, packages })
    }

    /// Applies our rules to what `go list` found.
    pub fn adapt(&self, listed: impl IntoIterator<Item = Listed>) -> Catalog {
        let adapt = |mut package: Listed| {
            if let Some(ours) = self
                .packages
                .get(&package.import_path)
                .filter(|_| package.standard && package.uses_cgo() && package.for_test.is_empty())
            {
                package = Listed { dep_only: package.dep_only, r#match: package.r#match, ..ours.clone() };
            } else if self.rules.apply(&mut package)
                && let Some(ours) = self.packages.get(&package.import_path)
            {
                // Test files have imports of their own.
                if !package.is_under_test() {
                    package.imports.clear();
                }
                package.imports.extend(ours.imports.iter().cloned());
            }
            (package.import_path.clone(), package)
        };
        listed.into_iter().map(adapt).collect()
    }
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
