//! Finds and runs the programs that a build needs: `go`, its assembler and the linker.

use crate::error::{AtPath, Error, Result};
use serde::{Deserialize, Serialize};
use std::{
    path::{Path, PathBuf},
    process::{Command, Output},
};

const GO_RELEASE: &str = "1.26";
/// The instructions that our code takes for granted.
pub const GOAMD64: &str = "v1";

/// The settings of `go` that decide which files make up the standard library.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct GoEnv {
    pub goroot: String,
    pub goversion: String,
    pub goos: String,
    pub goarch: String,
    goexperiment: String,
    gofips140: String,
    pub goflags: String,
    #[serde(default)]
    gotooldir: PathBuf,
    /// No key of the cache covers it.
    #[serde(default, skip_serializing)]
    pub gocacheprog: String,
}

const GO_ENV_NAMES: [&str; 9] =
    ["GOROOT", "GOVERSION", "GOOS", "GOARCH", "GOEXPERIMENT", "GOFIPS140", "GOFLAGS", "GOTOOLDIR", "GOCACHEPROG"];

pub struct Tools {
    go: PathBuf,
    pub linker: PathBuf,
    pub env: GoEnv,
    /// Print each command before it runs.
    trace: bool,
}

impl Tools {
    pub fn find(trace: bool) -> Result<Self> {
        let install_go = format!("install Go {GO_RELEASE} from https://go.dev/dl and put its bin folder on PATH");
        let go = which::which("go").map_err(|_| Error::Setup(format!("cannot find the go command: {install_go}")))?;
        let linker = which::which("ld.lld-22").or_else(|_| which::which("ld.lld")).map_err(|_| {
            Error::Setup("cannot find the linker ld.lld-22 or ld.lld: install it with `apt install lld-22`".into())
        })?;

        let output = run(Command::new(&go).args(["env", "-json"]).args(GO_ENV_NAMES), trace)?;
        if !output.status.success() {
            return Err(Error::Setup(format!("`go env` failed: {}", error_text(&output))));
        }
        let env: GoEnv = serde_json::from_slice(&output.stdout)
            .map_err(|_| Error::Setup(format!("{} is not a supported go command: {install_go}", go.display())))?;
        if !is_supported_release(&env.goversion) {
            let found = format!("{} is {}", go.display(), env.goversion);
            return Err(Error::Setup(format!("Go {GO_RELEASE} is needed, but {found}: {install_go}")));
        }
        if (&*env.goos, &*env.goarch) != ("linux", "amd64") {
            let target = format!("{}/{}", env.goos, env.goarch);
            return Err(Error::Setup(format!("cannot build for {target}: set GOOS=linux and GOARCH=amd64")));
        }
        Ok(Self { go, linker, env, trace })
    }

    /// The `go` command, set to choose the files that we can compile.
    pub fn go(&self) -> Command {
        let mut command = Command::new(&self.go);
        command.env("CGO_ENABLED", "0").env("GOAMD64", GOAMD64);
        command
    }

    /// Go's assembler, with the settings that `go build` gives it.
    pub fn assembler(&self) -> Command {
        let env = &self.env;
        let mut command = Command::new(env.gotooldir.join("asm"));
        command.env("GOEXPERIMENT", &env.goexperiment).env("GOFIPS140", &env.gofips140);
        for (name, value) in [("GOOS", &*env.goos), ("GOARCH", &env.goarch), ("GOAMD64", GOAMD64)] {
            command.env(name, value).arg(format!("-D={name}_{value}"));
        }
        command.arg("-I").arg(Path::new(&env.goroot).join("pkg/include"));
        command
    }

    pub fn run(&self, command: &mut Command) -> Result<Output> {
        run(command, self.trace)
    }
}

fn run(command: &mut Command, trace: bool) -> Result<Output> {
    if trace {
        eprintln!("{command:?}");
    }
    command.output().at(command.get_program())
}

pub fn error_text(output: &Output) -> String {
    match String::from_utf8_lossy(&output.stderr).trim_end() {
        "" => output.status.to_string(),
        text => text.to_owned(),
    }
}

fn is_supported_release(version: &str) -> bool {
    let after_release = version.strip_prefix("go").and_then(|number| number.strip_prefix(GO_RELEASE));
    after_release.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
}

#[test]
fn only_one_release_is_supported() {
    for version in ["go1.26", "go1.26.3", "go1.26rc1", "go1.26.1 X:nodwarf5"] {
        assert!(is_supported_release(version), "{version}");
    }
    for version in ["go1.25.7", "go1.27.0", "go1.260", "go1.2", "devel"] {
        assert!(!is_supported_release(version), "{version}");
    }
}
