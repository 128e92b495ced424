//! The commands and their flags.

use crate::{compare, launch::ExecFlag, test};
use clap::{Args, Parser, Subcommand};
use llgo_cl::{BuildMode, Config, Error, LinkFlags, OptLevel, Result};
use std::{
    env,
    ffi::OsString,
    io::{self, IsTerminal},
    num::NonZeroUsize,
    path::PathBuf,
};

fn examples(lines: &[(&str, &str)]) -> String {
    let width = lines.iter().map(|(arguments, _)| arguments.len()).max().unwrap_or(0);
    let lines = lines.iter().map(|(arguments, effect)| format!("\n  llgo-rs {arguments:width$}  # {effect}"));
    "Examples:".to_owned() + &lines.collect::<String>()
}

/// A Go compiler on LLVM. As with go, a flag may have one dash or two.
#[derive(Parser)]
#[command(name = "llgo-rs", version, args_override_self = true, after_help = examples(&[
    ("run .", "compile and run the program in this folder"),
    ("compare .", "see how much faster it is than with go build"),
    ("help build", "list a command's flags"),
]))]
pub struct Cli {
    /// Change to this folder first
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub folder: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile packages, and write the executable of a main package
    #[command(after_help = examples(&[
        ("build -o server ./cmd/server", "one executable"),
        ("build -o bin/ ./...", "all of a module's executables"),
        ("build -ldflags '-s -X main.version=1.2'", "a release"),
        ("build -O0", "a quick build of slow code"),
    ]))]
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
    #[command(after_help = examples(&[
        ("run main.go input.txt", "the program gets input.txt"),
        ("run -exec 'perf record' .", "run it under another program"),
    ]))]
    Run {
        #[command(flatten)]
        exec: ExecFlag,
        #[command(flatten)]
        flags: BuildFlags,
        /// A package, package@version or .go files, and then the program's arguments
        #[arg(required = true, value_name = "PACKAGE")]
        program: Vec<OsString>,
    },
    /// Compile and run the tests of packages
    #[command(after_help = test::flags::help() + "\n\n" + &examples(&[
        ("test ./...", "all of a module's tests"),
        ("test -run Parse -v ./config", "some tests of one package"),
        ("test -run '^$' -bench .", "only the benchmarks"),
    ]))]
    #[command(mut_arg("print_packages", |flag| flag.hide(true)))]
    Test {
        #[command(flatten)]
        options: test::Options,
        #[command(flatten)]
        flags: BuildFlags,
    },
    /// Compile main packages, and put their executables in GOBIN
    #[command(after_help = examples(&[
        ("install ./cmd/...", "this module's commands"),
        ("install golang.org/x/tools/cmd/stringer@latest", "a command of another module"),
    ]))]
    Install {
        #[command(flatten)]
        flags: BuildFlags,
        /// Import paths, patterns, folders or .go files, or packages with one @version [default: .]
        packages: Vec<String>,
    },
    /// Build a program with go and with llgo-rs, check that they agree, and time them
    #[command(after_help = examples(&[
        ("compare .", "the program in this folder"),
        ("compare -runs 9 -stdin big.json ./cmd/tool -pretty", "with input and an argument"),
    ]))]
    Compare {
        #[command(flatten)]
        options: compare::Options,
        #[command(flatten)]
        flags: BuildFlags,
    },
    /// Empty the build cache
    #[command(after_help = examples(&[("clean -cache", "the next build compiles everything")]))]
    Clean {
        /// Remove all that llgo-rs has cached
        #[arg(long, required = true)]
        cache: bool,
    },
    /// Print the settings of llgo-rs, and those of go as a build sees them
    #[command(after_help = examples(&[("env", "all settings"), ("env LLGO_CACHE", "where the cache is")]))]
    Env {
        /// Print a JSON object
        #[arg(long)]
        json: bool,
        /// Print only the values of these settings
        names: Vec<String>,
    },
    /// Print the versions of llgo-rs, Go and LLVM
    Version,
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = examples(&[
        ("completion bash > ~/.local/share/bash-completion/completions/llgo-rs", "bash"),
        ("completion fish > ~/.config/fish/completions/llgo-rs.fish", "fish"),
    ]))]
    Completion { shell: clap_complete::Shell },
}

impl Command {
    pub fn build_flags(&self) -> Option<&BuildFlags> {
        match self {
            Self::Build { flags, .. }
            | Self::Run { flags, .. }
            | Self::Test { flags, .. }
            | Self::Install { flags, .. }
            | Self::Compare { flags, .. } => Some(flags),
            Self::Clean { .. } | Self::Env { .. } | Self::Version | Self::Completion { .. } => None,
        }
    }
}

#[derive(Args, Clone, Default)]
pub struct BuildFlags {
    /// Optimisation level, from 0 to 3
    #[arg(short = 'O', default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,
    /// Build tags, separated by commas
    #[arg(long, value_name = "LIST")]
    tags: Option<String>,
    /// Whether go.mod may be updated, or the vendor folder is used
    #[arg(long = "mod", value_name = "MODE", value_parser = ["readonly", "vendor", "mod"])]
    module_mode: Option<String>,
    /// Read this file in place of go.mod
    #[arg(long, value_name = "FILE")]
    modfile: Option<String>,
    /// Name source files by their packages, so that the output does not depend on where it was built
    #[arg(long)]
    trimpath: bool,
    /// Link an executable, or a library for C programs with its header
    #[arg(long, value_name = "MODE", value_parser = ["default", "exe", "c-archive", "c-shared"])]
    buildmode: Option<String>,
    /// -X importpath.name=value sets a string, -w leaves out DWARF, and -s the symbols too
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    ldflags: Option<LinkFlags>,
    /// Compile on this many threads [default: the number of CPUs]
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
    fn module_flags(&self) -> impl Iterator<Item = String> {
        let given = [("mod", &self.module_mode), ("modfile", &self.modfile)];
        given.into_iter().filter_map(|(name, value)| Some(format!("-{name}={}", value.as_ref()?)))
    }

    /// The flags that make `go build` build the same program.
    pub fn for_go(&self) -> Vec<String> {
        let tags = self.tags.iter().map(|tags| format!("-tags={tags}"));
        self.module_flags()
            .chain(tags)
            .chain(self.trimpath.then(|| "-trimpath".into()))
            .chain(self.ldflags.iter().map(|flags| format!("-ldflags={}", flags.text)))
            .collect()
    }

    pub fn into_config(self) -> Result<Config> {
        let is_set = |name| env::var_os(name).is_some_and(|value| value == "1");
        let tags = self.tags.iter().flat_map(|list| list.split([',', ' '])).filter(|tag| !tag.is_empty());
        let link_flags = self.ldflags.clone().unwrap_or_default();
        Ok(Config {
            level: [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][usize::from(self.level)],
            mode: [BuildMode::CArchive, BuildMode::CShared]
                .into_iter()
                .find(|mode| self.buildmode.as_deref() == Some(mode.name()))
                .unwrap_or_default(),
            trim_paths: self.trimpath,
            tags: tags.map(String::from).collect(),
            module_flags: self.module_flags().collect(),
            jobs: self.jobs.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN),
            cache: cache_folder()?,
            llvm_folder: self.emit_llvm,
            print_packages: self.print_packages,
            print_commands: self.print_commands,
            show_progress: !self.print_packages && !self.print_commands && io::stderr().is_terminal(),
            verify: is_set("LLGO_VERIFY"),
            debug_info: !link_flags.omits_dwarf,
            link_flags,
        })
    }
}

pub fn cache_folder() -> Result<PathBuf> {
    let chosen = env::var_os("LLGO_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("llgo-rs")));
    let folder = folder.ok_or_else(|| Error::Setup("cannot find a folder for the cache: set LLGO_CACHE".into()))?;
    std::path::absolute(&folder).map_err(|source| Error::File { path: folder, source })
}
