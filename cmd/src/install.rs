//! `llgo-rs install`, and packages named with `@version`.

use crate::{about, go, scratch_folder};
use llgo_cl::{Error, Graph, Result, Session};
use std::{
    env,
    path::{Path, PathBuf},
};

pub fn install(session: &Session, patterns: &[String]) -> Result<()> {
    let graph = load(session, patterns)?;
    let commands: Vec<_> = graph.roots().iter().filter(|&&root| graph[root].is_command()).collect();
    if commands.is_empty() {
        if patterns.iter().any(|pattern| version_of(pattern).is_some()) {
            return Err(Error::Setup(format!("no main packages in {}", patterns.join(" "))));
        }
        return session.build(&graph).map(drop);
    }
    let folder = destination(session)?;
    let executables: Vec<_> = commands.into_iter().map(|&id| (id, folder.join(graph[id].executable_name()))).collect();
    crate::build::write_executables(session, &graph, &executables)
}

/// Where `go install` puts executables.
fn destination(session: &Session) -> Result<PathBuf> {
    let settings = go::settings(session, &["GOBIN", "GOPATH"])?;
    let setting = |name| settings.get(name).filter(|value| !value.is_empty());
    let refuse = |message: &str| Err(Error::Setup(message.into()));
    let (os, arch) = (session.target().os.name(), session.target().arch.name());
    let is_foreign = (os, arch) != about::host();
    match (setting("GOBIN").map(Path::new), setting("GOPATH").and_then(|list| env::split_paths(list).next())) {
        (Some(_), _) if is_foreign => refuse("cannot install cross-compiled executables when GOBIN is set"),
        (Some(folder), _) if folder.is_relative() => refuse("cannot install: GOBIN must be an absolute path"),
        (Some(folder), _) => Ok(folder.into()),
        (None, Some(root)) if is_foreign => Ok(root.join(format!("bin/{os}_{arch}"))),
        (None, Some(root)) => Ok(root.join("bin")),
        (None, None) => refuse("cannot install: set GOBIN or GOPATH"),
    }
}

fn version_of(pattern: &str) -> Option<(&str, &str)> {
    pattern.split_once('@').filter(|_| !pattern.starts_with(['.', '/']) && !pattern.ends_with(".go"))
}

/// Also takes packages with a version, whatever module the current folder is in.
pub fn load(session: &Session, patterns: &[String]) -> Result<Graph> {
    let Some((_, version)) = patterns.iter().find_map(|pattern| version_of(pattern)) else {
        return session.load(patterns);
    };
    let paths =
        patterns.iter().map(|pattern| version_of(pattern).filter(|it| it.1 == version).map(|it| it.0.to_owned()));
    let paths: Vec<_> = paths
        .collect::<Option<_>>()
        .ok_or_else(|| Error::Setup(format!("all packages must have the same version, @{version}")))?;

    // They become the dependencies of an empty module.
    let module = scratch_folder()?;
    let go = |arguments: &[&str], operands: &[String]| {
        go::output(session.go_in(module.path()).args(arguments).arg("--").args(operands))
    };
    go(&["mod", "init"], &["llgo-rs.invalid/install".into()])?;
    go(&["get"], patterns)?;
    // The GODEBUG defaults must be those of the packages' own module.
    let releases = go(&["list", "-find", "-f={{with .Module}}{{or .GoVersion `1.16`}}{{end}}"], &paths)?;
    if let Some(release) = releases.split_whitespace().next() {
        go(&["mod", "edit", &format!("-godebug=default=go{release}")], &[])?;
    }
    session.load_in(Some(module.path()), &paths)
}
