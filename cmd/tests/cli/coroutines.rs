//! Where package `llgo/async` comes from, and what a misplaced suspension is told.

use crate::*;

const HEADER: &str = "package main\n\nimport \"llgo/async\"\n\ntype P = *async.Promise[int]\n\nfunc main() {}\n\n";

#[test]
fn misplaced_suspensions_have_positions() {
    for (function, message) in [
        ("func f(p P) int { return p.Await() }", "9:28: Await outside a coroutine"),
        ("var p P; var n = p.Await()", "9:20: Await outside a coroutine"),
        ("func f() (co P) { defer func() { co.Yield(1) }(); return }", "9:37: Yield outside a coroutine"),
        ("func f() (co P) { defer co.Suspend(); return }", "9:28: Suspend cannot be the call of a defer or go"),
        ("func f(p P) P { go p.Await(); return nil }", "9:22: Await cannot be the call of a defer or go"),
        ("func f() (co P) { _ = co.Yield; return }", "9:26: Yield must be called directly"),
        ("func f(p P) P { P.Await(p); return nil }", "9:19: Await must be called directly"),
        ("func f(p P) (co P) { p.Return(1); return }", "9:24: Return must be called on the enclosing function's named"),
        ("func f(p P) P { p.Await(); return p }", "9:28: a coroutine returns its own promise"),
        ("func f(p P) (co P) { co = p; co.Suspend(); return }", "9:22: cannot assign to co"),
        ("func f() (co P) { _ = &co; co.Suspend(); return }", "9:23: cannot take the address of co"),
        (
            "type Y func() bool; func f(s func(Y)) (co P) { for range s { co.Suspend() }; return }",
            "9:58: a coroutine cannot suspend in a loop over func(",
        ),
    ] {
        let project = Project::new(&[GO_MOD, ("main.go", &format!("{HEADER}{function}\n"))]);
        assert_contains(&project.fails(&["build"]), &format!("./main.go:{message}"));
    }
}

#[test]
fn another_missing_package_is_reported_alone() {
    let main = "package main\n\nimport (\n\t_ \"llgo/async\"\n\t_ \"no/such\"\n)\n\nfunc main() {}\n";
    let error = Project::new(&[GO_MOD, ("main.go", main)]).fails(&["build"]);
    assert_contains(&error, "package no/such is not in std");
    assert!(!error.contains("llgo/async"), "{error}");
}

#[test]
fn a_workspace_lets_go_tools_resolve_the_package() {
    let module = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/go/llgo").canonicalize().unwrap();
    let workspace = format!("go 1.26\n\nuse .\nuse {}\n", module.display());
    let main = HEADER.replace("func main() {}", "func main() { println(g.Value()) }")
        + "var g = one()\n\nfunc one() (co P) {\n\tco.Yield(1)\n\treturn\n}\n";
    let project = Project::new(&[GO_MOD, ("go.work", &workspace), ("main.go", &main)]);
    exits_with(0, Command::new("go").args(["vet", "."]).current_dir(project.path("")));
    assert_eq!(project.succeeds(&["run", "."]), "1\n");
}
