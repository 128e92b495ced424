//! Packages with code that is not Go: assembly and C.

use super::{
    library::{Library, by_path},
    list::{Listed, Query},
};
use crate::{
    Session,
    error::{Error, Result},
};
use std::{fs, path::PathBuf};

/// The tags by which modules offer Go in place of their assembly.
const PORTABLE_TAGS: [&str; 2] = ["purego", "noasm"];

/// Switches each package outside the standard library that has assembly to its portable files.
pub fn avoid_assembly(session: &Session, packages: &mut Library) -> Result<()> {
    let paths: Vec<_> =
        packages.values().filter(|p| first_assembly(p).is_some()).map(|p| p.import_path.clone()).collect();
    if paths.is_empty() {
        return Ok(());
    }
    let extra_tags = &PORTABLE_TAGS.map(String::from);
    for (path, portable) in by_path(Query { patterns: &paths, extra_tags, with_dependencies: true }.list(session)?) {
        if paths.contains(&path) || !packages.contains_key(&path) {
            packages.insert(path, portable);
        }
    }
    Ok(())
}

pub fn reject_assembly(package: &Listed) -> Result<()> {
    first_assembly(package).map_or(Ok(()), |(file, line)| {
        Err(Error::Source(format!(
            "{}:{line}:1: llgo-rs does not support Go assembly, and package {} has no purego or noasm fallback",
            file.display(),
            package.import_path
        )))
    })
}

/// An assembly file that defines nothing is there only to allow functions without bodies.
fn first_assembly(package: &Listed) -> Option<(PathBuf, usize)> {
    let defines = |line: &str| matches!(line.split_whitespace().next(), Some("TEXT" | "GLOBL"));
    find_line(package, &package.s_files, defines)
}

/// Files that use cgo are left out, as under `CGO_ENABLED=0`. This explains why a package fails without them.
pub fn cgo_diagnostic(package: &Listed) -> Option<String> {
    let imports_c = |line: &str| line.split_whitespace().filter(|&word| word != "import").eq([r#""C""#]);
    let (file, line) = find_line(package, &package.ignored_go_files, imports_c)?;
    Some(format!("{}:{line}:1: llgo-rs does not support cgo, so this file is left out", file.display()))
}

fn find_line(package: &Listed, files: &[String], wanted: impl Fn(&str) -> bool) -> Option<(PathBuf, usize)> {
    if package.standard {
        return None;
    }
    files.iter().map(|name| package.dir.join(name)).find_map(|file| {
        let index = String::from_utf8_lossy(&fs::read(&file).ok()?).lines().position(&wanted)?;
        Some((file, index + 1))
    })
}
