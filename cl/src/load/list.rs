//! Asks `go list` which packages and files make up a build.

use super::own;
use crate::{
    Session,
    error::{Error, Result},
    tools::error_text,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

const FIELDS: &str = "-json=ImportPath,Name,Dir,Standard,DepOnly,Match,ForTest,Module,GoFiles,IgnoredGoFiles,\
                      SFiles,HFiles,CgoFiles,CFiles,CXXFiles,MFiles,FFiles,SysoFiles,SwigFiles,SwigCXXFiles,\
                      CgoCFLAGS,CgoCPPFLAGS,CgoCXXFLAGS,CgoLDFLAGS,CgoPkgConfig,EmbedFiles,Imports,ImportMap,DefaultGODEBUG,Error";

/// One package, as `go help list` describes it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Listed {
    pub import_path: String,
    pub name: String,
    pub dir: PathBuf,
    pub standard: bool,
    pub dep_only: bool,
    pub r#match: Vec<String>,
    /// The package for whose tests this variant is.
    pub for_test: String,
    pub module: Option<Module>,
    pub go_files: Vec<String>,
    pub ignored_go_files: Vec<String>,
    pub s_files: Vec<String>,
    pub h_files: Vec<String>,
    pub cgo_files: Vec<String>,
    pub c_files: Vec<String>,
    #[serde(rename = "CXXFiles")]
    pub cxx_files: Vec<String>,
    /// Objective-C.
    pub m_files: Vec<String>,
    /// Fortran.
    pub f_files: Vec<String>,
    pub syso_files: Vec<String>,
    pub swig_files: Vec<String>,
    #[serde(rename = "SwigCXXFiles")]
    pub swig_cxx_files: Vec<String>,
    #[serde(rename = "CgoCFLAGS")]
    pub cgo_cflags: Vec<String>,
    #[serde(rename = "CgoCPPFLAGS")]
    pub cgo_cppflags: Vec<String>,
    #[serde(rename = "CgoCXXFLAGS")]
    pub cgo_cxxflags: Vec<String>,
    #[serde(rename = "CgoLDFLAGS")]
    pub cgo_ldflags: Vec<String>,
    pub cgo_pkg_config: Vec<String>,
    pub embed_files: Vec<String>,
    pub imports: Vec<String>,
    pub import_map: BTreeMap<String, String>,
    #[serde(rename = "DefaultGODEBUG")]
    pub default_godebug: String,
    pub error: Option<ListError>,
}

impl Listed {
    /// Its `.s` files are then for the C compiler.
    pub fn uses_cgo(&self) -> bool {
        !self.cgo_files.is_empty()
    }

    pub fn has_go_assembly(&self) -> bool {
        !self.s_files.is_empty() && !self.uses_cgo()
    }

    /// Whether its files include its own tests.
    pub fn is_under_test(&self) -> bool {
        self.for_test == self.import_path
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Module {
    pub path: String,
    pub version: String,
    pub sum: String,
    pub go_version: String,
    pub replace: Option<Box<Module>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct ListError {
    pub pos: String,
    pub err: String,
}

/// A question for `go list`.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub patterns: &'a [String],
    pub with_dependencies: bool,
    pub with_tests: bool,
    pub without_cgo: bool,
    /// The folder of a module to ask in, and not the current one.
    pub module: Option<&'a Path>,
}

impl<'a> Query<'a> {
    pub fn new(patterns: &'a [String]) -> Self {
        Self { patterns, with_dependencies: false, with_tests: false, without_cgo: false, module: None }
    }

    fn command(&self, session: &Session, flags: &[&str]) -> Command {
        let mut command = self.module.map_or_else(|| session.go(), |module| session.go_in(module));
        command.envs(self.without_cgo.then_some(("CGO_ENABLED", "0")));
        command.args(["list", "-pgo=off", "-buildvcs=false"]).args(flags);
        command.args(session.config.module_flags.iter().filter(|_| self.module.is_none()));
        command.args(self.with_dependencies.then_some("-deps")).args(self.with_tests.then_some("-test"));
        command.arg(format!("-tags={}", session.config.tags.join(","))).arg("--").args(self.patterns);
        command
    }

    /// A package that cannot be loaded is listed with its error.
    pub fn list(&self, session: &Session) -> Result<Vec<Listed>> {
        // Downloads and warnings are the user's to see as they happen.
        let output = session.tools.run(self.command(session, &["-e", FIELDS]).stderr(Stdio::inherit()))?;
        if !output.status.success() {
            return Err(Error::Setup("cannot load the packages".into()));
        }
        let packages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        let packages = packages.map(|package| package.map_err(|error| Error::internal("go list", error)));
        packages.map(|package| Ok(own::supply(session, package?))).collect()
    }

    /// The errors of the packages in `go`'s own words, with their positions and chains of imports.
    pub fn explain_failure(&self, session: &Session) -> Error {
        match session.tools.run(&mut self.command(session, &[FIELDS])) {
            Ok(output) => Error::Source(own::without_complaints(session, &error_text(&output))),
            Err(error) => error,
        }
    }
}
