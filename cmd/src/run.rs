//! `llgo-rs run`.

use crate::{
    install,
    launch::{ExecFlag, Launcher},
};
use llgo_cl::{Error, Graph, PackageId, Result, Session};
use signal_hook::consts::{SIGINT, SIGQUIT};
use std::{ffi::OsString, process::ExitCode, sync::Arc};

/// A main package, and the arguments to run it with.
pub struct Invocation<'a> {
    pub patterns: Vec<String>,
    pub graph: Graph,
    pub main: PackageId,
    pub arguments: &'a [OsString],
}

impl<'a> Invocation<'a> {
    /// `words` start with a package or with `.go` files.
    pub fn load(session: &Session, words: &'a [OsString]) -> Result<Self> {
        let files = words.iter().take_while(|word| word.as_encoded_bytes().ends_with(b".go")).count();
        let (package, arguments) = words.split_at(files.max(1));
        let patterns: Vec<_> = package.iter().map(|pattern| pattern.to_string_lossy().into_owned()).collect();
        let graph = install::load(session, &patterns)?;
        let main = match *graph.roots() {
            [root] if graph[root].is_command() => root,
            [root] => return Err(Error::Setup(format!("package {} is not a main package", graph[root].import_path()))),
            [] => return Err(Error::Setup(format!("no packages loaded from {}", patterns[0]))),
            _ => return Err(Error::Setup(format!("pattern {} matches multiple packages", patterns[0]))),
        };
        Ok(Self { patterns, graph, main, arguments })
    }
}

/// Like `go run`, reports a failing program's status and then exits with 1.
pub fn run(session: &Session, exec: &ExecFlag, words: &[OsString]) -> Result<ExitCode> {
    let launcher = Launcher::new(session, exec)?;
    let Invocation { graph, main, arguments, .. } = Invocation::load(session, words)?;
    let build = session.build(&graph)?;

    let folder = crate::scratch_folder()?;
    let path = folder.path().join(graph[main].executable_name());
    build.link(main, &path)?;
    // The terminal sends these to the program too, which decides whether to end.
    let outlive_signals = [SIGINT, SIGQUIT]
        .into_iter()
        .try_for_each(|signal| signal_hook::flag::register(signal, Arc::default()).map(drop));
    let mut command = launcher.command(&path);
    let status = outlive_signals.and_then(|()| command.args(arguments).status());
    let status = status.map_err(|source| Error::File { path: command.get_program().into(), source })?;
    match status.code() {
        Some(0) => return Ok(ExitCode::SUCCESS),
        Some(code) => eprintln!("exit status {code}"),
        None => eprintln!("{status}"),
    }
    Ok(ExitCode::FAILURE)
}
