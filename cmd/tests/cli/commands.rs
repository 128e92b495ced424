//! The smaller commands, and the flags that several share.

use crate::*;
use std::os::unix::fs::PermissionsExt;

const TAGGED: (&str, &str) = ("tagged.go", "//go:build a\n\npackage main\n\nfunc init() { println(\"a\") }\n");

#[test]
fn install_writes_to_gobin_or_gopath() {
    let project = Project::new(&[GO_MOD, ("cmd/one/main.go", HELLO.1), ("lib/lib.go", "package lib\n")]);
    let install = |status, gobin: PathBuf| {
        exits_with(status, project.command(&["install", "./..."]).env("GOBIN", gobin).env("GOPATH", project.path("go")))
    };
    install(0, project.path("tools"));
    assert_eq!(project.list("tools"), ["one"]);
    install(0, "".into());
    assert_eq!(project.output_of("go/bin/one"), "hello\n");
    assert_contains(&install(1, "tools".into()), "GOBIN must be an absolute path");
}

#[test]
fn a_version_of_another_module_is_installed_and_run() {
    let module = "module example.com/tool\n\ngo 1.20\n";
    // Before Go 1.21, `panic(nil)` is recovered as nil.
    let main = "package main\nfunc main() { defer func() { println(recover() == nil) }(); panic(nil) }\n";
    let project = Project::new(&[
        GO_MOD,
        ("source/go.mod", module),
        ("source/main.go", main),
        ("proxy/example.com/tool/@v/list", "v1.2.3\n"),
        ("proxy/example.com/tool/@v/v1.2.3.info", r#"{"Version":"v1.2.3"}"#),
        ("proxy/example.com/tool/@v/v1.2.3.mod", module),
        (
            "zip/main.go",
            "package main\nimport (\"archive/zip\"; \"os\"; \"testing/fstest\")\nfunc main() {\n\
            files := fstest.MapFS{}\nfor _, name := range []string{\"go.mod\", \"main.go\"} {\n\
            text, _ := os.ReadFile(\"source/\" + name)\nfiles[\"example.com/tool@v1.2.3/\"+name] = &fstest.MapFile{Data: text}\n}\n\
            out, _ := os.Create(\"proxy/example.com/tool/@v/v1.2.3.zip\")\nw := zip.NewWriter(out)\n\
            for name, file := range files { entry, _ := w.Create(name); entry.Write(file.Data) }\nw.Close()\n}\n",
        ),
    ]);
    exits_with(0, Command::new("go").args(["run", "./zip"]).current_dir(project.path("")));
    let llgo_rs = |status, arguments: &[&str]| {
        let mut command = project.command(arguments);
        command.env("GOPROXY", format!("file://{}", project.path("proxy").display())).env("GOSUMDB", "off");
        command
            .env("GOMODCACHE", project.path("modules"))
            .env("GOFLAGS", "-modcacherw")
            .env("GOBIN", project.path("bin"));
        exits_with(status, &mut command)
    };
    llgo_rs(0, &["install", "example.com/tool@latest"]);
    assert_eq!(project.output_of("bin/tool"), "true\n");
    assert_eq!(llgo_rs(0, &["run", "example.com/tool@v1.2.3"]), "true\n");
    assert_eq!(project.read("go.mod"), GO_MOD.1);
    assert_contains(&llgo_rs(1, &["install", "example.com/tool@latest", "."]), "must have the same version");
    assert_contains(&llgo_rs(1, &["install", "example.com/tool@v1.9.9"]), "v1.9.9");
}

#[test]
fn the_compiler_describes_itself() {
    let project = Project::new(&[]);
    let version = format!("llgo-rs version {}", env!("CARGO_PKG_VERSION"));
    assert_contains(&project.succeeds(&["version"]), &format!("{version} go1.26"));
    assert_contains(&exits_with(0, project.command(&["version"]).env("PATH", "")), &format!("{version} llvm22"));

    let env = |arguments: &[&str]| exits_with(0, project.command(arguments).env("LLGO_CACHE", "it's"));
    let cache = project.path("it's").display().to_string();
    assert_eq!(env(&["env", "LLGO_CACHE", "UNKNOWN", "GOOS"]), format!("{cache}\n\nlinux\n"));
    assert_eq!(env(&["env", "-json", "GOOS"]), "{\n  \"GOOS\": \"linux\"\n}\n");
    let script = env(&["env"]) + "printf '%s' \"$LLGO_CACHE $GOOS\"";
    assert_eq!(exits_with(0, Command::new("sh").args(["-c", &script])), format!("{cache} linux"));

    for command in ["build", "run", "test", "install", "compare", "clean", "env", "completion"] {
        assert_contains(&project.succeeds(&["help", command]), &format!("Examples:\n  llgo-rs {command}"));
        assert_contains(&project.succeeds(&[command, "-h"]), "Examples:");
    }
    let ask = "COMP_WORDS=(llgo-rs ins); COMP_CWORD=1; $(complete -p llgo-rs | grep -o '_[^ ]*') llgo-rs ins llgo-rs; echo $COMPREPLY";
    project.write("script", &(project.succeeds(&["completion", "bash"]) + ask));
    assert_eq!(exits_with(0, Command::new("bash").arg(project.path("script"))), "install\n");
}

#[test]
fn the_folder_is_changed_first() {
    let project = Project::new(&[("sub/go.mod", GO_MOD.1), ("sub/main.go", HELLO.1)]);
    project.succeeds(&["build", "-C", "sub", "-o", "out"]);
    assert_eq!(project.output_of("sub/out"), "hello\n");
    assert_eq!(project.succeeds(&["-C", "sub", "run", "-tags", "a", "."]), "hello\n");
    assert_contains(&project.succeeds(&["test", "-C=sub"]), "[no test files]");
    assert_contains(&project.fails(&["build", "-C", "absent"]), "absent: No such file");
}

#[test]
fn the_module_mode_chooses_the_vendor_folder() {
    let module = "module app\ngo 1.26\nrequire example.com/lib v0.0.0\nreplace example.com/lib => ./lib\n";
    let project = Project::new(&[
        ("go.mod", module),
        ("main.go", "package main\nimport \"example.com/lib\"\nfunc main() { println(lib.Place) }\n"),
        ("lib/go.mod", "module example.com/lib\ngo 1.26\n"),
        ("lib/lib.go", "package lib\nconst Place = \"vendor\"\n"),
    ]);
    exits_with(0, Command::new("go").args(["mod", "vendor"]).current_dir(project.path("")));
    project.write("lib/lib.go", "package lib\nconst Place = \"module\"\n");
    assert_eq!(project.succeeds(&["run", "."]), "vendor\n");
    assert_eq!(project.succeeds(&["run", "-mod=mod", "."]), "module\n");
    assert_eq!(exits_with(0, project.command(&["run", "-mod", "vendor", "."]).env("GOFLAGS", "-mod=mod")), "vendor\n");
}

#[test]
fn goflags_gives_defaults() {
    let project = Project::new(&[GO_MOD, HELLO, TAGGED]);
    let run =
        |status, go_flags, arguments: &[&str]| exits_with(status, project.command(arguments).env("GOFLAGS", go_flags));
    assert_eq!(run(0, "'-tags=b a' -count=1 -gcflags=-N -race=false", &["run", "."]), "a\nhello\n");
    assert_eq!(run(0, "-tags=a -x", &["run", "-tags=", "-x=false", "."]), "hello\n");
    assert_contains(&run(0, "-x", &["build"]), "\"list\"");
    assert_contains(&run(1, "-race", &["build"]), "GOFLAGS: llgo-rs build does not support -race");
    assert_contains(&run(1, "-tags", &["run", "."]), "GOFLAGS: -tags needs a value");
}

#[test]
fn programs_run_through_the_exec_command() {
    let test = "package main\nimport \"testing\"\nfunc TestNothing(*testing.T) {}\n";
    let wrapper = "#!/bin/sh\necho \"[$1]\"\nshift\nexec \"$@\"\n";
    let project = Project::new(&[GO_MOD, ("sub/main.go", HELLO.1), ("sub/main_test.go", test), ("wrap", wrapper)]);
    fs::set_permissions(project.path("wrap"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(project.succeeds(&["run", "-exec", "./wrap '$a b'", "./sub"]), "[$a b]\nhello\n");
    assert_contains(&project.succeeds(&["test", "-v", "./sub", "-exec", "./wrap x"]), "[x]\n=== RUN   TestNothing");
    assert_contains(&project.fails(&["run", "-exec=absent", "./sub"]), "-exec: cannot find the program absent");
}

#[test]
fn another_architecture_runs_in_qemu_and_another_system_is_refused() {
    let project = Project::new(&[
        GO_MOD,
        ("main.go", "package main\nimport \"runtime\"\nfunc main() { println(runtime.GOARCH) }\n"),
    ]);
    let run =
        |status, os| exits_with(status, project.command(&["run", "-O0", "."]).env("GOOS", os).env("GOARCH", "arm64"));
    assert_eq!(run(0, "linux"), "arm64\n");
    assert_contains(
        &run(1, "darwin"),
        "cannot run darwin/arm64 programs on linux/amd64: name a command that can with -exec",
    );
}

#[test]
fn compare_checks_the_outputs() {
    let main = "package main\nimport (\"io\"; \"os\"; \"runtime/debug\")\nfunc main() {\n\
        io.Copy(os.Stdout, os.Stdin)\nprintln(os.Args[0])\nswitch os.Args[1] {\n\
        case \"compiler\":\ninfo, _ := debug.ReadBuildInfo()\nfor _, s := range info.Settings { if s.Key == \"-compiler\" { println(s.Value) } }\n\
        case \"pid\":\nprintln(os.Getpid())\n}\n}\n";
    let project = Project::new(&[GO_MOD, ("main.go", main), TAGGED]);
    let report = project.succeeds(&["compare", "-runs=2", "-stdin", "go.mod", "-tags=a", ".", "-same"]);
    assert_contains(&report, "The outputs agree.\nSpeed-up: ");
    let disagreement =
        "The builds disagree.\nLine 2 of standard error:\n  go       \"gc\\n\"\n  llgo-rs  \"llgo-rs\\n\"\n";
    assert_contains(&project.fails(&["compare", ".", "compiler"]), disagreement);
    assert_contains(&project.fails(&["compare", ".", "pid"]), "it varies between runs of go's build");
}

/// `script` gives the build a terminal, and a slow cache program makes it long.
#[test]
fn a_long_build_shows_progress_only_on_a_terminal() {
    let slow = "echo '{\"KnownCommands\":[\"get\"]}'\nwhile read -r request; do\n\
                id=$(echo \"$request\" | sed -n 's/.*\"ID\":\\([0-9]*\\).*/\\1/p')\n[ \"$id\" != 1 ] || sleep 1.5\n\
                [ -z \"$id\" ] || echo \"{\\\"ID\\\":$id,\\\"Miss\\\":true}\"\ndone\n";
    let project = Project::new(&[GO_MOD, HELLO, ("slow", slow)]);
    project.succeeds(&["build"]);
    let build = |redirection: &str| {
        project.write("main.go", &format!("{}// {redirection}\n", HELLO.1));
        let mut script = common::llgo_rs("script");
        script.args(["-qec", &format!("\"$LLGO_RS\" build {redirection}"), "/dev/null"]).current_dir(project.path(""));
        exits_with(0, script.env("LLGO_RS", common::LLGO_RS).env("TERM", "xterm").env("GOCACHEPROG", "sh slow"))
    };
    assert_contains(&build(""), "Compiling [");
    assert_eq!(build("2>&1 | cat"), "");
}
