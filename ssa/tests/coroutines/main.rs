//! Coroutines that are built through the API, compared with a golden, and run at O0 and O2.

mod continuations;
mod rules;
mod switch;

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use llgo_ssa::ir::{BinOp, Linkage};
use llgo_ssa::types::{TypeId, Types};
use llgo_ssa::{Builder, CoroutineRule, Expr, Module, OptLevel, Package, Program};
use std::cell::Cell;
use std::{env, fs, path::Path};

type Built = Result<(), CoroutineRule>;
/// Adds a `func main() int` and what it needs.
type Build = for<'p> fn(&Package<'p>) -> Built;

const INT: TypeId = TypeId::INT;
const PTR: TypeId = TypeId::UNSAFE_POINTER;
const REFRESH: &str = "LLGO_REFRESH";

fn declare<'p>(package: &Package<'p>, name: &str, params: &[TypeId], results: &[TypeId]) -> llgo_ssa::Function<'p> {
    package.new_func(name, package.program().types().func(params, results), &[])
}

fn define<'a, 'p>(package: &'a Package<'p>, name: &str, params: &[TypeId], results: &[TypeId]) -> Builder<'a, 'p> {
    declare(package, name, params, results).make_body(package, Linkage::Exported)
}

fn int<'p>(package: &Package<'p>, value: u64) -> Expr<'p> {
    package.program().int_val(value, INT)
}

/// `digits * 100 + next`, so that a result shows each value and their order.
fn append<'p>(package: &Package<'p>, b: &Builder<'_, 'p>, digits: &Expr<'p>, next: &Expr<'p>) -> Expr<'p> {
    b.bin_op(BinOp::Add, &b.bin_op(BinOp::Mul, digits, &int(package, 100)), next)
}

fn with_module<T>(level: OptLevel, build: Build, then: impl FnOnce(Module) -> T) -> T {
    let types = Types::default();
    let program = Program::new(&types, level);
    let package = program.new_package("p");
    build(&package).unwrap();
    let mut module = package.finish().unwrap();
    module.verify_each(true);
    then(module)
}

fn assert_golden(name: &str, build: Build) {
    let text = with_module(OptLevel::O0, build, |module| module.strip().map(|()| module.to_string()).unwrap());
    let is_noise = |line: &&str| [";", "source_", "target ", "attributes ", "!"].iter().any(|it| line.starts_with(it));
    let lines = text.lines().filter(|line| !is_noise(line));
    let lines: Vec<_> = lines.map(|line| line.split("; preds").next().unwrap().trim_end()).collect();
    let actual = lines.join("\n").trim().to_owned() + "\n";

    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/coroutines/golden/{name}.ll"));
    if env::var_os(REFRESH).is_some() {
        return fs::write(golden, actual).unwrap();
    }
    let expected = fs::read_to_string(golden).unwrap_or_default();
    let difference = similar::TextDiff::from_lines(&expected, &actual);
    assert!(expected == actual, "{}\nSet {REFRESH}=1 to accept this.", difference.unified_diff());
}

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
    static FREED: Cell<usize> = const { Cell::new(0) };
}

/// Zeroed memory that is aligned to a word and no more.
extern "C" fn allocate(bytes: usize) -> *mut u64 {
    ALLOCATED.set(ALLOCATED.get() + 1);
    let words = vec![0u64; bytes / 8 + 2].leak();
    let skipped = usize::from(words.as_ptr().addr().is_multiple_of(16));
    words[skipped..].as_mut_ptr()
}

extern "C" fn make_slice(_layout: usize, words: usize, _capacity: usize) -> *mut u64 {
    allocate(words * 8)
}

extern "C" fn free(memory: usize) {
    FREED.set(FREED.get() + usize::from(memory != 0));
}

#[derive(Debug, PartialEq)]
struct Outcome {
    result: i64,
    allocated: usize,
    freed: usize,
}

fn run(level: OptLevel, build: Build) -> Outcome {
    let text = with_module(level, build, |module| {
        module.optimize().and_then(|()| module.strip()).unwrap();
        module.to_string()
    });
    let context = Context::create();
    let source = MemoryBuffer::create_from_memory_range_copy(&[text.as_bytes(), &[0]].concat(), "p");
    let module = context.create_module_from_ir(source).unwrap();
    let codegen = if level == OptLevel::O0 { OptimizationLevel::None } else { OptimizationLevel::Default };
    let engine = module.create_jit_execution_engine(codegen).unwrap();
    let hooks =
        [("allocate", allocate as *const ()), ("runtime.makeslice", make_slice as *const ()), ("release", free as _)];
    for (name, address) in hooks {
        module.get_function(name).inspect(|function| engine.add_global_mapping(function, address as usize));
    }
    // SAFETY: `main` has this signature, and on amd64 Go's convention agrees with C's about it.
    let result = unsafe { engine.get_function::<unsafe extern "C" fn() -> i64>("main").unwrap().call() };
    Outcome { result, allocated: ALLOCATED.take(), freed: FREED.take() }
}

#[track_caller]
fn assert_result(build: Build, expected: i64) {
    for level in [OptLevel::O0, OptLevel::O2] {
        assert_eq!(run(level, build).result, expected, "at {level:?}");
        with_module(level, build, |module| module.optimize().and_then(|()| module.into_objects()).unwrap());
    }
}
