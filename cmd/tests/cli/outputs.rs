//! What `build` writes, and where.

use crate::*;

const LIBRARY: (&str, &str) = ("lib/lib.go", "package lib\nfunc Twice(n int) int { return 2 * n }\n");

#[test]
fn executables_are_named_as_go_names_them() {
    let project = Project::new(&[("go.mod", "module example.com/tool/v2\ngo 1.26\n"), HELLO]);
    assert_eq!(project.succeeds(&["build"]), "");
    assert_eq!(project.succeeds(&["build", "main.go"]), "");
    assert_eq!(project.list("."), ["go.mod", "main", "main.go", "tool"]);
    assert_eq!(project.output_of("tool"), "hello\n");
}

#[test]
fn libraries_and_several_commands_are_only_compiled() {
    let project = Project::new(&[GO_MOD, LIBRARY, ("one/main.go", HELLO.1), ("two/main.go", HELLO.1)]);
    project.succeeds(&["build", "./lib"]);
    project.succeeds(&["build", "./..."]);
    project.succeeds(&["build", "unicode/utf8"]);
    project.succeeds(&["build", "-o", "/dev/null", "./..."]);
    assert_eq!(project.list("."), ["go.mod", "lib", "one", "two"]);

    project.succeeds(&["build", "-o", "bin/", "./..."]);
    assert_eq!(project.list("bin"), ["one", "two"]);
    assert_contains(&project.fails(&["build", "-o", "file", "./..."]), "cannot write multiple packages");
    assert_contains(&project.fails(&["build", "-o", "file", "./lib"]), "-o needs a main package");
    assert_contains(&project.fails(&["build", "./one"]), "already exists and is a directory");
    assert_contains(&project.fails(&["run", "./lib"]), "is not a main package");
}

#[test]
fn a_source_file_is_never_overwritten() {
    let project = Project::new(&[GO_MOD, HELLO]);
    assert_contains(&project.fails(&["build", "-o", "main.go"]), "already exists and is not an executable");
    assert_eq!(project.read("main.go"), HELLO.1);
}

#[test]
fn a_failed_link_leaves_the_old_executable() {
    let project = Project::new(&[GO_MOD, HELLO]);
    project.succeeds(&["build"]);
    let main =
        "package main\nimport _ \"unsafe\"\n//go:linkname gone nowhere.gone\nfunc gone()\nfunc main() { gone() }\n";
    project.write("main.go", main);
    assert_contains(&project.fails(&["build"]), "defined nowhere:\n\tnowhere.gone, used by main.main");
    assert_eq!(project.list("."), ["app", "go.mod", "main.go"]);
    assert_eq!(project.output_of("app"), "hello\n");
}

#[test]
fn llvm_ir_is_written_for_each_package_at_each_level() {
    let project = Project::new(&[GO_MOD, LIBRARY]);
    for level in ["-O0", "-O1", "-O2", "-O3"] {
        project.succeeds(&["build", level, "-p", "1", "-emit-llvm", &level[1..], "./lib"]);
        assert_contains(&project.read(&format!("{}/example.com/app/lib.ll", &level[1..])), "example.com/app/lib.Twice");
    }
}
