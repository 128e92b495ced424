//! Flags that come from other programs: `#cgo pkg-config`, and the `$(...)` and `$NAME` of llgo's constants. No shell is involved.

use super::Role;
use crate::{
    Session,
    error::{Error, Result},
    tools::error_text,
};
use regex_lite::Regex;
use std::process::Command;

const PYTHON_LIBRARY: &str = "$LLGO_LIB_PYTHON; $(pkg-config --libs python3-embed)";
const LLVM_QUESTIONS: [&str; 8] =
    ["--cflags", "--cppflags", "--cxxflags", "--includedir", "--ldflags", "--libdir", "--libs", "--system-libs"];

fn words(package: &str, text: &str) -> Result<Vec<String>> {
    shlex::split(text).ok_or_else(|| Error::Source(format!("package {package}: unterminated quote in {text:?}")))
}

impl Session {
    fn ask(&self, package: &str, mut command: Command) -> Result<String> {
        let output = self.tools.run(&mut command)?;
        if !output.status.success() {
            return Err(Error::Setup(format!("package {package}: {}", error_text(&output))));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn pkg_config_command(&self, package: &str, arguments: &[String]) -> Result<Command> {
        let toolchain = self.c_toolchain()?;
        toolchain.check(Role::PkgConfig, package, arguments)?;
        let mut command = toolchain.program("PKG_CONFIG", package)?.command();
        command.args(arguments);
        Ok(command)
    }

    /// `question` is `--cflags` or `--libs`.
    pub(crate) fn pkg_config(&self, package: &str, question: &str, names: &[String]) -> Result<Vec<String>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        words(package, &self.ask(package, self.pkg_config_command(package, &[&[question.into()], names].concat())?)?)
    }

    /// A program that is missing, or fails, gives nothing.
    fn substitute(&self, package: &str, line: &str) -> Result<String> {
        let is_question =
            |word: &String| LLVM_QUESTIONS.contains(&&**word) || word.chars().all(|c| c.is_ascii_alphanumeric());
        let command = match words(package, line)?.split_first() {
            Some((name, arguments)) if name == "pkg-config" => self.pkg_config_command(package, arguments),
            Some((name, arguments)) if name == "llvm-config" && arguments.iter().all(is_question) => {
                let mut command = Command::new(name);
                command.args(arguments);
                Ok(command)
            }
            _ => {
                Err(Error::Source(format!("package {package}: $({line}) is no question for pkg-config or llvm-config")))
            }
        };
        match command.and_then(|command| self.ask(package, command)) {
            Err(refusal @ Error::Source(_)) => Err(refusal),
            answer => Ok(answer.unwrap_or_default()),
        }
    }

    pub(crate) fn expand(&self, package: &str, text: &str) -> Result<Vec<String>> {
        let reference = Regex::new(r"\$\(([^)]*)\)|\$\{(\w+)\}|\$(\w+)").expect("the pattern is valid");
        let (mut expanded, mut done) = (String::new(), 0);
        for found in reference.captures_iter(text) {
            let (whole, [inner]) = found.extract();
            let start = found.get(0).map_or(0, |whole| whole.start());
            expanded += &text[done..start];
            expanded += &if whole.starts_with("$(") {
                self.substitute(package, inner)?
            } else {
                std::env::var(inner).unwrap_or_default()
            };
            done = start + whole.len();
        }
        words(package, &(expanded + &text[done..]))
    }

    /// The linker's flags for the first of `alternatives` that expands to something.
    pub(crate) fn library_flags(&self, package: &str, alternatives: &str) -> Result<Vec<String>> {
        for alternative in alternatives.split(';') {
            let flags = match &self.expand(package, alternative)?[..] {
                [] => continue,
                [library] if !library.starts_with('-') => match library.rsplit_once('/') {
                    Some((folder, name)) => vec![format!("-L{folder}"), format!("-l{name}")],
                    None => vec![format!("-l{library}")],
                },
                flags => flags.to_vec(),
            };
            return self.c_toolchain()?.check(Role::Linker, package, &flags).map(|()| flags);
        }
        Err(Error::Setup(format!("package {package} needs a library that is not installed: {}", alternatives.trim())))
    }

    pub(crate) fn python_flags(&self, package: &str) -> Result<Vec<String>> {
        self.library_flags(package, PYTHON_LIBRARY)
    }
}
