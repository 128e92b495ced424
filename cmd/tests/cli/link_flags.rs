//! `-ldflags`.

use crate::*;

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
fn stripped_programs_keep_their_tracebacks() {
    let project = Project::new(&[GO_MOD, ("main.go", "package main\n\nfunc main() { panic(1) }\n")]);
    for (flags, expected) in [("", [true, true]), ("-w", [false, true]), ("-s", [false, false])] {
        project.succeeds(&["build", "-ldflags", flags]);
        let bytes = fs::read(project.path("app")).unwrap();
        let has = |section: &str| bytes.windows(section.len()).any(|window| window == section.as_bytes());
        assert_eq!([".debug_line", ".symtab"].map(has), expected, "with {flags:?}");
        assert_contains(&exits_with(2, &mut Command::new(project.path("app"))), "main.go:3");
    }
}
