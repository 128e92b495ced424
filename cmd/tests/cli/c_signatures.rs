//! Random C signatures, called in both directions by llgo's directives. The C compiler is the model.
//!
//! Each side checks every scalar that it receives against the constant that the other was told to send.

use crate::{common::foreign, *};
use std::fmt::Write;

const FUNCTIONS: usize = 150;
const SCALARS: [(&str, &str); 13] = [
    ("int8", "int8_t"),
    ("uint8", "uint8_t"),
    ("int16", "int16_t"),
    ("uint16", "uint16_t"),
    ("int32", "int32_t"),
    ("uint32", "uint32_t"),
    ("int64", "int64_t"),
    ("uintptr", "uintptr_t"),
    ("bool", "_Bool"),
    ("float32", "float"),
    ("float64", "double"),
    ("float32", "float"),
    ("float64", "double"),
];

#[derive(Clone)]
struct Shape {
    go: String,
    c: String,
    /// The path to each scalar, which both languages spell alike, and its Go type.
    leaves: Vec<(String, &'static str)>,
}

struct Generator {
    random: fastrand::Rng,
    go: String,
    c: String,
    structs: usize,
}

/// A variable, and the constant for each of its scalars.
struct Variable {
    name: String,
    shape: Shape,
    values: Vec<String>,
}

impl Variable {
    fn each(&self, line: impl Fn(&str, &str) -> String) -> String {
        self.shape
            .leaves
            .iter()
            .zip(&self.values)
            .map(|((path, _), value)| line(&format!("{}{path}", self.name), value))
            .collect()
    }

    fn fill(&self) -> String {
        self.each(|place, value| format!("{place} = {value}; "))
    }

    fn check(&self, function: usize) -> String {
        self.each(|place, value| format!("check({place} == {value}, {function}); "))
    }
}

impl Generator {
    fn scalar(&mut self, among: std::ops::Range<usize>) -> Shape {
        let (go, c) = SCALARS[self.random.usize(among)];
        Shape { go: go.into(), c: c.into(), leaves: vec![(String::new(), go)] }
    }

    /// Structs of floats alone have rules of their own, so some draw only from those.
    fn shape(&mut self, depth: u32, among: std::ops::Range<usize>) -> Shape {
        if depth == 0 || self.random.bool() {
            return self.scalar(among);
        }
        let among = [among.clone(), among, 9..10, 10..11, 9..11][self.random.usize(..5)].clone();
        let (mut go, mut c, mut leaves) = (String::new(), String::new(), Vec::new());
        for index in 0..self.random.usize(1..=4) {
            let (field, length) = (self.shape(depth - 1, among.clone()), self.random.usize(..12));
            let (suffix, indices) = match length {
                1..=3 => (format!("[{length}]"), (0..length).map(|at| format!("[{at}]")).collect()),
                _ => (String::new(), vec![String::new()]),
            };
            write!(go, "f{index} {suffix}{}; ", field.go).unwrap();
            write!(c, "{} f{index}{suffix}; ", field.c).unwrap();
            leaves.extend(
                indices.iter().flat_map(|at| {
                    field.leaves.iter().map(move |(path, kind)| (format!(".f{index}{at}{path}"), *kind))
                }),
            );
        }
        self.structs += 1;
        let name = format!("s{}", self.structs);
        writeln!(self.go, "type {name} struct {{ {go}}}").unwrap();
        writeln!(self.c, "typedef struct {{ {c}}} {name};").unwrap();
        Shape { go: name.clone(), c: name, leaves }
    }

    fn variable(&mut self, name: String, shape: Shape) -> Variable {
        let mut value = |kind: &str| match kind.as_bytes()[0] {
            b'b' => self.random.bool().to_string(),
            b'f' => format!("{}.25", self.random.i32(-999..999)),
            b'i' if kind == "int64" => self.random.i64(-1 << 60..1 << 60).to_string(),
            b'i' => self.random.i8(..).to_string(),
            _ => self.random.u8(..).to_string(),
        };
        Variable { name, values: shape.leaves.iter().map(|(_, kind)| value(kind)).collect(), shape }
    }

    fn function(&mut self, n: usize) {
        let (count, depth) = (self.random.usize(1..14), self.random.u32(..3));
        let mut all = Vec::new();
        for index in 0..=count {
            let shape = self.shape(if index == 0 { 2 } else { depth }, 0..SCALARS.len());
            all.push(self.variable(format!("a{index}"), shape));
        }
        let (result, params) = all.split_first().unwrap();
        let join = |list: &[Variable], separator, item: &dyn Fn(&Variable) -> String| {
            list.iter().map(item).collect::<Vec<_>>().join(separator)
        };
        let (go_params, c_params) = (
            |list| join(list, ", ", &|p| format!("{} {}", p.name, p.shape.go)),
            |list| join(list, ", ", &|p| format!("{} {}", p.shape.c, p.name)),
        );
        let (names, checks) = (join(params, ", ", &|p| p.name.clone()), join(params, "", &|p| p.check(n)));
        let (go_result, c_result, fill, verify) = (&result.shape.go, &result.shape.c, result.fill(), result.check(n));
        let (go_all, c_all) = (go_params(params), c_params(params));
        // The arguments at the end that C does not promote are also passed as variadic ones.
        let is_unpromoted = |p: &Variable| p.shape.go.starts_with('s') || p.shape.go.ends_with("64");
        let (fixed, rest) =
            params.split_at(1.max(params.iter().rposition(|p| !is_unpromoted(p)).map_or(0, |last| last + 1)));
        let take_rest = join(rest, "", &|p| format!("{0} {1} = va_arg(list, {0}); ", p.shape.c, p.name));
        let (go_fixed, c_fixed, last) = (go_params(fixed), c_params(fixed), &fixed[fixed.len() - 1].name);
        let (go_locals, c_locals) = (
            join(params, "", &|p| format!("var {} {}; {}", p.name, p.shape.go, p.fill())),
            join(params, "", &|p| format!("{} {}; {}", p.shape.c, p.name, p.fill())),
        );
        writeln!(
            self.c,
            "{c_result} plain{n}({c_all}) {{ {checks}{c_result} a0; {fill}return a0; }}\n\
             {c_result} variadic{n}({c_fixed}, ...) {{ va_list list; va_start(list, {last}); {take_rest}va_end(list); return plain{n}({names}); }}\n\
             void back{n}({c_result} (*f)({c_all})) {{ {c_locals}{c_result} a0 = f({names}); {verify}}}"
        )
        .unwrap();
        writeln!(
            self.go,
            "//go:linkname plain{n} C.plain{n}\nfunc plain{n}({go_all}) {go_result}\n\
             //go:linkname variadic{n} C.variadic{n}\nfunc variadic{n}({go_fixed}, __llgo_va_list ...any) {go_result}\n\
             //go:linkname back{n} C.back{n}\nfunc back{n}(func({go_all}) {go_result})\n\
             func init() {{ {go_locals}a0 := plain{n}({names}); {verify}a0 = variadic{n}({names}); {verify}\
             back{n}(func({go_all}) (a0 {go_result}) {{ {checks}{fill}return }}) }}"
        )
        .unwrap();
    }
}

#[test]
fn calls_agree_with_the_c_compiler() {
    let seed = std::env::var("LLGO_SEED").map_or(1, |seed| seed.parse().unwrap());
    let go = "package main\nimport _ \"unsafe\"\nconst LLGoFiles = \"c/side.c\"\nvar checks int\n\
              //export check\nfunc check(holds bool, function int32) { checks++; if !holds { println(\"function\", function) } }\n\
              func main() { println(\"done\", checks > 3000) }\n";
    let c = "#include <stdarg.h>\n#include <stdbool.h>\n#include <stdint.h>\nvoid check(bool holds, int function);\n";
    let mut generator = Generator { random: fastrand::Rng::with_seed(seed), go: go.into(), c: c.into(), structs: 0 };
    (0..FUNCTIONS).for_each(|n| generator.function(n));
    let project = Project::new(&[GO_MOD, ("main.go", &generator.go), ("c/side.c", &generator.c)]);
    let check = |settings: &[(&str, &str)], mut runner: Command| {
        let mut build = project.command(&["build"]);
        exits_with(0, build.envs(settings.iter().copied()).env("CGO_CFLAGS", "-O1").env_remove("LLGO_VERIFY"));
        assert_eq!(exits_with(0, runner.arg(project.path("app"))), "done true\n", "seed {seed}, {settings:?}");
    };
    check(&[], Command::new("env"));
    check(&foreign::ARM64, foreign::qemu());

    // Without Apple's SDK, the system's symbols are left to the loader.
    project.write("libm.tbd", "--- !tapi-tbd\ntbd-version: 4\ntargets: [x86_64-macos, arm64-macos]\ninstall-name: /usr/lib/libSystem.B.dylib\n...\n");
    for (arch, machine) in [("arm64", "arm64"), ("amd64", "x86_64")] {
        let compiler = format!(
            "clang-22 -target {machine}-apple-macos12 -ffreestanding -fno-stack-protector -Wno-unused-command-line-argument \
             -fuse-ld=lld -nostdlib -L. -Wl,-undefined,dynamic_lookup,-fixup_chains"
        );
        check(&[("GOOS", "darwin"), ("GOARCH", arch), ("CC", &compiler)], foreign::darwin_stand_in(arch));
    }
}
