//! Builds and runs each folder under `testdata` that has a `main.go` and an `expected.txt`.

mod common;
mod darwin;
mod targets;

use libtest_mimic::{Arguments, Failed, Trial};
use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};
use targets::Machine;

const KNOWN_FAILURES: &str = "known-failures.txt";
const STRESS_SEEDS: [&str; 2] = ["1", "20"];

/// One way to build and run a program.
#[derive(Clone, Copy)]
struct Mode {
    name: &'static str,
    flags: &'static [&'static str],
    stress: bool,
    machine: Machine,
}

const DEFAULT: Mode = Mode { name: "default", flags: &[], stress: false, machine: Machine::Host };

const MODES: [Mode; 4] = [
    Mode { name: "O0", flags: &["-O0"], ..DEFAULT },
    DEFAULT,
    Mode { name: "O0-stress", flags: &["-O0"], stress: true, ..DEFAULT },
    Mode { name: "default-stress", stress: true, ..DEFAULT },
];

/// Benchmarks and the runtime's own programs hold too much live data to collect constantly.
fn modes_of(program: &str) -> &'static [Mode] {
    match program {
        _ if program.starts_with("bench/") => &MODES[1..2],
        // At -O0 every value has a slot of its own in the frame.
        "programs/runtime/dead_results" => &MODES[1..2],
        _ if program.starts_with("programs/runtime/") => &MODES[..2],
        // At -O0 a coroutine's frame also keeps its variables for the debugger.
        "programs/async/task_memory" => &MODES[1..2],
        // These count allocations that only the optimiser removes.
        "programs/async/elision" | "programs/async/frames" | "programs/language/kept_in_frame" => &MODES[1..2],
        _ => &MODES,
    }
}

fn main() -> ExitCode {
    let testdata = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata");
    let known = fs::read_to_string(testdata.join(KNOWN_FAILURES)).unwrap();
    let known: Vec<_> = known.lines().filter_map(|line| line.split('#').next()?.split_whitespace().next()).collect();

    let mut trials = Vec::new();
    let mut unused = known.clone();
    for folder in find_programs(&testdata) {
        let program = folder.strip_prefix(&testdata).unwrap().to_str().unwrap();
        let on = |machine| modes_of(program).iter().map(move |&mode| Mode { machine, ..mode });
        let modes = Machine::ALL.into_iter().filter(|machine| machine.suits(program, &folder)).flat_map(on);
        for mode in modes.filter(|mode| mode.machine.takes_all_modes() || mode.name == DEFAULT.name) {
            let (name, folder) = (format!("{program}:{}{}", mode.machine.prefix(), mode.name), folder.clone());
            let covers = |entry: &&str| *entry == program || *entry == name;
            unused.retain(|entry| !covers(entry));
            let is_for_nightly =
                mode.machine != Machine::Host && !(mode.name == DEFAULT.name && mode.machine.samples(program));
            let trial = if known.iter().any(covers) {
                Trial::test(name, move || expect_failure(check(&folder, mode))).with_kind("known failure")
            } else {
                Trial::test(name, move || check(&folder, mode))
            };
            trials.push(trial.with_ignored_flag(is_for_nightly));
        }
    }
    assert!(unused.is_empty(), "testdata/{KNOWN_FAILURES} names tests that do not exist: {unused:?}");
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn find_programs(folder: &Path) -> Vec<PathBuf> {
    if folder.join("main.go").exists() && folder.join("expected.txt").exists() {
        return vec![folder.to_owned()];
    }
    let mut children: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    children.sort();
    children.iter().filter(|child| child.is_dir()).flat_map(|child| find_programs(child)).collect()
}

fn expect_failure(result: Result<(), Failed>) -> Result<(), Failed> {
    match result {
        Ok(()) => Err(format!("this passes now: remove it from testdata/{KNOWN_FAILURES}").into()),
        Err(_) => Ok(()),
    }
}

fn check(folder: &Path, mode: Mode) -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    let executable = scratch.path().join("program");
    let mut compiler = common::llgo_rs(common::LLGO_RS);
    compiler.envs(mode.machine.settings());
    let built = common::build(compiler.current_dir(folder).arg("build").args(mode.flags).arg("-o").arg(&executable))?;
    if !built.status.success() {
        return Err(format!("the build failed:\n{}", built.output).into());
    }

    let expected = fs::read_to_string(folder.join("expected.txt"))?;
    let Some(mut program) = mode.machine.prepare(folder, &executable)? else { return Ok(()) };
    program.current_dir(folder).env_remove("LLGO_GC_STRESS");
    if !mode.stress {
        return compare(&expected, &common::run(&mut program)?).map_err(Failed::from);
    }
    // Package fmt allocates, so a program that uses it and is never collected was not under stress.
    let least_collections = u64::from(fs::read_to_string(folder.join("main.go"))?.contains("\"fmt\""));
    for seed in STRESS_SEEDS {
        let mut outcome = common::run(program.env("LLGO_GC_STRESS", seed))?;
        let collections = take_stress_report(&mut outcome.output);
        compare(&expected, &outcome).map_err(|difference| format!("with LLGO_GC_STRESS={seed}: {difference}"))?;
        if collections < Some(least_collections) {
            return Err(format!("with LLGO_GC_STRESS={seed}: the runtime reported {collections:?} collections").into());
        }
    }
    Ok(())
}

/// Removes the line that the runtime prints at exit, and returns its count.
fn take_stress_report(output: &mut String) -> Option<u64> {
    let (before, report) = output.rsplit_once("llgo: gc stress: ")?;
    let collections = report.strip_suffix(" collections\n")?.parse().ok()?;
    output.truncate(before.len());
    Some(collections)
}

fn compare(expected: &str, outcome: &common::Outcome) -> Result<(), String> {
    if outcome.status.success() && outcome.output == expected {
        return Ok(());
    }
    let difference = similar::TextDiff::from_lines(expected, &outcome.output);
    Err(format!("{}\n{}", outcome.status, difference.unified_diff().header("expected.txt", "output")))
}
