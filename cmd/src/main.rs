//! The `llgo-rs` command.

mod about;
mod args;
mod build;
mod command_line;
mod compare;
mod go;
mod go_style;
mod install;
mod launch;
mod run;
mod test;

use args::{Cli, Command};
use command_line::CommandLine;
use llgo_cl::{Bundle, Error, Result, Session};
use std::{
    env,
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

/// It replaces `malloc` too, in which LLVM otherwise spends a tenth of a build.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static BUNDLE: Bundle = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

fn main() -> ExitCode {
    execute(&CommandLine::read()).unwrap_or_else(|error| {
        eprint!("{}", describe(&error));
        ExitCode::FAILURE
    })
}

fn execute(line: &CommandLine) -> Result<ExitCode> {
    let Cli { folder, mut command } = line.parse(&[]);
    if let Some(path) = folder {
        env::set_current_dir(&path).map_err(|source| Error::File { path, source })?;
    }
    let start =
        |command: &Command| Session::new(command.build_flags().cloned().unwrap_or_default().into_config()?, &BUNDLE);
    let mut session = start(&command);
    // Only go knows the flags that `go env -w` has set.
    if let (Ok(first), Some(_)) = (&session, command.build_flags()) {
        let defaults = line.defaults(first.go_flags())?;
        if !defaults.is_empty() {
            command = line.parse(&defaults).command;
            session = start(&command);
        }
    }
    let is_library = session.as_ref().is_ok_and(|session| session.target().is_library);
    if is_library && !matches!(command, Command::Build { .. }) {
        return Err(Error::Setup("only `llgo-rs build` makes libraries: leave out -buildmode".into()));
    }
    match command {
        Command::Run { exec, program, .. } => return run::run(&session?, &exec, &program),
        Command::Test { options, .. } => return test::test(&session?, &options),
        Command::Compare { options, flags } => return compare::compare(&session?, &options, &flags.for_go()),
        Command::Build { output, packages, .. } => build::build(&session?, &packages, output.as_deref())?,
        Command::Install { packages, .. } => install::install(&session?, &packages)?,
        Command::Clean { .. } => llgo_cl::clean_cache(&args::cache_folder()?)?,
        Command::Env { json, names } => about::env(&session?, json, &names)?,
        Command::Version => about::version(session.ok().as_ref())?,
        Command::Completion { shell } => about::completion(shell)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// A folder that is removed when dropped.
fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|source| Error::File { path: env::temp_dir(), source })
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match io::stdout().write_all(text.as_ref()) {
        Err(source) if source.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::File { path: "standard output".into(), source })
        }
        _ => Ok(()),
    }
}

/// Whole lines.
fn describe(error: &Error) -> String {
    match (error, env::current_dir()) {
        (Error::Source(lines), Ok(here)) => lines.lines().map(|line| shorten(line, &here) + "\n").collect(),
        _ => format!("llgo-rs: {error}\n"),
    }
}

/// Names the file that opens a diagnostic as go does: `./a.go` in the current folder, and `sub/a.go` below it.
fn shorten(line: &str, here: &Path) -> String {
    let (indent, text) = line.split_at(line.len() - line.trim_start().len());
    let Some(relative) = text.strip_prefix(&format!("{}/", here.display())) else { return line.to_owned() };
    let is_below = relative.split(':').next().is_some_and(|file| file.contains('/'));
    format!("{indent}{}{relative}", if is_below { "" } else { "./" })
}
