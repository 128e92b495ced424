//! The `llgo-rs` command.

mod args;
mod build;
mod run;
mod test;

use args::Command;
use llgo_cl::{Bundle, Error, Result, Session};
use std::{path::Path, process::ExitCode};

/// It replaces `malloc` too, in which LLVM otherwise spends a tenth of a build.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static BUNDLE: Bundle = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

fn main() -> ExitCode {
    execute(args::parse().command).unwrap_or_else(|error| {
        eprint!("{}", describe(&error));
        ExitCode::FAILURE
    })
}

fn execute(command: Command) -> Result<ExitCode> {
    match command {
        Command::Build { output, flags, packages } => {
            build::build(&Session::new(flags.into_config()?, &BUNDLE)?, &packages, output.as_deref())?;
            Ok(ExitCode::SUCCESS)
        }
        Command::Run { flags, arguments } => run::run(&Session::new(flags.into_config()?, &BUNDLE)?, &arguments),
        Command::Test { options, flags } => test::test(&Session::new(flags.into_config()?, &BUNDLE)?, &options),
    }
}

/// Whole lines.
fn describe(error: &Error) -> String {
    match (error, std::env::current_dir()) {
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
