//! The packages under `llgo/`, which ship with the compiler and are unknown to `go`.

use super::list::Listed;
use crate::Session;
use std::path::Path;

fn paths(session: &Session) -> impl Iterator<Item = &'static str> {
    session.port.overlay.iter().map(|package| package.path).filter(|path| path.starts_with("llgo/"))
}

/// Makes one of them a standard package whose files are all ours, whether `go list` failed to find it
/// or found the copy that a workspace has for its editor. Other packages stay as they are.
pub fn supply(session: &Session, package: Listed) -> Listed {
    let Some(path) = paths(session).find(|&path| path == package.import_path) else { return package };
    Listed {
        import_path: path.into(),
        name: path.rsplit('/').next().unwrap_or_default().into(),
        dir: Path::new(&session.tools.env.goroot).join("src").join(path),
        standard: true,
        dep_only: true,
        ..Listed::default()
    }
}

/// The errors of `go list`, but for those about not finding these packages.
pub fn without_complaints(session: &Session, errors: &str) -> String {
    let is_complaint = |line: &&str| paths(session).any(|path| line.contains(&format!("package {path} is not in std")));
    errors.lines().filter(|line| !is_complaint(line)).collect::<Vec<_>>().join("\n")
}
