//! What `go test` prints for one package.

use super::{
    execute::{Ending, execute},
    flags::{ProgramArguments, parse_duration},
};
use crate::launch::Launcher;
use llgo_cl::{Error, Result, Session, TestedPackage};
use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

const DEFAULT_TIMEOUT: &str = "10m0s";
/// A program reports its own timeout, with its stacks. It is killed if it cannot in this time.
const TIMEOUT_GRACE: Duration = Duration::from_secs(60);
/// Tells Go's converter that a line is not the tests' own output.
const FRAMING_MARK: &str = "\x16";
const NO_TESTS_WARNING: &[u8] = b"testing: warning: no tests to run";

/// How far a package got before its tests can run.
pub enum Prepared {
    Program(PathBuf),
    NoTestFiles,
    /// The stage is `setup` or `build`.
    Failed(&'static str),
}

pub struct Reporter {
    pub arguments: ProgramArguments,
    launcher: Launcher,
    /// Otherwise only the output of a program that fails is shown.
    shows_all_output: bool,
    time_limit: Option<Duration>,
    /// Tests that run `go` expect the one whose library they were built with.
    search_path: OsString,
}

impl Reporter {
    pub fn new(
        session: &Session,
        launcher: Launcher,
        given: Vec<OsString>,
        is_json: bool,
        has_patterns: bool,
    ) -> Result<Self> {
        let mut given = ProgramArguments(given);
        let mut arguments = vec!["-test.paniconexit0".into(), format!("-test.timeout={DEFAULT_TIMEOUT}").into()];
        if is_json {
            given.0.retain(|argument| !argument.as_encoded_bytes().starts_with(b"-test.v="));
            arguments.push("-test.v=test2json".into());
        }
        // The tests run in another folder.
        let profiles = ["blockprofile", "cpuprofile", "memprofile", "mutexprofile"];
        let writes_files = given.is_on("artifacts") || profiles.iter().any(|flag| given.value(flag).is_some());
        if let Some(folder) = given.value("outputdir").or(writes_files.then_some(".")) {
            let mut flag = OsString::from("-test.outputdir=");
            flag.push(std::path::absolute(folder).map_err(|source| Error::File { path: folder.into(), source })?);
            given.0.retain(|argument| !argument.as_encoded_bytes().starts_with(b"-test.outputdir="));
            arguments.push(flag);
        }
        let arguments = ProgramArguments([arguments, given.0].concat());

        let timeout = arguments.value("timeout").unwrap_or_default();
        let timeout =
            parse_duration(timeout).ok_or_else(|| Error::Setup(format!("invalid value {timeout:?} for -timeout")))?;
        let has_benchmarks = arguments.value("bench").is_some();
        let mut search_path = session.go_root().join("bin").into_os_string();
        search_path.extend(env::var_os("PATH").into_iter().flat_map(|inherited| [":".into(), inherited]));
        Ok(Self {
            shows_all_output: !has_patterns
                || has_benchmarks
                || arguments.is_on("v")
                || arguments.value("list").is_some(),
            time_limit: (!timeout.is_zero() && !has_benchmarks).then(|| timeout.saturating_add(TIMEOUT_GRACE)),
            arguments,
            launcher,
            search_path,
        })
    }

    /// Runs the package's tests, if it has any. Returns whether it passed.
    pub fn report(&self, package: &TestedPackage, prepared: &Prepared, print: &mut dyn FnMut(&[u8])) -> bool {
        let path = &package.import_path;
        let (passed, summary) = match prepared {
            Prepared::Program(program) => self.run(package, program, print),
            Prepared::NoTestFiles => (true, format!("?   \t{path}\t[no test files]\n")),
            Prepared::Failed(stage) => (false, format!("FAIL\t{path} [{stage} failed]\n")),
        };
        print(summary.as_bytes());
        passed
    }

    fn run(&self, package: &TestedPackage, program: &Path, print: &mut dyn FnMut(&[u8])) -> (bool, String) {
        let mut command = self.launcher.command(program);
        command.args(&self.arguments.0).current_dir(&package.folder);
        command.env("PWD", &package.folder).env("PATH", &self.search_path);
        let (start, mut output) = (Instant::now(), Vec::new());
        let ending = execute(command, self.time_limit, |chunk| {
            output.extend_from_slice(chunk);
            if self.shows_all_output {
                print(chunk);
            }
        });
        let result = format!("{}\t{:.3}s", package.import_path, start.elapsed().as_secs_f64());

        let passed = matches!(ending, Ok(Ending::Exited(status)) if status.success());
        if !self.shows_all_output && !passed {
            print(&output);
        }
        if (self.shows_all_output || !passed) && output.last().is_some_and(|&last| last != b'\n') {
            print(b"\n");
        }
        let cause = match ending {
            _ if passed => {
                let ran_none = output.split(|&byte| byte == b'\n').any(|line| line == NO_TESTS_WARNING);
                return (true, format!("ok  \t{result}{}\n", if ran_none { " [no tests to run]" } else { "" }));
            }
            Ok(Ending::Exited(status)) => match status.code() {
                Some(_) if !output.is_empty() => String::new(),
                Some(code) => format!("exit status {code}\n"),
                None => format!("{status}\n"),
            },
            Ok(Ending::RanTooLong(limit)) => format!("*** Test killed: ran too long ({limit:?}).\n"),
            Ok(Ending::OutputLeftOpen(grace)) => format!("*** Test I/O incomplete {grace:?} after exiting.\n"),
            Err(error) => format!("cannot run {}: {error}\n", program.display()),
        };
        let mark = if self.arguments.value("v") == Some("test2json") { FRAMING_MARK } else { "" };
        (false, format!("{cause}{mark}FAIL\t{result}\n"))
    }
}
