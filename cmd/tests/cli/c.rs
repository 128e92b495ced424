//! Packages with C: libraries for C programs, rebuilds, and what goes wrong.

use crate::*;

const EXPORTS: &str = r#"package main

import "C"
import "runtime"

var greeting = string([]byte("hello"))

//export Measure
func Measure(text *C.char, times C.int) C.int {
	total := make(chan int)
	go func() { total <- len(greeting+C.GoString(text)) * int(times) }()
	if times%64 == 0 {
		runtime.GC()
	}
	return C.int(<-total)
}

//export Survive
func Survive() (recovered bool) {
	defer func() { recovered = recover() != nil }()
	var missing *int
	return *missing == 0
}

func main() { panic("a library's main does not run") }
"#;

const HOST: &str = r#"#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include "../libapp.h"

static volatile int interrupted;
static void note(int signal) { interrupted = 1; }

static void *work(void *sum) {
	for (int i = 0; i < 500; i++) *(long *)sum += Measure("abc", i) + Survive();
	return 0;
}

int main(void) {
	pthread_t threads[6];
	long sums[7] = {0}, total = 0;
	signal(SIGINT, note);
	for (int i = 0; i < 6; i++) pthread_create(&threads[i], 0, work, &sums[i]);
	work(&sums[6]);
	for (int i = 0; i < 6; i++) pthread_join(threads[i], 0);
	for (int i = 0; i < 7; i++) total += sums[i];
	raise(SIGINT);
	printf("%ld %d\n", total, interrupted);
}
"#;

fn with_cgo(preamble: &str, statement: &str) -> String {
    format!("package main\n\n/*\n{preamble}\n*/\nimport \"C\"\n\nfunc main() {{ {statement} }}\n")
}

fn with_directives(declarations: &str, statement: &str) -> String {
    format!("package main\n\nimport _ \"unsafe\"\n\n{declarations}\n\nfunc main() {{ {statement} }}\n")
}

fn error_of(main: &str) -> String {
    let project = Project::new(&[GO_MOD, ("main.go", main)]);
    let error = project.fails(&["build"]);
    assert_eq!(project.list("."), ["go.mod", "main.go"]);
    error
}

#[test]
fn a_c_program_calls_both_kinds_of_library_from_its_threads() {
    for (mode, library) in [("c-archive", "libapp.a"), ("c-shared", "libapp.so")] {
        for (settings, compiler, runner) in
            [(&[][..], "gcc", "env"), (&common::foreign::ARM64, "aarch64-linux-gnu-gcc", "qemu-aarch64")]
        {
            let project = Project::new(&[GO_MOD, ("main.go", EXPORTS), ("host/host.c", HOST)]);
            exits_with(
                0,
                project.command(&["build", "-buildmode", mode, "-o", library]).envs(settings.iter().copied()),
            );
            let link = ["host/host.c", library, "-pthread", "-Wl,-rpath,$ORIGIN", "-o", "program"];
            assert_eq!(exits_with(0, Command::new(compiler).args(link).current_dir(project.path("."))), "");
            let mut run = Command::new(runner);
            run.arg(project.path("program")).env("QEMU_LD_PREFIX", "/usr/aarch64-linux-gnu");
            assert_eq!(exits_with(0, &mut run), format!("{} 1\n", 7 * (8 * (0..500).sum::<i32>() + 500)));
        }
    }
}

#[test]
fn a_library_replaces_only_its_own_header() {
    let project = Project::new(&[GO_MOD, ("main.go", EXPORTS), ("mine.h", "int mine;\n")]);
    assert_contains(&project.fails(&["build", "-buildmode=c-archive", "-o", "mine.a"]), "not a generated header");
    (0..2).for_each(|_| _ = project.succeeds(&["build", "-buildmode=c-archive"]));
    assert_eq!(project.list("."), ["app.a", "app.h", "go.mod", "main.go", "mine.h"]);
    assert_eq!(project.read("mine.h"), "int mine;\n");
    assert_contains(&project.fails(&["run", "-buildmode=c-shared", "."]), "only `llgo-rs build`");
}

#[test]
fn a_program_without_c_of_its_own_is_static() {
    let main = "package main\nimport (\"os/user\"; \"runtime/cgo\")\nfunc main() { user.Current(); println(cgo.NewHandle(7).Value().(int)) }\n";
    let project = Project::new(&[GO_MOD, ("main.go", main)]);
    exits_with(0, project.command(&["build"]).env("CGO_ENABLED", "1"));
    assert_eq!(project.output_of("app"), "7\n");
    let headers = exits_with(0, Command::new("readelf").arg("-lW").arg(project.path("app")));
    assert!(headers.contains("LOAD") && !headers.contains("INTERP") && !headers.contains("DYNAMIC"), "{headers}");
}

#[test]
fn c_is_built_again_when_a_header_changes() {
    let main = with_cgo(
        "#cgo pkg-config: answers\n#include \"deep/answer.h\"\nint doubled(void);",
        "println(C.ANSWER, C.doubled(), C.EXTRA)",
    );
    let project = Project::new(&[
        ("é b/go.mod", GO_MOD.1),
        ("é b/main.go", &main),
        ("é b/doubled.c", "#include \"deep/answer.h\"\nint doubled(void) { return 2 * ANSWER; }\n"),
        ("é b/deep/answer.h", "#define ANSWER 1\n"),
        ("answers.pc", "Name: answers\nDescription: none\nVersion: 1\nCflags: -DEXTRA=5\n"),
    ]);
    let run = || {
        exits_with(
            0,
            project.command(&["run", "."]).current_dir(project.path("é b")).env("PKG_CONFIG_PATH", project.path(".")),
        )
    };
    assert_eq!(run(), "1 2 5\n");
    project.write("é b/deep/answer.h", "#define ANSWER 21\n");
    assert_eq!(run(), "21 42 5\n");
}

#[test]
fn what_is_missing_is_named_with_its_user() {
    let absent = "//go:linkname gone C.not_in_any_library\nfunc gone()";
    assert_contains(&error_of(&with_directives(absent, "gone()")), "main.gone needs the C symbol not_in_any_library");
    assert_contains(
        &error_of(&with_cgo("void absent(void);", "C.absent()")),
        "in the C code of package example.com/app",
    );
    assert_contains(
        &error_of(&with_cgo("#cgo LDFLAGS: -lnot_here", "")),
        "package example.com/app needs the library -lnot_here",
    );
    assert_contains(&error_of(&with_cgo("#cgo pkg-config: not-here", "")), "package example.com/app: ");
    let library = "const LLGoPackage = \"link: $(pkg-config --libs not-here); $NOT_SET\"";
    assert_contains(
        &error_of(&with_directives(library, "")),
        "package example.com/app needs a library that is not installed",
    );

    let project = Project::new(&[GO_MOD, ("main.go", &with_cgo("", ""))]);
    let error = exits_with(1, project.command(&["build"]).envs([("CGO_ENABLED", "1"), ("CC", "no-such-compiler")]));
    assert_contains(&error, "package example.com/app needs the program \"no-such-compiler\"");
    assert_contains(
        &exits_with(1, project.command(&["build"]).env("CGO_ENABLED", "0")),
        "main.go:6:1: this file is left out",
    );
}

#[test]
fn flags_from_a_package_pass_the_allow_list_and_no_shell() {
    assert_contains(&error_of(&with_cgo("#cgo CFLAGS: -fplugin=x.so", "")), "invalid flag in CFLAGS: -fplugin=x.so");
    assert_contains(&error_of(&with_cgo("#cgo LDFLAGS: -Wl,--plugin=x", "")), "invalid flag in LDFLAGS");
    for (constant, complaint) in [
        ("LLGoPackage = \"link: $(touch marker)\"", "$(touch marker) is no question"),
        ("LLGoPackage = \"link: $(pkg-config --log-file=marker x)\"", "invalid flag in pkg-config"),
        ("LLGoPackage = \"link: -lm -o marker\"", "invalid flag in LDFLAGS: -o"),
        ("LLGoPackage = \"link: -lm >marker\"", "invalid flag in LDFLAGS: >marker"),
        ("LLGoFiles = \"-B.: a.c\"", "invalid flag in CPPFLAGS: -B."),
    ] {
        assert_contains(&error_of(&with_directives(&format!("const {constant}"), "")), complaint);
    }
    let project = Project::new(&[GO_MOD, ("main.go", &with_cgo("#cgo CFLAGS: -fno-ident", ""))]);
    exits_with(0, project.command(&["build"]).env("CGO_CFLAGS_ALLOW", "-fno-id.*"));
}

#[test]
fn misused_directives_get_errors_with_positions() {
    let printf = "//go:linkname printf C.printf\nfunc printf(format *int8, __llgo_va_list ...any)";
    for (declarations, statement, complaint) in [
        (
            "//go:linkname cstr llgo.cstr\nfunc cstr(string) *int8\nvar s string",
            "cstr(s)",
            "main.go:9:19: main.cstr takes only a constant",
        ),
        ("//go:linkname f llgo.nothing\nfunc f()", "f()", "main.go:8:16: main.f is bound to llgo.nothing"),
        (
            "//go:linkname f llgo.atomicAdd\nfunc f(*string, string) string",
            "f(nil, \"\")",
            "no intrinsic of that signature",
        ),
        (printf, "var all []any; all = append(all, 1); printf(nil, all...)", "only one by one"),
        ("//go:linkname f py.sqrt\nfunc f()", "", "main.go:5:1: py.sqrt needs const LLGoPackage"),
    ] {
        assert_contains(&error_of(&with_directives(declarations, statement)), complaint);
    }
}

#[test]
fn trouble_in_c_is_reported() {
    let preamble = "#include <pthread.h>\nvoid explode(void);\nstatic void relay(void) { explode(); }\n\
                    static void *fault(void *p) { *(volatile int *)p = 1; return 0; }\n\
                    static void fault_elsewhere(void) { pthread_t t; pthread_create(&t, 0, fault, 0); pthread_join(t, 0); }";
    let callback = "package main\nimport \"C\"\n//export explode\nfunc explode() { panic(\"from Go\") }\n";
    for (statement, code, parts) in [
        ("C.fault(nil)", 2, &["SIGSEGV", "signal arrived during cgo execution", "main.main("][..]),
        ("C.fault_elsewhere()", 2, &["SIGSEGV", "signal arrived during cgo execution"]),
        ("C.relay()", 2, &["panic: from Go", "main.explode(", "main.main("]),
        ("defer func() { recover() }(); C.relay()", 0, &["a recovered panic has abandoned C code"]),
    ] {
        let project = Project::new(&[GO_MOD, ("main.go", &with_cgo(preamble, statement)), ("callback.go", callback)]);
        project.succeeds(&["build"]);
        let output = exits_with(code, &mut Command::new(project.path("app")));
        parts.iter().for_each(|part| assert_contains(&output, part));
    }
}
