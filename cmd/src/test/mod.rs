//! `llgo-rs test`.
//!
//! Packages are built one after another, and each one's tests run while the next is built.
//! Their reports are printed in order, that of the first unfinished package as it comes.

mod events;
mod execute;
pub mod flags;
mod report;

use crate::{
    build::is_folder,
    launch::{ExecFlag, Launcher},
};
use llgo_cl::{Error, Result, Session, TestedPackage};
use report::{Prepared, Reporter};
use std::{
    collections::{BTreeSet, VecDeque},
    ffi::OsString,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, Receiver, Sender},
    },
    thread,
};

#[derive(clap::Args)]
pub struct Options {
    /// Write each test program to <package>.test, and do not run it
    #[arg(short = 'c')]
    compile_only: bool,
    /// Write the test program to this file, or the programs into this folder
    #[arg(short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Print events as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    exec: ExecFlag,
    /// Import paths, patterns, folders or .go files [default: .]
    packages: Vec<String>,
    #[arg(last = true, hide = true)]
    for_program: Vec<OsString>,
}

struct Tester<'a> {
    session: &'a Session,
    options: &'a Options,
    reporter: Reporter,
    has_failed: AtomicBool,
}

pub fn test(session: &Session, options: &Options) -> Result<ExitCode> {
    let launcher = if options.compile_only { Launcher::default() } else { Launcher::new(session, &options.exec)? };
    let has_patterns = !options.packages.is_empty();
    let reporter = Reporter::new(session, launcher, options.for_program.clone(), options.json, has_patterns)?;
    let tester = Tester { session, options, reporter, has_failed: AtomicBool::new(false) };
    let packages = session.load_tests(&options.packages)?;
    if packages.is_empty() {
        return Err(Error::Setup("no packages to test".into()));
    }
    tester.check_outputs(&packages)?;

    let scratch = crate::scratch_folder()?;
    thread::scope(|scope| {
        let (reports, in_order) = mpsc::channel();
        scope.spawn(|| print_reports(in_order));
        tester.test_all(&packages, scratch.path(), reports);
    });
    if !tester.has_failed.into_inner() {
        return Ok(ExitCode::SUCCESS);
    }
    if !options.json && !options.compile_only && has_patterns {
        _ = writeln!(io::stdout(), "FAIL");
    }
    Ok(ExitCode::FAILURE)
}

fn print_reports(reports: Receiver<Receiver<Vec<u8>>>) {
    let mut stdout = io::stdout();
    let print = |text: Vec<u8>| llgo_cl::without_progress_bar(|| stdout.write_all(&text).and_then(|()| stdout.flush()));
    _ = reports.into_iter().flatten().try_for_each(print);
}

impl Tester<'_> {
    /// Where the user wants a package's test program, if anywhere.
    fn output_of(&self, package: &TestedPackage) -> Option<PathBuf> {
        let name = package.executable_name.as_ref()?;
        match &self.options.output {
            Some(folder) if is_folder(folder) => Some(folder.join(name)),
            Some(file) => Some(file.clone()),
            None => self.options.compile_only.then(|| name.into()),
        }
    }

    fn check_outputs(&self, packages: &[TestedPackage]) -> Result<()> {
        let mut taken = BTreeSet::new();
        for path in packages.iter().filter_map(|package| self.output_of(package)) {
            llgo_cl::check_output(&path)?;
            if path != Path::new("/dev/null") && !taken.insert(path.clone()) {
                return Err(Error::Setup(format!("cannot write the tests of several packages to {}", path.display())));
            }
        }
        Ok(())
    }

    fn test_all(&self, packages: &[TestedPackage], scratch: &Path, reports: Sender<Receiver<Vec<u8>>>) {
        let arguments = &self.reporter.arguments;
        // Benchmarks get the machine to themselves.
        let most_at_once = if arguments.value("bench").is_some() { 1 } else { self.session.config().jobs.get() };
        thread::scope(|scope| {
            let mut running = VecDeque::<thread::ScopedJoinHandle<()>>::new();
            for (index, package) in packages.iter().enumerate() {
                running.retain(|runner| !runner.is_finished());
                if running.len() >= most_at_once {
                    running.pop_front().map(thread::ScopedJoinHandle::join);
                }
                let (report, text) = mpsc::channel();
                if reports.send(text).is_err() || arguments.is_on("failfast") && self.has_failed.load(Relaxed) {
                    break;
                }
                let folder = scratch.join(index.to_string());
                let prepared = self.prepare(package, &folder, &report);
                running.push_back(scope.spawn(move || {
                    if !self.report(package, &prepared, &report) {
                        self.has_failed.store(true, Relaxed);
                    }
                    _ = fs::remove_dir_all(folder);
                }));
            }
        });
    }

    /// Builds the package's test program, and explains if it cannot.
    fn prepare(&self, package: &TestedPackage, folder: &Path, report: &Sender<Vec<u8>>) -> Prepared {
        let fail = |stage, error: &Error| {
            let text = format!("# {}\n{}", package.import_path, crate::describe(error));
            if self.options.json {
                events::report_build_failure(report, &package.import_path, &text);
            } else {
                eprint!("{text}");
            }
            Prepared::Failed(stage)
        };
        let graph = match &package.graph {
            Ok(graph) => graph,
            Err(error) => return fail("setup", error),
        };
        let prepared = self.session.build(graph).and_then(|build| {
            let Some(name) = &package.executable_name else { return Ok(Prepared::NoTestFiles) };
            let program = folder.join(name);
            let to_run = (!self.options.compile_only).then_some(&program);
            self.output_of(package).iter().chain(to_run).try_for_each(|path| build.link(graph.roots()[0], path))?;
            Ok(Prepared::Program(program))
        });
        prepared.unwrap_or_else(|error| fail("build", &error))
    }

    /// Returns whether the package passed.
    fn report(&self, package: &TestedPackage, prepared: &Prepared, report: &Sender<Vec<u8>>) -> bool {
        if self.options.compile_only && matches!(prepared, Prepared::Program(_)) {
            return true;
        }
        let write = |print: &mut dyn FnMut(&[u8])| self.reporter.report(package, prepared, print);
        if !self.options.json {
            return write(&mut |text| _ = report.send(text.to_vec()));
        }
        let is_built = !matches!(prepared, Prepared::Failed(_));
        events::convert(self.session.go(), &package.import_path, is_built, report, write).unwrap_or_else(|error| {
            eprintln!("llgo-rs: cannot convert the output to JSON: {error}");
            false
        })
    }
}
