//! Packages whose files for cgo are left out.

use super::list::Listed;
use std::fs;

/// Explains why a package fails without them.
pub fn diagnostic(package: &Listed) -> Option<String> {
    let imports_c = |line: &str| line.split_whitespace().filter(|&word| word != "import").eq([r#""C""#]);
    let files = package.ignored_go_files.iter().filter(|_| !package.standard && !package.uses_cgo());
    files.map(|name| package.dir.join(name)).find_map(|file| {
        let line = String::from_utf8_lossy(&fs::read(&file).ok()?).lines().position(imports_c)? + 1;
        Some(format!(
            "{}:{line}:1: this file is left out: cgo needs CGO_ENABLED=1 and a C compiler for the target",
            file.display()
        ))
    })
}
