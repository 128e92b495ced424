//! The C side of a package: its flags, its files, and the programs that compile them.

mod allowed;
mod expand;

pub use allowed::Role;

use crate::{
    Os, Session,
    cache::Stamp,
    error::{Error, Result},
    split_fields,
    tools::error_text,
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::PathBuf, process::Command};

/// What go calls each setting. Asking for them makes it run the C compiler, so only builds with C do.
const SETTINGS: [&str; 8] =
    ["CC", "CXX", "AR", "PKG_CONFIG", "CGO_CPPFLAGS", "CGO_CFLAGS", "CGO_CXXFLAGS", "CGO_LDFLAGS"];

/// Starts the symbol of each Go function that C code passes to `crosscall2`.
pub const CGO_CALLBACK: &str = "_cgo";

pub struct Toolchain {
    settings: BTreeMap<String, Vec<String>>,
    allowed: allowed::Lists,
}

/// A program that a setting names, with its own arguments. The stamp tells its releases apart.
#[derive(Serialize)]
pub struct Program {
    path: PathBuf,
    arguments: Vec<String>,
    stamp: Option<Stamp>,
}

impl Program {
    /// As go's tools read one from the environment.
    pub fn command_line(&self) -> String {
        let quote = |word: &str| if word.contains('\'') { format!("\"{word}\"") } else { format!("'{word}'") };
        let words = self.arguments.iter().map(|word| quote(word));
        [quote(&self.path.to_string_lossy())].into_iter().chain(words).collect::<Vec<_>>().join(" ")
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.arguments);
        command
    }
}

/// What a package adds to the link, besides its Go code.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Needs {
    /// Each C symbol that it uses by llgo's directives, and the Go declaration that is bound to it.
    pub symbols: Vec<(String, String)>,
    pub uses_python: bool,
    pub exports: Vec<String>,
    /// Each symbol of a `go:cgo_import_dynamic`, and its library.
    pub imports: Vec<(String, String)>,
    /// The constants `LLGoPackage` and `LLGoFiles`.
    pub kind: String,
    pub files: String,
}

impl Needs {
    pub fn of(package: &llgo_ssa::ir::Package) -> Self {
        use llgo_ssa::ir::{ForeignOp::*, Linkage};
        let foreign = &package.foreign;
        let mut needs = Self {
            exports: foreign.exports.iter().map(|export| export.0.to_string()).collect(),
            imports: foreign
                .imports
                .iter()
                .map(|import| (import.symbol.to_string(), import.library.to_string()))
                .collect(),
            kind: foreign.kind.to_string(),
            files: foreign.files.to_string(),
            ..Self::default()
        };
        for function in &package.functions {
            needs.exports.extend(function.symbol.starts_with(CGO_CALLBACK).then(|| function.symbol.to_string()));
            match llgo_ssa::ir::ForeignOp::of(&function.symbol) {
                Some(CallC { symbol, .. }) => {
                    needs.symbols.push((symbol.as_deref().unwrap_or_default().into(), function.name.to_string()))
                }
                Some(AddressOf(symbol)) => needs.symbols.push((symbol.to_string(), function.name.to_string())),
                Some(StartPython(_)) => needs.uses_python = true,
                _ => {}
            }
        }
        let variables = package
            .globals
            .iter()
            .filter(|global| global.linkage == Linkage::Imported && llgo_abi::is_c_symbol(&global.symbol));
        needs
            .symbols
            .extend(variables.map(|global| (global.symbol.to_string(), format!("a variable of {}", package.path))));
        needs
    }
}

impl Toolchain {
    fn find(session: &Session) -> Result<Self> {
        let output = session.tools.run(session.go().args(["env", "-json"]).args(SETTINGS))?;
        let failed = |_| Error::Setup(format!("`go env` failed: {}", error_text(&output)));
        let settings: BTreeMap<String, String> = serde_json::from_slice(&output.stdout).map_err(failed)?;
        let split = |(name, value): (String, String)| {
            let fields = split_fields(&value).map_err(|fault| Error::Setup(format!("{name}: {fault}")))?;
            Ok((name, fields))
        };
        let settings = settings.into_iter().map(split).collect::<Result<_>>()?;
        Ok(Self { settings, allowed: allowed::Lists::read(session.go_root())? })
    }

    /// The user's own, which need no check.
    pub fn flags(&self, setting: &str) -> &[String] {
        self.settings.get(setting).map_or(&[], Vec::as_slice)
    }

    /// `package` is the one that needs it.
    pub fn program(&self, setting: &str, package: &str) -> Result<Program> {
        let (name, arguments) = self.flags(setting).split_first().map_or(("", &[][..]), |(name, rest)| (name, rest));
        let path = which::which(name).map_err(|_| {
            Error::Setup(format!(
                "package {package} needs the program {name:?}, which is not on PATH: install it, or set {setting}"
            ))
        })?;
        Ok(Program { stamp: Stamp::of(&path), path, arguments: arguments.into() })
    }

    /// Refuses flags from a package's source that could make a tool run or write something else.
    pub fn check(&self, role: Role, package: &str, flags: &[String]) -> Result<()> {
        self.allowed.check(role, flags).map_err(|fault| Error::Source(format!("package {package}: {fault}")))
    }
}

impl Session {
    pub(crate) fn c_toolchain(&self) -> Result<&Toolchain> {
        if self.tools.c.get().is_none() {
            _ = self.tools.c.set(Toolchain::find(self)?);
        }
        Ok(self.tools.c.get().expect("it has just been set"))
    }

    /// What every run of the C compiler is told about the target.
    pub(crate) fn c_target_flags(&self) -> Vec<String> {
        let target = self.target();
        let flags: &[_] = match target.os {
            Os::Linux => &["-pthread"],
            Os::Darwin => &["-arch", crate::link::apple_name(target.arch)],
        };
        flags.iter().map(|&flag| flag.into()).collect()
    }
}
