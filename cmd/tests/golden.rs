//! Compares the IR that the builder writes for each `testdata/golden/*.go` with the `.ll` beside it.
//! LLVM verifies that IR, and what each of its passes makes of it.

#[expect(dead_code, reason = "goldens are built, but not run")]
mod common;

use libtest_mimic::{Arguments, Failed, Trial};
use std::{env, fs, path::Path, process::ExitCode};

const REFRESH: &str = "LLGO_REFRESH";
/// Only `targets.go` is built for more than the first.
const TARGETS: [(&str, &str); 4] = [("linux", "amd64"), ("linux", "arm64"), ("darwin", "amd64"), ("darwin", "arm64")];

fn main() -> ExitCode {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/golden");
    let mut sources: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "go"));
    sources.sort();
    let trials = sources.into_iter().flat_map(|source| {
        let stem = source.file_stem().unwrap().to_str().unwrap().to_owned();
        let is_for_each = stem == "targets";
        TARGETS.into_iter().take(if is_for_each { TARGETS.len() } else { 1 }).map(move |(os, arch)| {
            let (source, name) =
                (source.clone(), if is_for_each { format!("{stem}_{os}_{arch}") } else { stem.clone() });
            let golden = source.with_file_name(format!("{name}.ll"));
            Trial::test(name, move || check(&source, &golden, [("GOOS", os), ("GOARCH", arch)]))
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn check(source: &Path, golden: &Path, target: [(&str, &str); 2]) -> Result<(), Failed> {
    let module = tempfile::tempdir()?;
    fs::write(module.path().join("go.mod"), "module p\n\ngo 1.26\n")?;
    fs::copy(source, module.path().join("p.go"))?;
    let mut compiler = common::llgo_rs(common::LLGO_RS);
    let built = common::build(compiler.envs(target).current_dir(module.path()).args(["build", "-emit-llvm", "ir"]))?;
    if !built.status.success() {
        return Err(format!("the build failed:\n{}", built.output).into());
    }
    let actual = without_boilerplate(&fs::read_to_string(module.path().join("ir/p.unoptimized.ll"))?);

    if env::var_os(REFRESH).is_some() {
        return Ok(fs::write(golden, actual)?);
    }
    let expected = fs::read_to_string(golden).unwrap_or_default();
    if actual == expected {
        return Ok(());
    }
    let difference = similar::TextDiff::from_lines(&expected, &actual);
    Err(format!("{}\nSet {REFRESH}=1 to accept this.", difference.unified_diff().header("golden", "actual")).into())
}

/// Drops the comments and the module's header, which say nothing about a feature.
fn without_boilerplate(ir: &str) -> String {
    let is_boilerplate = |line: &&str| [";", "source_filename", "target "].iter().any(|start| line.starts_with(start));
    let lines = ir.lines().filter(|line| !is_boilerplate(line));
    let code = lines.map(|line| line.split_once("; preds = ").map_or(line, |(label, _)| label.trim_end()));
    code.collect::<Vec<_>>().join("\n").trim().to_owned() + "\n"
}
