//! Other targets than the host, and outputs that depend on nothing but the source.

use crate::*;

const PROGRAM: (&str, &str) = (
    "main.go",
    "package main\n\nimport (\n\t\"runtime\"\n\n\t\"example.com/app/list\"\n)\n\n\
     func main() {\n\t_, file, _, _ := runtime.Caller(0)\n\tprintln(runtime.GOARCH, file, list.Of(1).Where())\n}\n",
);
const LIBRARY: (&str, &str) = (
    "list/list.go",
    "package list\n\nimport \"runtime\"\n\ntype List[T any] []T\n\nfunc Of[T any](v T) List[T] { return List[T]{v} }\n\n\
     func (l List[T]) Where() string {\n\t_, file, _, _ := runtime.Caller(0)\n\treturn file\n}\n",
);

#[test]
fn trimmed_builds_are_identical_on_every_target() {
    let projects = [1, 2].map(|_| Project::new(&[GO_MOD, PROGRAM, LIBRARY]));
    for (os, arch) in [("darwin", "amd64"), ("darwin", "arm64"), ("linux", "arm64"), ("linux", "amd64")] {
        // Each has a cache of its own, so that nothing is compiled just once.
        let [first, second] = [(&projects[0], "1"), (&projects[1], "3")].map(|(project, jobs)| {
            let mut command = project.command(&["build", "-trimpath", "-p", jobs]);
            exits_with(0, command.envs([("GOOS", os), ("GOARCH", arch)]).env("LLGO_CACHE", project.path(".cache")));
            fs::read(project.path("app")).unwrap()
        });
        assert!(first == second, "{os}/{arch}");
    }
    assert_eq!(projects[0].output_of("app"), "amd64 example.com/app/main.go example.com/app/list/list.go\n");
}

#[test]
fn another_architecture_runs_under_qemu() {
    let project = Project::new(&[GO_MOD, PROGRAM, LIBRARY]);
    assert!(exits_with(0, project.command(&["run", "."]).env("GOARCH", "arm64")).starts_with("arm64 /"));
}

#[test]
fn a_program_refuses_a_processor_below_its_level() {
    let project = Project::new(&[GO_MOD, HELLO]);
    for (settings, emulator, old) in [
        ([("GOARCH", "amd64"), ("GOAMD64", "v3")], "qemu-x86_64", "Nehalem"),
        ([("GOARCH", "arm64"), ("GOARM64", "v8.1")], "qemu-aarch64", "cortex-a53"),
    ] {
        exits_with(0, project.command(&["build"]).envs(settings));
        let on = |processor, code| {
            exits_with(code, Command::new(emulator).args(["-cpu", processor]).arg(project.path("app")))
        };
        assert_eq!(on("max", 0), "hello\n");
        assert_contains(&on(old, 1), "needs a newer processor");
    }
}
