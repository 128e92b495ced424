//! The machine that llgo-rs finds itself on.

use crate::*;
use std::{
    env,
    os::unix::fs::{PermissionsExt, symlink},
};

/// Makes the first of the tools that is installed available in the project's `bin`.
fn provide(project: &Project, names: &[&str]) {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
    let mut candidates = names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    let tool = candidates.find(|tool| tool.is_file()).unwrap();
    fs::create_dir_all(project.path("bin")).unwrap();
    symlink(&tool, project.path("bin").join(tool.file_name().unwrap())).unwrap();
}

const LINKERS: [&str; 2] = ["ld.lld-22", "ld.lld"];

fn error_with_own_tools(project: &Project) -> String {
    exits_with(1, project.command(&["build"]).env("PATH", project.path("bin")))
}

#[test]
fn missing_tools_are_reported_with_the_fix() {
    let project = Project::new(&[GO_MOD, HELLO]);
    assert_contains(&error_with_own_tools(&project), "cannot find the go command: install Go 1.26");
    provide(&project, &["go"]);
    assert_contains(&error_with_own_tools(&project), "apt install lld-22");
}

#[test]
fn another_go_release_is_refused() {
    let settings = r#""GOROOT":"/go","GOOS":"linux","GOARCH":"amd64","GOEXPERIMENT":"","GOFLAGS":"""#;
    let old_go = format!("#!/bin/sh\necho '{{\"GOVERSION\":\"go1.22.1\",\"GOFIPS140\":\"\",{settings}}}'\n");
    let project = Project::new(&[GO_MOD, HELLO, ("bin/go", &old_go)]);
    fs::set_permissions(project.path("bin/go"), fs::Permissions::from_mode(0o755)).unwrap();
    provide(&project, &LINKERS);
    let error = error_with_own_tools(&project);
    assert_contains(&error, "Go 1.26 is needed");
    assert_contains(&error, "is go1.22.1: install Go 1.26");
}

#[test]
fn other_targets_are_refused() {
    let project = Project::new(&[GO_MOD, HELLO]);
    assert_contains(&exits_with(1, project.command(&["build"]).env("GOARCH", "386")), "cannot build for linux/386");
    assert_contains(
        &exits_with(1, project.command(&["build"]).env("GOOS", "windows")),
        "cannot build for windows/amd64",
    );
    assert_contains(&exits_with(1, project.command(&["build"]).env("GOAMD64", "v9")), "GOAMD64");
}

#[test]
fn odd_paths_and_line_endings_work() {
    let main = "\u{feff}package main\r\n\r\n//go:noinline\r\nfunc id[T any](v T) T { return v }\r\n\
                func main() {\r\n\tprintln(len(id(`a\r\nb`)))\r\n}\r\n";
    let project = Project::new(&[("mes prés $HOME/go.mod", GO_MOD.1), ("mes prés $HOME/été.go", main)]);
    let mut command = project.command(&["build", "-o", "../@out -x/l'appli"]);
    exits_with(0, command.current_dir(project.path("mes prés $HOME")));
    assert_eq!(project.output_of("@out -x/l'appli"), "3\n");
}

/// The copy has only `go` and the linker to call on, and an empty cache with a name that needs quoting.
#[test]
fn a_copy_of_the_executable_works_alone() {
    let project = Project::new(&[GO_MOD, HELLO]);
    provide(&project, &["go"]);
    provide(&project, &LINKERS);
    // A copy written by this process could be held open by a child that another test is forking.
    exits_with(0, Command::new("cp").arg(common::LLGO_RS).arg(project.path("bin")));
    let mut command = common::llgo_rs(project.path("bin/llgo-rs"));
    command.current_dir(project.path(".")).args(["build", "-O0", "-x"]);
    let commands = exits_with(0, command.env("PATH", project.path("bin")).env("LLGO_CACHE", r#"a "new" \cache"#));

    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    assert!(!commands.contains(checkout.to_str().unwrap()), "the checkout was used:\n{commands}");
    assert_eq!(project.output_of("app"), "hello\n");
}
