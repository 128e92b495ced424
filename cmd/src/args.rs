//! The command line.

use crate::test;
use clap::{Args, CommandFactory, Parser, Subcommand, error::ErrorKind};
use llgo_cl::{Config, Error, OptLevel, Result};
use std::{env, ffi::OsString, num::NonZeroUsize, path::PathBuf};

/// A Go compiler on LLVM. As with go, a flag may have one dash or two.
#[derive(Parser)]
#[command(name = "llgo-rs", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile packages, and write the executable of a main package
    #[command(args_override_self = true)]
    Build {
        /// Write the executable to this file, or executables into this folder
        #[arg(short, value_name = "PATH")]
        output: Option<PathBuf>,
        #[command(flatten)]
        flags: BuildFlags,
        /// Import paths, patterns, folders or .go files [default: .]
        packages: Vec<String>,
    },
    /// Compile and run a main package
    #[command(args_override_self = true)]
    Run {
        #[command(flatten)]
        flags: BuildFlags,
        /// A package or .go files, and then the program's arguments
        #[arg(required = true, value_name = "PACKAGE")]
        arguments: Vec<OsString>,
    },
    /// Compile and run the tests of packages
    #[command(args_override_self = true, after_help = test::flags::help())]
    #[command(mut_arg("print_packages", |flag| flag.hide(true)))]
    Test {
        #[command(flatten)]
        options: test::Options,
        #[command(flatten)]
        flags: BuildFlags,
    },
}

#[derive(Args)]
pub struct BuildFlags {
    /// Optimisation level, from 0 to 3
    #[arg(short = 'O', default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,
    /// Build tags, separated by commas
    #[arg(long, value_name = "LIST")]
    tags: Option<String>,
    /// Compile this many packages at once [default: the number of CPUs]
    #[arg(short = 'p', value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the names of packages as they are compiled
    #[arg(short = 'v')]
    print_packages: bool,
    /// Print the commands that are run
    #[arg(short = 'x')]
    print_commands: bool,
    /// Write each package's LLVM IR to DIR/<import path>.ll
    #[arg(long, value_name = "DIR")]
    emit_llvm: Option<PathBuf>,
}

impl BuildFlags {
    pub fn into_config(self) -> Result<Config> {
        let is_set = |name| env::var_os(name).is_some_and(|value| value == "1");
        let chosen_cache = env::var_os("LLGO_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let cache = chosen_cache.or_else(|| Some(dirs::cache_dir()?.join("llgo-rs")));
        let tags = self.tags.iter().flat_map(|list| list.split([',', ' '])).filter(|tag| !tag.is_empty());
        Ok(Config {
            level: [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][usize::from(self.level)],
            tags: tags.map(String::from).collect(),
            jobs: self.jobs.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN),
            cache: cache.ok_or_else(|| Error::Setup("cannot find a folder for the cache: set LLGO_CACHE".into()))?,
            llvm_folder: self.emit_llvm,
            print_packages: self.print_packages,
            print_commands: self.print_commands,
            verify: is_set("LLGO_VERIFY"),
            keep_dwarf: is_set("LLGO_KEEP_DWARF"),
        })
    }
}

/// Exits with a message if the command line is wrong.
pub fn parse() -> Cli {
    if env::args_os().nth(1).is_none_or(|command| command != "test") {
        return Cli::parse_from(in_clap_style(env::args_os()));
    }
    let mut cli = Cli::command();
    let command = cli.find_subcommand("test").expect("it is declared above");
    let own_flag = |name: &str| match name.as_bytes() {
        b"h" | b"help" | [b'O', b'0'..=b'9'] => Some(false),
        _ => find_flag(command, name).map(|flag| flag.get_action().takes_values()),
    };
    match test::flags::sort(env::args_os().skip(2), own_flag) {
        Ok(sorted) => {
            let ours = in_clap_style(env::args_os().take(2).chain(sorted.ours));
            Cli::parse_from([ours, vec!["--".into()], sorted.for_program].concat())
        }
        Err(message) => cli.error(ErrorKind::UnknownArgument, message).exit(),
    }
}

/// Gives `-tags` its second dash, and ends the flags of `run` at the package, as go does.
fn in_clap_style(mut arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut result: Vec<_> = arguments.by_ref().take(2).collect();
    let cli = Cli::command();
    if let Some(command) = result.get(1).and_then(|name| cli.find_subcommand(name)) {
        while let Some(argument) = arguments.next() {
            let flag = argument.to_str().and_then(|text| text.strip_prefix("--").or(text.strip_prefix('-')));
            match flag {
                Some("") => {
                    result.push(argument);
                    break;
                }
                Some(flag) => {
                    let is_short = flag.split('=').next().is_some_and(|name| name.len() == 1 || name.starts_with('O'));
                    result.push(format!("{}{flag}", if is_short { "-" } else { "--" }).into());
                    if find_flag(command, flag).is_some_and(|flag| flag.get_action().takes_values()) {
                        result.extend(arguments.next());
                    }
                }
                None if command.get_name() == "run" => {
                    result.extend(["--".into(), argument]);
                    break;
                }
                None => result.push(argument),
            }
        }
    }
    result.extend(arguments);
    result
}

fn find_flag<'a>(command: &'a clap::Command, name: &str) -> Option<&'a clap::Arg> {
    let mut flags = command.get_arguments();
    flags.find(|flag| flag.get_long() == Some(name) || flag.get_short().is_some_and(|c| name.chars().eq([c])))
}

#[test]
fn go_style_flags_are_translated() {
    let translate = |line: &str| in_clap_style(line.split(' ').map(OsString::from)).join(" ".as_ref());
    assert_eq!(translate("llgo-rs build -tags a -O0 --o x . -v"), "llgo-rs build --tags a -O0 -o x . -v");
    assert_eq!(translate("llgo-rs run -tags=a -p 2 . -tags -- x"), "llgo-rs run --tags=a -p 2 -- . -tags -- x");
}
