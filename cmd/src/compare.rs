//! `llgo-rs compare`: one program, built by both compilers and run in turn.

use crate::{
    go,
    launch::{ExecFlag, Launcher},
    print,
    run::Invocation,
};
use llgo_cl::{Error, Result, Session};
use std::{
    ffi::OsString,
    fs::{self, File},
    num::NonZeroUsize,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Command, ExitCode, Output},
    time::{Duration, Instant},
};

/// Below this, starting the process is much of the time.
const SHORT_RUN: Duration = Duration::from_millis(20);
const SHOWN_LINE_BYTES: usize = 200;

#[derive(clap::Args)]
pub struct Options {
    /// Run each executable this many times
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZeroUsize,
    /// Give each run this file as its standard input [default: nothing]
    #[arg(long, value_name = "FILE")]
    stdin: Option<PathBuf>,
    #[command(flatten)]
    exec: ExecFlag,
    /// A package or .go files, and then the program's arguments
    #[arg(default_value = ".", value_name = "PACKAGE")]
    program: Vec<OsString>,
}

struct Contender {
    compiler: &'static str,
    executable: PathBuf,
    times: Vec<Duration>,
}

impl Contender {
    fn run(&mut self, mut command: Command, input: &Path) -> Result<Output> {
        command.stdin(File::open(input).map_err(|source| Error::File { path: input.into(), source })?);
        let start = Instant::now();
        let output = command.output().map_err(|source| Error::File { path: command.get_program().into(), source })?;
        self.times.push(start.elapsed());
        Ok(output)
    }

    fn median(&self) -> Duration {
        let mut times = self.times.clone();
        times.sort();
        (times[times.len() / 2] + times[(times.len() - 1) / 2]) / 2
    }

    fn row(&self) -> String {
        let fastest = self.times.iter().min().copied().unwrap_or_default();
        let mebibytes = fs::metadata(&self.executable).map_or(0, |file| file.len()) as f64 / f64::from(1 << 20);
        let (median, fastest) = (self.median().as_secs_f64(), fastest.as_secs_f64());
        format!("{:8} {median:8.3} s {fastest:8.3} s {mebibytes:8.1} MiB\n", self.compiler)
    }
}

/// Fails unless every run prints the same and ends the same way. `go_flags` go to `go build`.
pub fn compare(session: &Session, options: &Options, go_flags: &[String]) -> Result<ExitCode> {
    let launcher = Launcher::new(session, &options.exec)?;
    let Invocation { patterns, graph, main, arguments } = Invocation::load(session, &options.program)?;
    let (folder, name) = (crate::scratch_folder()?, graph[main].executable_name());
    let [mut gc, mut ours] = ["go", "llgo-rs"].map(|compiler| Contender {
        compiler,
        executable: folder.path().join(compiler).join(name),
        times: Vec::new(),
    });
    go::output(session.go().arg("build").args(go_flags).arg("-o").arg(&gc.executable).arg("--").args(&patterns))?;
    session.build(&graph)?.link(main, &ours.executable)?;

    let run = |contender: &mut Contender| {
        let mut command = launcher.command(&contender.executable);
        // A program may print its own name.
        if command.get_program() == contender.executable {
            command.arg0(name);
        }
        command.args(arguments);
        contender.run(command, options.stdin.as_deref().unwrap_or(Path::new("/dev/null")))
    };
    let expected = run(&mut gc)?;
    let (mut ours_differs, mut gc_differs) = (None, None);
    for round in 0..options.runs.get() {
        ours_differs = ours_differs.or(difference(&expected, &run(&mut ours)?, ours.compiler));
        if round + 1 < options.runs.get() {
            gc_differs = gc_differs.or(difference(&expected, &run(&mut gc)?, gc.compiler));
        }
    }

    print(format!("{:8} {:>10} {:>10} {:>12}\n{}{}", "", "median", "fastest", "executable", gc.row(), ours.row()))?;
    let (verdict, status) = match (gc_differs, ours_differs) {
        (Some(how), _) => (
            format!("The output cannot be checked, since it varies between runs of go's build.\n{how}"),
            ExitCode::FAILURE,
        ),
        (None, Some(how)) => (format!("The builds disagree.\n{how}"), ExitCode::FAILURE),
        (None, None) if expected.status.success() => ("The outputs agree.".into(), ExitCode::SUCCESS),
        (None, None) => {
            (format!("The outputs agree, but both builds fail with {}.", expected.status), ExitCode::SUCCESS)
        }
    };
    let caveat = if gc.median() < SHORT_RUN { " The program ends too soon for that to mean much." } else { "" };
    print(format!("{verdict}\nSpeed-up: {:.2} times.{caveat}\n", gc.median().div_duration_f64(ours.median())))?;
    Ok(status)
}

/// The first place where a run of `compiler`'s build differs from the first run of go's.
fn difference(expected: &Output, found: &Output, compiler: &str) -> Option<String> {
    let describe =
        |place: String, sides: [String; 2]| format!("{place}:\n  {:8} {}\n  {compiler:8} {}", "go", sides[0], sides[1]);
    let streams = [("output", &expected.stdout, &found.stdout), ("error", &expected.stderr, &found.stderr)];
    let Some((stream, first, second)) = streams.into_iter().find(|(_, first, second)| first != second) else {
        let endings = [expected, found].map(|output| output.status.to_string());
        return (expected.status != found.status).then(|| describe("The ending".into(), endings));
    };
    let common = first.iter().zip(second).take_while(|(a, b)| a == b).count();
    let before = first[..common].split(|&byte| byte == b'\n');
    let (line, column) = (before.clone().count(), before.clone().next_back().unwrap_or_default().len());
    let excerpt = |text: &Vec<u8>| {
        let from_line = &text[common - column.min(SHOWN_LINE_BYTES / 2)..];
        let line = from_line.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        format!("{:?}", String::from_utf8_lossy(&line[..line.len().min(SHOWN_LINE_BYTES)]))
    };
    Some(describe(format!("Line {line} of standard {stream}"), [first, second].map(excerpt)))
}
