//! What an edit causes to be done again.

use crate::*;

#[test]
fn only_what_changed_is_rebuilt() {
    let library = |body: &str| format!("package lib\n\n//go:noinline\nfunc Print() {{ {body} }}\n");
    let main = "package main\nimport \"example.com/app/lib\"\nfunc main() { lib.Print() }\n";
    let project = Project::new(&[GO_MOD, ("main.go", main), ("lib/lib.go", &library("println(1)"))]);
    project.succeeds(&["build"]);

    let commands = project.succeeds(&["build", "-v", "-x"]);
    assert!(commands.lines().all(|line| line.contains("/go\" ")), "more than go ran:\n{commands}");

    project.write("lib/lib.go", &library("println(2)"));
    assert_eq!(project.succeeds(&["build", "-v"]), "example.com/app/lib\n");
    assert_eq!(project.output_of("app"), "2\n");

    // Its export data and summary change, but not the code of its importer.
    project.write("lib/more.go", "package lib\nfunc Unused() {}\n");
    assert_eq!(project.succeeds(&["build", "-v"]), "example.com/app/lib\n");
}

#[test]
fn importers_see_changes_to_constants_and_generic_bodies() {
    let library = |limit: u32, body: &str| {
        format!("package lib\nconst Limit = {limit}\n//go:noinline\nfunc Pick[T any](a, b T) T {{ return {body} }}\n")
    };
    let main = "package main\nimport \"example.com/app/lib\"\nfunc main() { println(lib.Pick(lib.Limit, 0)) }\n";
    let project = Project::new(&[GO_MOD, ("main.go", main)]);
    for (limit, body, output) in [(1, "a", "1\n"), (2, "a", "2\n"), (2, "b", "0\n")] {
        project.write("lib/lib.go", &library(limit, body));
        assert_eq!(project.succeeds(&["run", "."]), output);
    }
}

#[test]
fn a_damaged_or_missing_executable_is_linked_again() {
    let project = Project::new(&[GO_MOD, HELLO]);
    project.succeeds(&["build"]);
    project.write("app", "\x7fELF");
    project.succeeds(&["build"]);
    assert_eq!(project.output_of("app"), "hello\n");
    fs::remove_file(project.path("app")).unwrap();
    project.succeeds(&["build"]);
    assert_eq!(project.output_of("app"), "hello\n");
}

/// The files in a folder of `-emit-llvm` that define the function.
fn definers(project: &Project, symbol: &str) -> Vec<String> {
    let defines = |line: &str| line.starts_with("define") && line.contains(&format!("@\"{symbol}\"("));
    let files = project.list("ir/example.com/app").into_iter().filter(|name| !name.contains("unoptimized"));
    files.map(|name| project.read(&format!("ir/example.com/app/{name}"))).filter(|ir| ir.lines().any(defines)).collect()
}

#[test]
fn a_large_generic_instance_is_compiled_once() {
    let steps: String = (0..60).map(|step| format!("if v%{} == 1 {{ v = v*3 + {step} }}\n", step + 2)).collect();
    let generic =
        format!("package mix\nfunc Mix[T ~int](v T) T {{\ndefer func(int) {{}}(int(v))\n{steps}return v\n}}\n");
    let user = |name: &str, more: &str| {
        format!(
            "package {name}\nimport \"example.com/app/mix\"\n{more}\n//go:noinline\nfunc F(v int) int {{ return mix.Mix(v) }}\n"
        )
    };
    let main = "package main\nimport (\"example.com/app/a\"; \"example.com/app/b\")\nfunc main() { println(a.F(7), b.F(10)) }\n";
    let (a, b) = (user("a", ""), user("b", "type T struct{ s string }\nfunc G(t T) any { defer println(); return t }"));
    let project = Project::new(&[GO_MOD, ("main.go", main), ("mix/mix.go", &generic), ("a/a.go", &a), ("b/b.go", &b)]);
    project.succeeds(&["build", "-emit-llvm", "ir", "./a", "./b"]);
    let [first, second] = &definers(&project, "example.com/app/mix.Mix[int]")[..] else { panic!("each has one unit") };
    assert_eq!(first, second);
    assert_eq!(project.succeeds(&["run", "."]), project.output_with_gc(&[]));
}

/// Its units refer to each other's functions, methods, literals, variables and data.
#[test]
fn a_huge_package_is_compiled_in_units_whatever_the_number_of_jobs() {
    let table = (0..20).map(|n| n.to_string()).collect::<Vec<_>>().join(", ");
    let functions = (1..=700).map(|n| {
        format!(
            "type t{n} struct{{ v int }}\nfunc (t t{n}) get() int {{ return t.v + f{}(t.v%20) }}\n\
             func f{n}(i int) (r int) {{\ndefer func() {{ r += calls }}()\ntable := [...]int{{{table}}}\n\
             {}keep = t{n}{{table[i] + {n}}}\nreturn keep.get() % 1000\n}}\n",
            n - 1,
            "calls = calls*3%7 + i&1 - i>>2&1 + len(name)\n".repeat(6)
        )
    });
    let head = "package main\nvar calls, name = 0, \"n\"\nvar keep interface{ get() int }\n\
                func f0(int) int { return 1 }\nfunc main() { println(f700(3)) }\n";
    let project = Project::new(&[GO_MOD, ("main.go", &(head.to_owned() + &functions.collect::<String>()))]);
    for jobs in ["1", "4"] {
        let mut command = project.command(&["build", "-O0", "-p", jobs, "-o", jobs, "-emit-llvm", "ir"]);
        exits_with(0, command.env("LLGO_CACHE", format!("cache{jobs}")).env_remove("LLGO_VERIFY"));
    }
    assert!(project.path("ir/example.com/app#2.ll").exists(), "the package was not cut");
    assert!(fs::read(project.path("1")).unwrap() == fs::read(project.path("4")).unwrap());
    assert_eq!(project.output_of("1"), project.output_with_gc(&[]));
}

/// Files that have lain still for a while are known by their metadata.
#[test]
fn an_edit_that_keeps_a_files_size_and_time_is_noticed() {
    let project = Project::new(&[GO_MOD, HELLO]);
    let modified = fs::metadata(project.path("main.go")).unwrap().modified().unwrap();
    for greeting in ["hello", "howdy"] {
        project.write("main.go", &HELLO.1.replace("hello", greeting));
        fs::File::open(project.path("main.go")).unwrap().set_modified(modified).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(3100));
        assert_eq!(project.succeeds(&["run", "."]), format!("{greeting}\n"));
    }
}
