//! What bad input is told.

use crate::*;

fn error_of(main: &str) -> String {
    Project::new(&[GO_MOD, ("main.go", main)]).fails(&["build"])
}

#[test]
fn type_errors_have_positions_and_come_in_order() {
    assert_eq!(
        error_of("package main\n\nfunc main() {\n\tprintln(missing)\n}\n"),
        "./main.go:4:10: undefined: missing\n"
    );
    assert_eq!(
        error_of("package main\n\nimport \"unsafe\"\n\nfunc main() {\n\tx := 1\n}\n"),
        "./main.go:3:8: \"unsafe\" imported and not used\n./main.go:6:2: declared and not used: x\n"
    );
}

#[test]
fn other_faults_in_source_have_positions() {
    for (main, message) in [
        ("package main\nfunc main() { if }\n", "./main.go:2:18: syntax error: "),
        ("package main\n", "./main.go:1:9: function main is undeclared in the main package"),
        ("package main\nfunc f()\nfunc main() {}\n", "./main.go:2:6: missing function body"),
        ("package main\n//go:linkname main x.y\nfunc main() {}\n", "./main.go:2:3: //go:linkname only allowed in"),
        (
            "package main\nimport _ \"embed\"\n//go:embed go.mod\nvar n int\nfunc main() {}\n",
            "./main.go:4:5: go:embed cannot",
        ),
        (
            "package main\nimport _ \"embed\"\n//go:embed gone\nvar s string\nfunc main() {}\n",
            "main.go:3:12: pattern gone",
        ),
        ("package main\nimport _ \"no/such\"\nfunc main() {}\n", "main.go:2:8: package no/such is not in std"),
        ("package main\nimport \"C\"\nfunc main() { C.absent() }\n", "main.go:3:15: could not determine what C.absent"),
    ] {
        assert_contains(&error_of(main), message);
    }
}

#[test]
fn each_broken_package_is_reported() {
    let project = Project::new(&[GO_MOD, ("a/a.go", "package a\nvar _ = x\n"), ("b/b.go", "package b\nvar _ = y\n")]);
    assert_eq!(project.fails(&["build", "./..."]), "a/a.go:2:9: undefined: x\nb/b.go:2:9: undefined: y\n");
}

#[test]
fn newer_features_are_refused_in_an_older_module() {
    let main = "package main\nfunc main() {\n\tfor range 3 {\n\t}\n}\n";
    let error = Project::new(&[("go.mod", "module app\ngo 1.21\n"), ("main.go", main)]).fails(&["build"]);
    assert_contains(&error, "./main.go:3:12: ");
    assert_contains(&error, "requires go1.22 or later");
}

#[test]
fn an_import_cycle_is_named() {
    let imports = |name: &str, other: &str| format!("package {name}\nimport _ \"example.com/app/{other}\"\n");
    let project = Project::new(&[GO_MOD, ("a/a.go", &imports("a", "b")), ("b/b.go", &imports("b", "a"))]);
    assert_contains(&project.fails(&["build", "./a"]), "import cycle not allowed");
}

#[test]
fn bad_command_lines_are_refused() {
    let project = Project::new(&[GO_MOD, HELLO]);
    assert_contains(&exits_with(2, &mut project.command(&["build", "-race"])), "-race");
    assert_contains(&exits_with(2, &mut project.command(&["build", "-O4"])), "4 is not in 0..=3");
    assert_contains(&exits_with(2, &mut project.command(&["run"])), "<PACKAGE>");
    assert_contains(&project.fails(&["build", "./absent"]), "directory not found");
}
