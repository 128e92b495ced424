//! Packages that use C.

use super::list::Listed;
use std::fs;

/// Files that use cgo are left out, as under `CGO_ENABLED=0`. This explains why a package fails without them.
pub fn diagnostic(package: &Listed) -> Option<String> {
    let imports_c = |line: &str| line.split_whitespace().filter(|&word| word != "import").eq([r#""C""#]);
    let files = package.ignored_go_files.iter().filter(|_| !package.standard);
    files.map(|name| package.dir.join(name)).find_map(|file| {
        let line = String::from_utf8_lossy(&fs::read(&file).ok()?).lines().position(imports_c)? + 1;
        Some(format!("{}:{line}:1: llgo-rs does not support cgo, so this file is left out", file.display()))
    })
}
