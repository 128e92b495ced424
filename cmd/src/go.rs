//! Asks things of the `go` command.

use llgo_cl::{Error, Result, Session};
use std::{collections::BTreeMap, process::Command};

/// What the command prints. What it says on standard error matters only if it fails.
pub fn output(go: &mut Command) -> Result<String> {
    let output = go.output().map_err(|source| Error::File { path: go.get_program().into(), source })?;
    if !output.status.success() {
        let (name, complaints) = (go.get_args().next().unwrap_or_default(), String::from_utf8_lossy(&output.stderr));
        return Err(Error::Setup(format!("`go {}` failed:\n{}", name.display(), complaints.trim_end())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The named settings, or all.
pub fn settings(session: &Session, names: &[&str]) -> Result<BTreeMap<String, String>> {
    let text = output(session.go().args(["env", "-json", "--"]).args(names))?;
    serde_json::from_str(&text).map_err(|error| Error::Setup(format!("cannot read the output of `go env`: {error}")))
}
