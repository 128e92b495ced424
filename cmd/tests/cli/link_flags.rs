//! `-ldflags`.

use crate::*;
use object::{Object, ObjectSymbol};

#[test]
fn strings_are_set_as_with_gc() {
    let main = "package main\nimport \"example.com/app/lib.v1\"\nvar unset, folded, computed = *new(string), \"old\", lib.Join(\"a\")\n\
                var bare string\nvar copied, table = folded, [2]string{folded, bare}\nvar number = 1\n\
                func main() { println(bare, folded, computed, copied, table[0], table[1], lib.Name, lib.Get(), number) }\n";
    let library = "package lib\nvar Name, hidden = \"name\", \"hidden\"\nfunc Get() string { return hidden }\n\
                   //go:noinline\nfunc Join(s string) string { return s + Name }\n";
    let project = Project::new(&[GO_MOD, ("main.go", main), ("lib.v1/lib.go", library)]);
    let flags = "-X main.bare=first -X 'main.bare=a b' -X=main.folded=new -X main.computed=x -X main.absent=x \
                 -X example.com/app/lib.v1.Name=é=1 -X example.com/app/lib.v1.hidden=";
    let expected = project.output_with_gc(&["-ldflags", flags]);
    assert_eq!(expected, "a b new aé=1 new new a b é=1  1\n");
    for level in ["-O0", "-O2"] {
        assert_eq!(project.succeeds(&["run", level, "-ldflags", flags, "."]), expected);
    }
    assert_eq!(project.succeeds(&["run", "."]), " old aname old old  name hidden 1\n");
    assert_contains(
        &exits_with(0, project.command(&["run", "."]).env("GOFLAGS", "'-ldflags=-X main.bare=b'")),
        "b old",
    );
    assert_contains(
        &project.fails(&["build", "-ldflags=-X main.number=2"]),
        "-X cannot set main.number: its type is int",
    );
    assert_contains(
        &exits_with(2, &mut project.command(&["build", "-ldflags=-race"])),
        "does not support the linker flag -race",
    );
}

#[test]
fn programs_with_c_can_be_stripped() {
    let main = "package main\n\n// int twice(int n) { return 2 * n; }\nimport \"C\"\n\nfunc main() { panic(int(C.twice(21))) }\n";
    let project = Project::new(&[GO_MOD, ("main.go", main)]);
    for (flags, expected) in [("", [true, true]), ("-w", [false, true]), ("-s", [false, false])] {
        project.succeeds(&["build", "-ldflags", flags]);
        assert_eq!(has_dwarf_and_symbols(&project), expected, "with {flags:?}");
        let report = exits_with(2, &mut Command::new(project.path("app")));
        assert_contains(&report, "panic: 42");
        assert_contains(&report, "main.go:6");
    }
}

#[test]
fn darwin_programs_can_be_stripped() {
    let project = Project::new(&[GO_MOD, HELLO]);
    for arch in ["amd64", "arm64"] {
        let names_go_code = ["", "-s"].map(|flags| {
            exits_with(0, project.command(&["build", "-ldflags", flags]).envs([("GOOS", "darwin"), ("GOARCH", arch)]));
            let bytes = fs::read(project.path("app")).unwrap();
            let file = object::File::parse(&*bytes).unwrap();
            file.symbols().any(|symbol| symbol.name().unwrap().ends_with("main.main"))
        });
        assert_eq!(names_go_code, [true, false], "on {arch}");
    }
}

fn has_dwarf_and_symbols(project: &Project) -> [bool; 2] {
    let bytes = fs::read(project.path("app")).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    [".debug_line", ".symtab"].map(|section| file.section_by_name(section).is_some())
}

#[test]
fn stripped_programs_keep_their_tracebacks() {
    let project = Project::new(&[GO_MOD, ("main.go", "package main\n\nfunc main() { panic(1) }\n")]);
    for (flags, expected) in [("", [true, true]), ("-w", [false, true]), ("-s", [false, false])] {
        project.succeeds(&["build", "-ldflags", flags]);
        assert_eq!(has_dwarf_and_symbols(&project), expected, "with {flags:?}");
        assert_contains(&exits_with(2, &mut Command::new(project.path("app"))), "main.go:3");
    }
}
