//! Scripted runs of gdb, lldb and `go tool pprof` on the programs in `testdata/debug`.

use crate::{Project, assert_contains, common};
use object::{Object, ObjectSymbol, SymbolKind};
use std::{fs, process::Command};

const VARIABLES: &str = include_str!("../../../testdata/debug/variables/main.go");
const COROUTINE: &str = include_str!("../../../testdata/debug/coroutine/main.go");
const PROFILES: &str = include_str!("../../../testdata/debug/profiles/main.go");
const PRINTERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/llgo_printers.py");

/// A project whose executable is `app`.
fn built(source: &str, flags: &[&str]) -> Project {
    let project = Project::new(&[("main.go", source)]);
    project.succeeds(&[&["build", "-o", "app"], flags, &["main.go"]].concat());
    project
}

/// The place of the line that ends in `// label`.
fn place(source: &str, label: &str) -> String {
    let index = source.lines().position(|line| line.ends_with(&format!("// {label}"))).unwrap();
    format!("main.go:{}", index + 1)
}

#[track_caller]
fn tool(project: &Project, program: &str, arguments: &[&str]) -> String {
    let outcome = common::build(Command::new(program).current_dir(project.path("")).args(arguments)).unwrap();
    assert!(outcome.status.success(), "{program}: {}\n{}", outcome.status, outcome.output);
    outcome.output
}

/// Runs the commands, each of which must print all that is listed with it. `until LABEL` runs on to that line.
#[track_caller]
fn check_session(debugger: &str, source: &str, flags: &[&str], steps: &[(&str, &[&str])]) {
    const SEPARATOR: &str = "<next command>";
    let (is_gdb, project) = (debugger == "gdb", built(source, flags));
    let mut script = match is_gdb {
        true => format!("source {PRINTERS}\nset print frame-arguments all\nbreak main.main\nrun\n"),
        false => {
            format!("command script import {PRINTERS}\nsettings set target.disable-aslr false\nb main.main\nrun\n")
        }
    };
    for (command, _) in steps {
        script += &if is_gdb { format!("echo {SEPARATOR}\\n\n") } else { format!("# {SEPARATOR}\n") };
        script += &match command.strip_prefix("until ") {
            Some(label) => format!("tbreak {}\ncontinue\n", place(source, label)),
            None => format!("{command}\n"),
        };
    }
    project.write("script", &script);
    let flags = if is_gdb { ["-nx", "-batch", "-x"] } else { ["--no-lldbinit", "--batch", "--source"] };
    let output = tool(&project, debugger, &[&flags[..], &["script", "app"]].concat());
    let answers: Vec<_> = output.split(SEPARATOR).skip(1).collect();
    assert_eq!(answers.len(), steps.len(), "{output}");
    for (answer, (command, expected)) in answers.iter().zip(steps) {
        expected.iter().for_each(|part| assert!(answer.contains(part), "{command}: no {part:?} in:\n{output}"));
    }
}

#[test]
fn gdb_shows_every_variable_of_unoptimized_code() {
    let arguments = r#"origin={X = 1, Y = 2}, name="tri", sides=[]int len 3, cap 3 = {3, 4, 5}, scale=1.5"#;
    let steps: &[(&str, &[&str])] = &[
        ("until call", &["total := area("]),
        ("step", &["main.area (", arguments, "// entry"]),
        ("next", &["for i, side := range sides"]),
        ("until loop", &[]),
        ("info locals", &["i = 0", "side = 3", "total = 3"]),
        ("until locals", &[]),
        ("print shape", &[r#"{Name = "tri!", Corners = []main.Point len 2, cap 2 = {{X = 1, Y = 2}, {X = 3, Y = 4}}"#]),
        ("info locals", &["total = 26", "ok = true"]),
        ("backtrace", &["#0  main.area (", "#1 ", "in main.main ()", &place(VARIABLES, "call")]),
        ("print counter", &["= 41"]),
        ("print 'main.greeting'", &[r#"= "hello""#]),
        ("until shadowed", &[]),
        ("print x", &[r#"= "innerhello""#]),
        ("until closure", &["main.scopes.func1 ("]),
        ("info locals", &["calls = 1", "x = 5"]),
        ("until clause", &[]),
        ("print v", &["{X = 8, Y = 9}"]),
        ("until reassigned", &["x=7"]),
        ("until generic", &[r#"items=[]string len 3, cap 3 = {"a", "c", "b"}"#]),
        ("print best", &[r#"= "c""#]),
        ("until deep", &[]),
        ("backtrace", &["main.descend (depth=100)", "in main.main.func1 ()"]),
    ];
    check_session("gdb", VARIABLES, &["-O0"], steps);
}

#[test]
fn gdb_shows_the_live_variables_of_optimized_code() {
    let steps: &[(&str, &[&str])] = &[
        ("until locals", &[r#"origin={X = 1, Y = 2}, name="tri", sides=[]int len 3, cap 3 = {3, 4, 5}, scale=1.5"#]),
        ("info locals", &["total = 26", r#"shape = {Name = "tri!""#]),
        ("backtrace", &["#0  main.area (", "in main.main ()", &place(VARIABLES, "call")]),
        ("print greeting", &[r#"= "hello""#]),
        ("until generic", &[]),
        ("print best", &[r#"= "c""#]),
    ];
    check_session("gdb", VARIABLES, &[], steps);
}

#[test]
fn gdb_shows_a_resumed_coroutine() {
    for level in ["-O0", "-O2"] {
        let steps: &[(&str, &[&str])] = &[
            ("until resumed", &["main.fib", "n=6"]),
            ("until resumed", &[]),
            ("until resumed", &[]),
            ("info locals", &["a = 1", "b = 2"]),
            ("print __coro_frame", &["__resume_fn = ", "__promise = {", "value = 1}"]),
            ("backtrace", &["main.drain", "main.main"]),
        ];
        check_session("gdb", COROUTINE, &[level], steps);
    }
}

#[test]
fn lldb_shows_variables_and_coroutines() {
    let steps: &[(&str, &[&str])] = &[
        ("until call", &[]),
        ("step", &["main.area(", "// entry"]),
        ("until locals", &[]),
        ("frame variable", &["origin = (X = 1, Y = 2)", r#"name = "tri""#, "[2] = 5", "scale = 1.5", "total = 26"]),
        ("frame variable shape", &[r#"Name = "tri!""#, "[1] = (X = 3, Y = 4)"]),
        ("target variable counter knot", &["counter = 41"]),
        ("bt", &["main.area(", "main.main", &place(VARIABLES, "call")]),
    ];
    check_session("lldb-22", VARIABLES, &["-O0"], steps);
    let steps: &[(&str, &[&str])] =
        &[("until resumed", &[]), ("frame variable", &["a = 0", "b = 1", r#"label = "numbers""#, "__coro_frame = "])];
    check_session("lldb-22", COROUTINE, &["-O0"], steps);
}

#[test]
fn debug_info_does_not_change_the_code() {
    let code = |flags: &[&str]| {
        let bytes = fs::read(built(VARIABLES, flags).path("app")).unwrap();
        let file = object::File::parse(&*bytes).unwrap();
        let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
        let mut sizes: Vec<_> = functions.map(|symbol| (symbol.name().unwrap().to_owned(), symbol.size())).collect();
        sizes.sort();
        (sizes, file.section_by_name(".debug_info").is_some())
    };
    let ((described, has_dwarf), (plain, still_has_dwarf)) = (code(&[]), code(&["-ldflags=-w"]));
    assert!(has_dwarf && !still_has_dwarf);
    assert!(described.iter().any(|(name, _)| name == "main.area"), "perf needs Go's names: {described:?}");
    assert_eq!(described, plain);
}

/// The line of `go tool pprof -top` for a function: its own share, and that with its callees, in percent.
#[track_caller]
fn shares(report: &str, function: &str) -> [f64; 2] {
    let mut rows = report.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let row = rows.find(|row| row.get(5) == Some(&function)).unwrap_or_else(|| panic!("no {function} in:\n{report}"));
    [row[1], row[4]].map(|share| share.trim_end_matches('%').parse().unwrap())
}

#[test]
fn pprof_opens_every_profile() {
    let project = built(PROFILES, &[]);
    assert_eq!(tool(&project, project.path("app").to_str().unwrap(), &[]), "64\n");
    let pprof = |arguments: &[&str]| tool(&project, "go", &[&["tool", "pprof"], arguments].concat());
    let top = |profile| pprof(&["-top", "app", profile]);

    let cpu = top("cpu.pprof");
    assert!(shares(&cpu, "main.churn")[0] > 60.0 && shares(&cpu, "main.spin")[1] > 80.0, "{cpu}");
    assert!(shares(&pprof(&["-top", "-tagfocus=phase=labelled", "app", "cpu.pprof"]), "main.churn")[0] > 60.0);
    assert_contains(&pprof(&["-list=main.churn", "app", "cpu.pprof"]), "x = x*x + x>>7");
    assert!(shares(&top("deep.pprof"), "main.descend")[1] > 80.0);
    assert!(shares(&top("heap.pprof"), "main.hoard")[0] > 80.0);
    assert_contains(&pprof(&["-top", "-focus=main.idle", "app", "goroutine.pprof"]), "accounting for 7,");
    assert!(shares(&top("block.pprof"), "main.receive")[1] > 30.0);
    assert!(shares(&top("mutex.pprof"), "main.release")[1] > 90.0);
}

#[test]
fn test_writes_a_cpu_profile() {
    let test = "package app\nimport \"testing\"\nvar sink int\n\
                func TestSpin(t *testing.T) { for i := range 200_000_000 { sink = sink*sink + i } }\n";
    let project = Project::new(&[crate::GO_MOD, ("app_test.go", test)]);
    project.succeeds(&["test", "-cpuprofile", "cpu.pprof"]);
    let report = tool(&project, "go", &["tool", "pprof", "-top", "cpu.pprof"]);
    assert!(shares(&report, "example.com/app.TestSpin")[0] > 60.0, "{report}");
}
