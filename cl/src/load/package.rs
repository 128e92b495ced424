//! One package to compile: what `go list` found, with our files put in.

use super::{cgo, list::Listed};
use crate::{
    OverlayPackage,
    error::{AtPath, Result},
};
use std::{borrow::Cow, collections::BTreeMap, fs, path::PathBuf};

/// The only package that our files replace whole.
pub const RUNTIME: &str = "runtime";

pub const RUNTIME_CGO: &str = "runtime/cgo";

/// What `go` calls the package that is made of files named on the command line.
pub const FILE_ARGUMENTS: &str = "command-line-arguments";

/// An index into a [`super::Graph`]. A package's is higher than those of its imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PackageId(pub(crate) usize);

pub struct Package {
    pub(crate) listed: Listed,
    pub(crate) sources: Vec<Source>,
    /// From each import path as the source spells it to the package that it means.
    pub(crate) import_paths: BTreeMap<String, String>,
    pub(crate) imports: Vec<PackageId>,
}

pub struct Source {
    /// What errors and tracebacks call it.
    pub path: PathBuf,
    /// The contents of a file of ours, which is not at that path.
    pub bundled: Option<&'static [u8]>,
}

impl Source {
    pub fn read(&self) -> Result<Cow<'static, [u8]>> {
        self.bundled.map_or_else(|| fs::read(&self.path).map(Cow::Owned).at(&self.path), |bytes| Ok(bytes.into()))
    }

    pub fn size(&self) -> u64 {
        self.bundled.map_or_else(|| fs::metadata(&self.path).map_or(0, |file| file.len()), |bytes| bytes.len() as u64)
    }
}

impl Package {
    /// The caller fills in `imports`.
    pub(super) fn new(mut listed: Listed, overlay: Option<&OverlayPackage>) -> Self {
        if listed.import_path == RUNTIME {
            listed.go_files.clear();
            listed.s_files.clear();
            listed.imports.clear();
        }
        if listed.uses_cgo() {
            listed.imports.retain(|path| path != "C");
            listed.imports.extend([RUNTIME_CGO.into(), "syscall".into()]);
        }
        let stock = listed.go_files.iter().map(|name| (name.as_str(), None));
        let ours = overlay.iter().flat_map(|overlay| overlay.files).map(|&(name, bytes)| (name, Some(bytes)));
        let sources =
            stock.chain(ours).map(|(name, bundled)| Source { path: listed.dir.join(name), bundled }).collect();

        let our_imports = overlay.iter().flat_map(|overlay| overlay.imports).copied();
        let imports = listed.imports.iter().map(String::as_str).chain(our_imports).filter(|&path| path != "unsafe");
        let spellings: BTreeMap<_, _> = listed.import_map.iter().map(|(text, path)| (&**path, &**text)).collect();
        let import_paths =
            imports.map(|path| (spellings.get(path).unwrap_or(&path).to_string(), path.into())).collect();
        Self { listed, sources, import_paths, imports: Vec::new() }
    }

    pub fn import_path(&self) -> &str {
        &self.listed.import_path
    }

    /// A main package under test is a library to the program that tests it.
    pub fn is_command(&self) -> bool {
        self.listed.name == "main" && !self.listed.is_under_test()
    }

    /// The prefix of its symbols.
    pub(crate) fn symbol_path(&self) -> &str {
        if self.is_command() { "main" } else { self.import_path() }
    }

    /// What `-trimpath` calls its folder.
    pub(crate) fn trimmed_folder(&self) -> String {
        match &self.listed.module {
            Some(module) if !module.version.is_empty() => {
                format!(
                    "{}@{}{}",
                    module.path,
                    module.version,
                    self.import_path().strip_prefix(&module.path).unwrap_or_default()
                )
            }
            _ if self.import_path() == FILE_ARGUMENTS => ".".into(),
            _ => self.import_path().into(),
        }
    }

    /// Empty for the newest.
    pub(crate) fn language_version(&self) -> String {
        match &self.listed.module {
            None => String::new(),
            // What a go.mod without a `go` line means.
            Some(module) if module.go_version.is_empty() => "go1.16".into(),
            Some(module) => format!("go{}", module.go_version),
        }
    }

    pub(crate) fn cgo_diagnostic(&self) -> Option<String> {
        cgo::diagnostic(&self.listed)
    }

    /// The name that `go build` gives a command's executable.
    pub fn executable_name(&self) -> &str {
        if let (FILE_ARGUMENTS, Some(file)) =
            (self.import_path(), self.listed.go_files.iter().chain(&self.listed.cgo_files).next())
        {
            return file.strip_suffix(".go").unwrap_or(file);
        }
        short_name(self.import_path())
    }
}

/// The last element of an import path that is not a major version.
pub fn short_name(import_path: &str) -> &str {
    let mut elements = import_path.rsplit('/');
    let last = elements.next().unwrap_or_default();
    if is_major_version(last) { elements.next().unwrap_or(last) } else { last }
}

fn is_major_version(element: &str) -> bool {
    let number = element.strip_prefix('v').filter(|digits| !digits.starts_with(['0', '+']));
    number.and_then(|digits| digits.parse::<u64>().ok()).is_some_and(|major| major >= 2)
}
