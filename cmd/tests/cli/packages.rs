//! Which packages and files a command line means.

use crate::*;

const USES_GREET: (&str, &str) =
    ("main.go", "package main\nimport \"example.com/greet\"\nfunc main() { println(greet.Word()) }\n");

fn greet(word: &str) -> String {
    format!("package greet\nfunc Word() string {{ return {word:?} }}\n")
}

#[test]
fn a_replaced_module_is_used() {
    let go_mod = "module app\ngo 1.26\nrequire example.com/greet v1.0.0\nreplace example.com/greet => ./local\n";
    let project = Project::new(&[
        ("go.mod", go_mod),
        USES_GREET,
        ("local/go.mod", "module example.com/greet\n"),
        ("local/greet.go", &greet("replaced")),
    ]);
    assert_eq!(project.succeeds(&["run", "."]), "replaced\n");
}

#[test]
fn a_workspace_joins_modules() {
    let project = Project::new(&[
        ("go.work", "go 1.26\nuse ./app\nuse ./greet\n"),
        ("app/go.mod", GO_MOD.1),
        ("app/main.go", USES_GREET.1),
        ("greet/go.mod", "module example.com/greet\ngo 1.26\n"),
        ("greet/greet.go", &greet("workspace")),
    ]);
    assert_eq!(project.succeeds(&["run", "./app"]), "workspace\n");
}

#[test]
fn a_vendor_folder_is_used() {
    let project = Project::new(&[
        ("go.mod", "module app\ngo 1.26\nrequire example.com/greet v1.0.0\n"),
        USES_GREET,
        ("vendor/modules.txt", "# example.com/greet v1.0.0\n## explicit; go 1.26\nexample.com/greet\n"),
        ("vendor/example.com/greet/greet.go", &greet("vendored")),
    ]);
    assert_eq!(project.succeeds(&["run", "."]), "vendored\n");
}

#[test]
fn tags_choose_files() {
    let project = Project::new(&[
        GO_MOD,
        ("main.go", "package main\nfunc main() { println(edition) }\n"),
        ("free.go", "//go:build !(pro && fast)\n\npackage main\nconst edition = \"free\"\n"),
        ("pro.go", "//go:build pro && fast\n\npackage main\nconst edition = \"pro\"\n"),
    ]);
    assert_eq!(project.succeeds(&["run", "."]), "free\n");
    assert_eq!(project.succeeds(&["run", "-tags", "pro,fast", "."]), "pro\n");
    assert_eq!(project.succeeds(&["run", "--tags=pro", "."]), "free\n");
}

#[test]
fn each_module_has_its_language_version() {
    let main = "package main\nfunc main() {\n\tvar first *int\n\tfor i := 0; i < 3; i++ {\n\
                \t\tif first == nil { first = &i }\n\t}\n\tprintln(*first)\n}\n";
    let project = Project::new(&[("go.mod", "module app\ngo 1.21\n"), ("main.go", main)]);
    assert_eq!(project.succeeds(&["run", "."]), "3\n");
    project.write("go.mod", "module app\ngo 1.22\n");
    assert_eq!(project.succeeds(&["run", "."]), "0\n");
}

#[test]
fn files_are_embedded() {
    let main = r#"package main

import (
	"embed"
	"io/fs"
)

//go:embed "a note.txt"
var text string

//go:embed assets/z.txt
var data []byte

//go:embed assets
var visible embed.FS

//go:embed all:assets
var all embed.FS

func list(tree embed.FS) {
	fs.WalkDir(tree, ".", func(path string, _ fs.DirEntry, _ error) error {
		contents, _ := tree.ReadFile(path)
		print(path, "=", string(contents), " ")
		return nil
	})
	println()
}

func main() {
	data[0]++
	println(text, string(data), cap(data))
	list(visible)
	list(all)
}
"#;
    let assets = [("a note.txt", "note"), ("assets/z.txt", "a"), ("assets/deep/b.txt", "b"), ("assets/.hidden", "h")];
    let project = Project::new(&[&[GO_MOD, ("main.go", main)][..], &assets].concat());
    let rest = "assets/deep= assets/deep/b.txt=b assets/z.txt=a \n";
    assert_eq!(
        project.succeeds(&["run", "."]),
        format!("note b 1\n.= assets= {rest}.= assets= assets/.hidden=h {rest}")
    );
    project.write("a note.txt", "edited");
    assert!(project.succeeds(&["run", "."]).starts_with("edited b"));
}

#[test]
fn generic_bodies_come_from_indirect_imports() {
    let boxes = "package box\ntype Box[T any] struct{ V T }\nvar calls int\nfunc count() int { calls++; return calls }\n\
                 func (b Box[T]) Get() (T, int) { return b.V, count() }\n";
    let project = Project::new(&[
        GO_MOD,
        ("box/box.go", boxes),
        ("shop/shop.go", "package shop\nimport \"example.com/app/box\"\nvar Item = box.Box[string]{V: \"tea\"}\n"),
        ("main.go", "package main\nimport \"example.com/app/shop\"\nfunc main() { println(shop.Item.Get()) }\n"),
    ]);
    assert_eq!(project.succeeds(&["run", "."]), "tea 1\n");
}

#[test]
fn packages_are_initialized_by_name_once_ready() {
    let announces =
        |name: &str, imports: &str| format!("package {name}\n{imports}\nfunc init() {{ print({name:?}) }}\n");
    let main = "package main\nimport (_ \"example.com/app/c\"; _ \"example.com/app/b\"; _ \"example.com/app/a\")\n\
                func main() { println() }\n";
    let project = Project::new(&[
        GO_MOD,
        ("main.go", main),
        ("a/a.go", &announces("a", "import _ \"example.com/app/z\"")),
        ("b/b.go", &announces("b", "import _ \"example.com/app/y\"")),
        ("c/c.go", &announces("c", "")),
        ("y/y.go", "package y\n"),
        ("z/z.go", &announces("z", "")),
    ]);
    assert_eq!(project.succeeds(&["run", "."]), "bcza\n");
}

#[test]
fn run_takes_files_and_passes_arguments_on() {
    let main = "package main\nimport \"os\"\n\
                func main() { for _, a := range os.Args[1:] { print(a, separator) }; os.Exit(len(os.Args) - 1) }\n";
    let project = Project::new(&[("a.go", main), ("b.go", "package main\nconst separator = \"|\"\n")]);
    assert_eq!(project.succeeds(&["run", "a.go", "b.go"]), "");
    assert_eq!(project.fails(&["run", "-O0", "a.go", "b.go", "-v", "--", "x y.go"]), "-v|--|x y.go|exit status 3\n");
}

#[test]
fn long_tables_of_constants_have_the_values_that_gc_gives_them() {
    let rows = |row: &dyn Fn(i64) -> String| (0..1001).map(|n| row(n) + ",\n").collect::<String>();
    let main = format!(
        "package main\ntype row struct {{ a int8; _ int16; s string; f float32; c complex128; on bool; more []uint16; p *int }}\n\
         var first, numbers = numbers[1], []int32{{{}}}\nvar keyed = [...]float64{{{}}}\nvar rows = []row{{{}}}\n\
         var mixed = []any{{{}}}\nvar nested = struct{{ n int; of [][2]byte }}{{of: [][2]byte{{{}}}, n: 'x'}}\n\
         func main() {{\nnumbers[0]++\nprintln(first, cap(numbers), len(keyed), len(rows), nested.n, len(nested.of))\n\
         for i := 0; i <= 1000; i += 125 {{\nr := rows[i]\nr.more[0]++\n\
         println(numbers[i], keyed[2*i], keyed[i], r.a, r.s, r.f, r.c, r.on, len(r.more), r.more[0], r.more[2], r.p, mixed[i].(int), nested.of[i][1])\n}}\n}}\n",
        rows(&|n| format!("{}", 500 - n * n)),
        rows(&|n| format!("{}: {n}", 2000 - 2 * n)),
        rows(&|n| format!(
            "{{more: []uint16{{2: {n}}}, s: \"r{n}\", a: -{}, f: {n}.1, c: {n}i, on: {n} > 400}}",
            n % 100
        )),
        rows(&|n| n.to_string()),
        rows(&|n| format!("{{1, {}}}", n % 256)),
    );
    let project = Project::new(&[GO_MOD, ("main.go", &main)]);
    let expected = project.output_with_gc(&[]);
    assert_eq!(project.succeeds(&["run", "."]), expected);
}
