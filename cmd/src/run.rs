//! `llgo-rs run`.

use llgo_cl::{Error, Result, Session};
use signal_hook::consts::{SIGINT, SIGQUIT};
use std::{
    ffi::OsString,
    process::{Command, ExitCode},
    sync::Arc,
};

/// Like `go run`, reports a failing program's status and then exits with 1.
pub fn run(session: &Session, arguments: &[OsString]) -> Result<ExitCode> {
    let files = arguments.iter().take_while(|argument| argument.as_encoded_bytes().ends_with(b".go")).count();
    let (package, arguments) = arguments.split_at(files.max(1));
    let patterns: Vec<_> = package.iter().map(|pattern| pattern.to_string_lossy().into_owned()).collect();
    let graph = session.load(&patterns)?;
    let main = match *graph.roots() {
        [root] if graph[root].is_command() => root,
        [root] => return Err(Error::Setup(format!("package {} is not a main package", graph[root].import_path()))),
        [] => return Err(Error::Setup(format!("no packages loaded from {}", patterns[0]))),
        _ => return Err(Error::Setup(format!("pattern {} matches multiple packages", patterns[0]))),
    };
    let build = session.build(&graph)?;

    let folder = tempfile::tempdir().map_err(|source| Error::File { path: std::env::temp_dir(), source })?;
    let path = folder.path().join(graph[main].executable_name());
    build.link(main, &path)?;
    // The terminal sends these to the program too, which decides whether to end.
    let outlive_signals = [SIGINT, SIGQUIT]
        .into_iter()
        .try_for_each(|signal| signal_hook::flag::register(signal, Arc::default()).map(drop));
    let status = outlive_signals.and_then(|()| Command::new(&path).args(arguments).status());
    let status = status.map_err(|source| Error::File { path, source })?;
    match status.code() {
        Some(0) => return Ok(ExitCode::SUCCESS),
        Some(code) => eprintln!("exit status {code}"),
        None => eprintln!("{status}"),
    }
    Ok(ExitCode::FAILURE)
}
