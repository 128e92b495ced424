//! What one run of the compiler is told, and what it finds on the machine.

use crate::{Bundle, Error, OptLevel, Port, Result, Target, cache::Cache, tools::Tools};
use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::Command,
};

/// What a main package is linked into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub enum BuildMode {
    #[default]
    Executable,
    CArchive,
    CShared,
}

impl BuildMode {
    /// As in `-buildmode`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Executable => "exe",
            Self::CArchive => "c-archive",
            Self::CShared => "c-shared",
        }
    }
}

pub struct Config {
    pub level: OptLevel,
    pub mode: BuildMode,
    /// Name source files by their packages, and not by their folders.
    pub trim_paths: bool,
    /// Build tags.
    pub tags: Vec<String>,
    /// `-mod` and `-modfile`, as `go` takes them.
    pub module_flags: Vec<String>,
    pub link_flags: crate::LinkFlags,
    /// How many packages may be compiled at once.
    pub jobs: NonZeroUsize,
    pub cache: PathBuf,
    /// Where to write each package's LLVM IR.
    pub llvm_folder: Option<PathBuf>,
    /// Print the import path of each package that is compiled.
    pub print_packages: bool,
    /// Print each command that is run.
    pub print_commands: bool,
    /// Draw a bar on standard error during a long build.
    pub show_progress: bool,
    /// Run LLVM's verifier on each package that is compiled.
    pub verify: bool,
    /// Put DWARF in executables.
    pub debug_info: bool,
}

pub struct Session {
    pub(crate) config: Config,
    pub(crate) bundle: &'static Bundle,
    pub(crate) port: &'static Port,
    pub(crate) tools: Tools,
    pub(crate) cache: Cache,
}

impl Session {
    /// Fails, with the remedy, if a tool is missing or unfit.
    pub fn new(config: Config, bundle: &'static Bundle) -> Result<Self> {
        let tools = Tools::find(config.print_commands)?;
        let cache = Cache::open(&config.cache, &tools.env.gocacheprog)?;
        let target = tools.target;
        let port = bundle.ports.iter().find(|port| port.name == target.to_string()).ok_or_else(|| {
            let remedy =
                format!("run `rustup target add {}` or scripts/setup, and install it again", target.rust_triple());
            Error::Setup(format!("this llgo-rs was built without the runtime for {target}: {remedy}"))
        })?;
        Ok(Self { config, bundle, port, tools, cache })
    }

    pub fn target(&self) -> Target {
        Target { is_library: self.config.mode != BuildMode::Executable, ..self.tools.target }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn go_root(&self) -> &Path {
        self.tools.env.goroot.as_ref()
    }

    /// The user's `GOFLAGS`.
    pub fn go_flags(&self) -> &str {
        &self.tools.env.goflags
    }

    /// The `go` command whose library we compile.
    pub fn go(&self) -> Command {
        self.tools.go()
    }

    /// The same, in a module of its own that no workspace or vendor folder applies to.
    pub fn go_in(&self, module: &Path) -> Command {
        let mut command = self.go();
        command.current_dir(module).env("GOWORK", "off").env("GOFLAGS", format!("{} -mod=mod", self.go_flags()));
        command
    }
}
