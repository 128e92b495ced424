//! Whatever befalls the cache, the next build is right. Each test has a cache of its own, and builds at `-O0`.

use crate::*;
use std::{
    collections::BTreeMap,
    os::unix::process::CommandExt,
    process::Stdio,
    thread,
    time::{Duration, Instant, SystemTime},
};

const MAIN: &str =
    "package main\nimport \"example.com/app/lib\"\nfunc main() { println(lib.Twice(21), lib.Seven()) }\n";
const LIB: &str = "package lib\nfunc Twice[T ~int](v T) T { return v * 2 }\nfunc Seven() int\n";
const ASSEMBLY: &str = "TEXT ·Seven(SB),4,$0-8\n\tMOVQ $7, ret+0(FP)\n\tRET\n";
const OUTPUT: &str = "42 7\n";

/// A program whose build makes entries of every kind.
fn project() -> Project {
    Project::new(&[GO_MOD, ("main.go", MAIN), ("lib/lib.go", LIB), ("lib/lib_amd64.s", ASSEMBLY)])
}

fn build(project: &Project, flags: &[&str]) -> Command {
    let mut command = project.command(&["build", "-O0"]);
    command.args(flags).env("LLGO_CACHE", project.path("cache")).env_remove("LLGO_VERIFY");
    command
}

#[track_caller]
fn assert_next_build_is_right(project: &Project) {
    _ = fs::remove_file(project.path("app"));
    assert_eq!(exits_with(0, &mut build(project, &[])), "");
    assert_eq!(project.output_of("app"), OUTPUT);
}

/// The files of the cache, by all that follows the first dot in their names.
fn entries(project: &Project) -> BTreeMap<String, Vec<PathBuf>> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for folder in project.list("cache").iter().filter(|name| name.len() == 2).map(|name| format!("cache/{name}")) {
        for name in project.list(&folder) {
            kinds.entry(name.split_once('.').unwrap().1.to_owned()).or_default().push(project.path(&folder).join(name));
        }
    }
    kinds
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit.max(1)
    }

    /// Cuts the file short, or flips a bit in it.
    fn damage(&mut self, file: &Path) {
        let mut bytes = fs::read(file).unwrap();
        let (place, bit) = (self.below(bytes.len()), 1 << self.below(8));
        match bytes.get_mut(place) {
            Some(byte) if self.below(2) == 0 => *byte ^= bit,
            _ => bytes.truncate(place),
        }
        fs::write(file, bytes).unwrap();
    }
}

#[test]
fn damaged_entries_of_every_kind_are_made_again() {
    let (project, mut random) = (project(), Random(1));
    assert_next_build_is_right(&project);
    let kinds = entries(&project);
    for kind in ["ssa", "types", "summary", "o", "exe", "a", "assembly.o", "compiled", "library"] {
        assert!(kinds.contains_key(kind), "no entry is a {kind}");
    }
    for (round, (kind, files)) in kinds.iter().filter(|(kind, _)| !kind.ends_with("sum")).enumerate() {
        let before: Vec<_> = files.iter().map(|file| fs::read(file).unwrap()).collect();
        files.iter().for_each(|file| random.damage(file));
        if kind == "go" {
            // Our own source files are read only when their packages are exported.
            kinds["exported"].iter().for_each(|file| random.damage(file));
        }
        // An edit has the build read what its imports left.
        project.write("main.go", &format!("{MAIN}var edit{round} int\n"));
        assert_next_build_is_right(&project);
        let mended = files.iter().zip(before).filter(|(file, before)| fs::read(file).unwrap() == *before);
        assert!(kind == "linked" || mended.count() > 0, "no {kind} was made again");
    }
    kinds
        .iter()
        .filter(|(kind, _)| kind.ends_with("sum"))
        .flat_map(|(_, seals)| seals)
        .for_each(|seal| random.damage(seal));
    assert_next_build_is_right(&project);
}

#[test]
fn a_build_may_be_killed_at_any_moment() {
    let (project, mut random) = (project(), Random(2));
    let start = Instant::now();
    assert!(common::run(&mut build(&project, &[])).unwrap().status.success());
    let cold_build = start.elapsed();
    for signal in [libc::SIGKILL, libc::SIGINT] {
        exits_with(0, project.command(&["clean", "-cache"]).env("LLGO_CACHE", project.path("cache")));
        // Each build goes on from where the last was stopped.
        for _ in 0..8 {
            _ = fs::remove_file(project.path("app"));
            let mut child = build(&project, &[]).stderr(Stdio::piped()).process_group(0).spawn().unwrap();
            thread::sleep(cold_build.mul_f64(random.below(400) as f64 / 1000.0));
            // SAFETY: the child has not been waited for, so the group is still its own.
            unsafe { libc::killpg(child.id() as i32, signal) };
            let complaints = std::io::read_to_string(child.stderr.take().unwrap()).unwrap();
            child.wait().unwrap();
            assert!(!complaints.contains("panicked"), "{complaints}");
            if project.path("app").exists() {
                assert_eq!(project.output_of("app"), OUTPUT);
            }
        }
        assert_next_build_is_right(&project);
    }
}

#[test]
fn four_builds_fill_one_cache_at_once() {
    let project = &project();
    thread::scope(|scope| {
        for name in ["a", "b", "c", "c"] {
            scope.spawn(move || {
                let outcome = common::run(&mut build(project, &["-o", name])).unwrap();
                assert!(outcome.status.success() && outcome.output.is_empty(), "{}", outcome.output);
            });
        }
    });
    ["a", "b", "c"].iter().for_each(|name| assert_eq!(project.output_of(name), OUTPUT));
    assert_eq!(exits_with(0, &mut build(project, &["-v"])), "");
}

/// A limit on the size of files makes writes fail halfway, as a full disk does.
#[test]
fn writes_that_fail_leave_nothing_broken() {
    let project = project();
    assert_next_build_is_right(&project);
    for kinds in [&["exe"][..], &["ssa", "exported"], &["o"], &["a"], &[]] {
        kinds
            .iter()
            .flat_map(|kind| entries(&project).remove(*kind).unwrap())
            .for_each(|it| fs::remove_file(it).unwrap());
        fs::remove_file(project.path("app")).unwrap();
        let limit_files = || {
            let limit = libc::rlimit { rlim_cur: 20_000, rlim_max: 20_000 };
            // SAFETY: both calls only change settings of the new process.
            unsafe { (libc::signal(libc::SIGXFSZ, libc::SIG_IGN), libc::setrlimit(libc::RLIMIT_FSIZE, &limit)) };
            Ok(())
        };
        let mut limited = build(&project, &[]);
        // SAFETY: the closure neither allocates nor locks.
        let error = exits_with(1, unsafe { limited.pre_exec(limit_files) });
        assert!(!error.contains("panicked") && !error.contains("internal error"), "{error}");
        assert!(!project.path("app").exists());
        assert_eq!(project.list("cache/tmp"), [""; 0]);
        assert_next_build_is_right(&project);
    }
}

#[test]
fn trimming_and_cleaning_remove_only_what_they_should() {
    let project = project();
    assert_next_build_is_right(&project);
    let (unused, recent) = (format!("cache/00/{}.o", "0".repeat(64)), format!("cache/00/{}.o", "1".repeat(64)));
    let (left_over, foreign) = ("cache/tmp/llgo-rs-killed", ["cache/tmp/notes", "cache/00/notes.txt", "cache/notes"]);
    let days_ago = |name: &str, days: u32| {
        let time = SystemTime::now() - Duration::from_secs(24 * 60 * 60) * days;
        fs::File::open(project.path(name)).unwrap().set_modified(time).unwrap();
    };
    for (name, days) in [(&*unused, 6), (&recent, 4), (left_over, 2)].into_iter().chain(foreign.map(|name| (name, 9))) {
        project.write(name, "");
        days_ago(name, days);
    }
    // It was made long ago, but is in use.
    let old_seal = entries(&project).remove("exe.sum").unwrap().remove(0);
    days_ago(old_seal.to_str().unwrap(), 9);
    days_ago("cache/llgo-rs-trimmed", 2);
    assert_eq!(exits_with(0, &mut build(&project, &["-v"])), "");
    assert_eq!([&*unused, left_over, &recent].map(|name| project.path(name).exists()), [false, false, true]);
    assert!(old_seal.exists());

    exits_with(0, project.command(&["clean", "-cache"]).env("LLGO_CACHE", "cache"));
    assert_eq!(entries(&project).into_keys().collect::<Vec<_>>(), ["txt"]);
    assert!(foreign.iter().all(|name| project.path(name).exists()));
}

#[test]
fn a_cache_program_shares_entries() {
    let (project, mut random) = (project(), Random(3));
    project.write("program/main.go", include_str!("cache_program.go"));
    exits_with(0, Command::new("go").args(["build", "-o", "cache program", "./program"]).current_dir(project.path("")));
    fs::create_dir(project.path("shared")).unwrap();
    let program = format!("'{}' '{}'", project.path("cache program").display(), project.path("shared").display());
    let compiled_on_new_machine = || {
        _ = (fs::remove_dir_all(project.path("cache")), fs::remove_file(project.path("app")));
        // go would keep its index of packages there too, and does not survive damage to that.
        let printed = exits_with(0, build(&project, &["-v"]).env("GOCACHEPROG", &program).env("GODEBUG", "goindex=0"));
        assert_eq!(project.output_of("app"), OUTPUT);
        assert!(!printed.contains("warning"), "{printed}");
        printed
    };
    assert_contains(&compiled_on_new_machine(), "example.com/app/lib\n");
    assert_eq!(compiled_on_new_machine(), "");
    project.list("shared").iter().for_each(|name| random.damage(&project.path("shared").join(name)));
    assert_contains(&compiled_on_new_machine(), "example.com/app/lib\n");
}
