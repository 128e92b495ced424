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
