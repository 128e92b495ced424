//! Finds and runs the programs that a build needs: `go`, its assembler and the linker.

use crate::error::{AtPath, Error, Result};
use llgo_abi::{Arch, Os, Target};
use serde::{Deserialize, Serialize};
use std::{
    path::{Path, PathBuf},
    process::{Command, Output},
};

const GO_RELEASE: &str = "1.26";

/// The settings of `go` that decide which files make up the standard library.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct GoEnv {
    pub goroot: String,
    pub goversion: String,
    pub goos: String,
    pub goarch: String,
    #[serde(default)]
    goamd64: String,
    #[serde(default)]
    goarm64: String,
    /// The library is the same either way, so no key of the cache covers it.
    #[serde(default, skip_serializing)]
    pub cgo_enabled: String,
    goexperiment: String,
    gofips140: String,
    pub goflags: String,
    #[serde(default)]
    gotooldir: PathBuf,
    /// No key of the cache covers it.
    #[serde(default, skip_serializing)]
    pub gocacheprog: String,
}

const GO_ENV_NAMES: [&str; 12] = [
    "GOROOT",
    "GOVERSION",
    "GOOS",
    "GOARCH",
    "GOAMD64",
    "GOARM64",
    "CGO_ENABLED",
    "GOEXPERIMENT",
    "GOFIPS140",
    "GOFLAGS",
    "GOTOOLDIR",
    "GOCACHEPROG",
];

impl GoEnv {
    /// The variable that chooses among the architecture's processors, and its value.
    pub fn processor_level(&self) -> (&'static str, &str) {
        if self.goarch == "amd64" { ("GOAMD64", &self.goamd64) } else { ("GOARM64", &self.goarm64) }
    }

    fn target(&self) -> Result<Target> {
        let name = format!("{}/{}", self.goos, self.goarch);
        let target = Target::all().find(|target| target.to_string() == name).ok_or_else(|| {
            Error::Setup(format!("cannot build for {name}: GOOS must be linux or darwin, and GOARCH amd64 or arm64"))
        })?;
        let (variable, value) = self.processor_level();
        let level = match (target.arch, value.as_bytes()) {
            (Arch::Amd64, &[b'v', digit @ b'1'..=b'4']) => digit - b'0',
            (Arch::Arm64, [b'v', b'8', b'.', b'0', ..]) if !value.contains(",lse") => 1,
            (Arch::Arm64, [b'v', b'8' | b'9', b'.', b'0'..=b'9', ..]) => 2,
            _ => return Err(Error::Setup(format!("invalid {variable} {value:?}: see `go help environment`"))),
        };
        Ok(Target { level: level.max(target.level), ..target })
    }
}

fn find_linker(name: &str) -> Result<PathBuf> {
    which::which(format!("{name}-22")).or_else(|_| which::which(name)).map_err(|_| {
        let remedy = if cfg!(target_os = "macos") { "brew install lld" } else { "apt install lld-22" };
        Error::Setup(format!("cannot find the linker {name}-22 or {name}: install it with `{remedy}`"))
    })
}

pub struct Tools {
    go: PathBuf,
    pub linker: PathBuf,
    pub env: GoEnv,
    pub target: Target,
    pub c: std::sync::OnceLock<crate::c::Toolchain>,
    /// Print each command before it runs.
    trace: bool,
}

impl Tools {
    pub fn find(trace: bool) -> Result<Self> {
        let install_go = format!("install Go {GO_RELEASE} from https://go.dev/dl and put its bin folder on PATH");
        let go = which::which("go").map_err(|_| Error::Setup(format!("cannot find the go command: {install_go}")))?;
        let linker = find_linker("ld.lld")?;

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
        Ok(Self { go, linker, target: env.target()?, env, c: Default::default(), trace })
    }

    pub fn go(&self) -> Command {
        Command::new(&self.go)
    }

    pub fn darwin_linker(&self) -> Result<PathBuf> {
        find_linker("ld64.lld")
    }

    /// One of the programs that `go tool` runs, with the settings that `go build` gives it.
    pub fn go_tool(&self, name: &str) -> Command {
        let env = &self.env;
        let mut command = Command::new(env.gotooldir.join(name));
        command.envs([("GOOS", &*env.goos), ("GOARCH", &env.goarch), env.processor_level()]);
        command.envs([("GOEXPERIMENT", &env.goexperiment), ("GOFIPS140", &env.gofips140), ("GOROOT", &env.goroot)]);
        command
    }

    pub fn assembler(&self) -> Command {
        let (env, mut command) = (&self.env, self.go_tool("asm"));
        command.args([format!("-D=GOOS_{}", env.goos), format!("-D=GOARCH_{}", env.goarch)]);
        command.args(match (self.target.arch, self.target.os) {
            (Arch::Amd64, _) => Some(format!("-D=GOAMD64_{}", env.goamd64)),
            (Arch::Arm64, Os::Linux) if self.target.level == 1 => None,
            (Arch::Arm64, _) => Some("-D=GOARM64_LSE".into()),
        });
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
