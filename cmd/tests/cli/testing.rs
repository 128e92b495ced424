//! `llgo-rs test`.

use crate::*;

const LIBRARY: (&str, &str) = ("lib/lib.go", "package lib\nfunc Double(x int) int { return 2 * x }\nvar secret = 7\n");
const INTERNAL: &str = r#"package lib
import ("flag"; "os"; "testing"; "time")
var Secret = &secret
var mode = flag.String("mode", "", "")
func TestMain(m *testing.M) { println("set up"); os.Exit(m.Run()) }
func TestInside(t *testing.T) {
	if _, err := os.Stat("lib.go"); err != nil || !testing.Testing() { t.Fatal(err) }
	switch *mode {
	case "fail": t.Error("asked to")
	case "exit": os.Exit(0)
	case "hang": time.Sleep(time.Hour)
	}
}
func TestLong(t *testing.T) { if testing.Short() { t.Skip("short") } }
func BenchmarkDouble(b *testing.B) { for b.Loop() { Double(2) } }
func FuzzDouble(f *testing.F) { f.Add(3); f.Fuzz(func(t *testing.T, x int) { t.Log(Double(x)) }) }
"#;
/// It reaches the package under test also through another one.
const EXTERNAL: &str = r#"package lib_test
import ("fmt"; "example.com/app/lib"; "example.com/app/user")
func Example() {
	fmt.Println(user.Quadruple(*lib.Secret))
	// Output: 28
}
"#;
const USER: &str =
    "package user\nimport \"example.com/app/lib\"\nfunc Quadruple(x int) int { return lib.Double(lib.Double(x)) }\n";
const MAIN_TEST: &str = "package main\nimport \"testing\"\nfunc TestRun(t *testing.T) { main() }\n";

fn module() -> Project {
    Project::new(&[
        GO_MOD,
        HELLO,
        ("main_test.go", MAIN_TEST),
        LIBRARY,
        ("lib/lib_test.go", INTERNAL),
        ("lib/example_test.go", EXTERNAL),
        ("user/user.go", USER),
    ])
}

/// Replaces each duration, such as `0.012s`, by `T`.
fn without_times(output: &str) -> String {
    let is_time = |word: &str| word.contains('.') && word.strip_suffix('s').is_some_and(|n| n.parse::<f64>().is_ok());
    let words = output.split_inclusive(['\t', '\n', ' ', '(', ')']);
    words
        .map(
            |word| if is_time(&word[..word.len() - 1]) { format!("T{}", &word[word.len() - 1..]) } else { word.into() },
        )
        .collect()
}

#[test]
fn packages_are_reported_in_order() {
    assert_eq!(
        without_times(&module().succeeds(&["test", "./..."])),
        "ok  \texample.com/app\tT\nok  \texample.com/app/lib\tT\n?   \texample.com/app/user\t[no test files]\n"
    );
}

#[test]
fn flags_choose_what_runs_and_what_is_shown() {
    let project = module();
    assert_eq!(
        without_times(&project.succeeds(&["test", "-v", "./lib", "-short", "-skip", "Inside"])),
        "set up\n=== RUN   TestLong\n    lib_test.go:14: short\n--- SKIP: TestLong (T)\n\
         === RUN   FuzzDouble\n=== RUN   FuzzDouble/seed#0\n    lib_test.go:16: 6\n\
         --- PASS: FuzzDouble (T)\n    --- PASS: FuzzDouble/seed#0 (T)\n\
         === RUN   Example\n--- PASS: Example (T)\nPASS\nok  \texample.com/app/lib\tT\n"
    );
    assert_eq!(
        without_times(&project.succeeds(&["test", "-count=2"])),
        "hello\nhello\nPASS\nok  \texample.com/app\tT\n"
    );
    assert_contains(&project.succeeds(&["test", "-run=None", "./lib"]), "s [no tests to run]\n");
    let benchmark = project.succeeds(&["test", "-run=None", "-bench=.", "-benchtime=10x", "-benchmem", "./lib"]);
    for part in ["pkg: example.com/app/lib\n", "BenchmarkDouble", " 0 allocs/op\n"] {
        assert_contains(&benchmark, part);
    }
}

#[test]
fn failures_are_shown_and_set_the_status() {
    let project = module();
    assert_eq!(
        without_times(&project.fails(&["test", "./lib", "-mode", "fail"])),
        "set up\n--- FAIL: TestInside (T)\n    lib_test.go:9: asked to\nFAIL\nFAIL\texample.com/app/lib\tT\nFAIL\n"
    );
    assert_contains(&project.fails(&["test", "./lib", "-args", "-mode=exit"]), "unexpected call to os.Exit(0)");
    assert_contains(&project.fails(&["test", "-timeout=50ms", "./lib", "-mode=hang"]), "test timed out after 50ms");
}

#[test]
fn a_broken_package_does_not_stop_the_others() {
    let project = module();
    project.write("lib/broken_test.go", "package lib\nvar _ = missing\n");
    project.write("user/user_test.go", "package user\nimport _ \"no/such\"\n");
    let output = without_times(&project.fails(&["test", "./..."]));
    for part in [
        "ok  \texample.com/app\tT\n",
        "# example.com/app/lib\nlib/broken_test.go:2:9: undefined: missing\n",
        "FAIL\texample.com/app/lib [build failed]\n",
        "user/user_test.go:2:8: package no/such is not in std",
        "FAIL\texample.com/app/user [setup failed]\nFAIL\n",
    ] {
        assert_contains(&output, part);
    }
}

#[test]
fn json_has_an_event_for_each_result() {
    let project = module();
    project.write("broken/broken_test.go", "package broken\nvar _ = missing\n");
    let output = project.fails(&["test", "-json", "-run=Inside", "./lib", "./user", "./broken", "-mode=fail"]);
    let events = output.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).expect(line));
    let fields = |event: serde_json::Value| {
        ["Action", "Package", "Test", "FailedBuild"].map(|key| event[key].as_str().unwrap_or("-").to_owned())
    };
    let results: Vec<_> =
        events.map(fields).filter(|event| !event[0].ends_with("output")).map(|event| event.join(" ")).collect();
    assert_eq!(
        results.join("\n").replace("example.com/app/", ""),
        "start lib - -\nrun lib TestInside -\nfail lib TestInside -\nfail lib - -\nstart user - -\nskip user - -\n\
         build-fail - - -\nstart broken - -\nfail broken - broken"
    );
}

#[test]
fn test_programs_can_be_kept() {
    let project = module();
    assert_eq!(project.succeeds(&["test", "-c"]), "");
    assert_eq!(project.output_of("app.test"), "hello\nPASS\n");
    project.succeeds(&["test", "-c", "-o", "bin/", "./..."]);
    assert_eq!(project.list("bin"), ["app.test", "lib.test"]);
    assert_contains(&project.fails(&["test", "-c", "-o", "one", "./..."]), "several packages");
}

/// Each string stays in the executable only if the work that reads it does.
const UNUSED_WORK: &str = r#"package app
import "testing"
var index = 3
func at(text string) byte { return text[index] }
func pair(text string) (byte, byte) { return text[index], text[0] }
func ignore(byte) {}
func BenchmarkKept(b *testing.B) {
	for b.Loop() {
		at("kept result")
		_, _ = pair("kept pair")
		ignore("kept argument"[index])
		variable := "kept variable"[index]
		_ = variable
	}
}
func BenchmarkDropped(b *testing.B) { for range b.N { at("dropped result") } }
"#;

#[test]
fn a_benchmark_loop_keeps_unused_work() {
    let project = Project::new(&[GO_MOD, ("app_test.go", UNUSED_WORK)]);
    project.succeeds(&["test", "-c"]);
    let executable = String::from_utf8_lossy(&std::fs::read(project.path("app.test")).unwrap()).into_owned();
    for text in ["kept result", "kept pair", "kept argument", "kept variable"] {
        assert!(executable.contains(text), "{text} is gone");
    }
    assert!(!executable.contains("dropped result"));
}

#[test]
fn flags_that_we_lack_are_refused_by_name() {
    let project = module();
    for flag in ["-race", "-cover", "-fuzz=.", "-gcflags=-N"] {
        let name = flag.split('=').next().unwrap();
        assert_contains(
            &exits_with(2, &mut project.command(&["test", ".", flag])),
            &format!("does not support {name}\n"),
        );
    }
    assert_contains(&exits_with(1, project.command(&["test"]).env("GOFLAGS", "-cover")), "does not support -cover");
}

#[test]
fn build_information_names_the_modules_and_settings() {
    let main = "package main\nimport (\"runtime/debug\"; _ \"example.com/dep\")\n\
                func main() { info, _ := debug.ReadBuildInfo(); info.GoVersion = info.GoVersion[:6]; print(info.String()) }\n";
    let project = Project::new(&[
        (
            "go.mod",
            "module example.com/app\ngo 1.26\nrequire example.com/dep v1.2.3\nreplace example.com/dep => ./dep\n",
        ),
        ("main.go", main),
        ("dep/go.mod", "module example.com/dep\n"),
        ("dep/dep.go", "package dep\n"),
    ]);
    assert_eq!(
        project.succeeds(&["run", "-tags=a,b", "."]),
        "go\tgo1.26\npath\texample.com/app\nmod\texample.com/app\t(devel)\t\n\
         dep\texample.com/dep\tv1.2.3\n=>\t./dep\t(devel)\t\n\n\
         build\t-buildmode=exe\nbuild\t-compiler=llgo-rs\nbuild\t-tags=a,b\nbuild\tCGO_ENABLED=1\n\
         build\tGOARCH=amd64\nbuild\tGOOS=linux\nbuild\tGOAMD64=v1\n"
    );
}

const BUBBLES: &str = r#"package app
import ("context"; "iter"; "runtime"; "slices"; "sync"; "testing"; "testing/synctest"; "time")
func TestClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		var group sync.WaitGroup
		ticks := 0
		group.Go(func() {
			for ticker := time.Tick(7 * time.Minute); ; ticks++ {
				select {
				case <-ticker: runtime.GC()
				case <-ctx.Done(): return
				}
			}
		})
		next, stop := iter.Pull(slices.Values([]time.Duration{time.Minute}))
		defer stop()
		nap, _ := next()
		time.Sleep(15 * nap)
		synctest.Wait()
		println(start.UTC().Year(), ticks)
		group.Wait()
		println(time.Since(start).String(), ticks)
	})
}
func TestDeadlock(t *testing.T) {
	defer func() { println(recover().(error).Error()) }()
	synctest.Test(t, func(*testing.T) { <-make(chan int) })
}
"#;

#[test]
fn time_in_a_bubble_moves_when_all_are_blocked() {
    let project = Project::new(&[GO_MOD, ("app_test.go", BUBBLES)]);
    assert_eq!(
        without_times(&exits_with(0, project.command(&["test"]).env("GOMAXPROCS", "4"))),
        "2000 2\n1h0m0s 8\ndeadlock: all goroutines in bubble are blocked\nPASS\nok  \texample.com/app\tT\n"
    );
}
