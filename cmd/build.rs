//! Builds what travels inside llgo-rs, and writes the `Bundle` expression that includes it.

use llgo_abi::Target;
use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The code suits executables and libraries alike. Without `relro-level`, calls would go through a table.
const RUNTIME_FLAGS: &str = "-C force-frame-pointers=yes -C relocation-model=pic -C relro-level=off";

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let workspace = Path::new("..").canonicalize()?;
    for input in ["export", "../runtime", "../Cargo.toml"] {
        println!("cargo::rerun-if-changed={input}");
    }
    println!("cargo::rerun-if-env-changed=LLGO_TARGETS");
    let wanted = env::var("LLGO_TARGETS").ok();
    let overlay = workspace.join("runtime/go");
    let mut ports = String::new();
    for target in Target::all().filter(|target| wanted.as_ref().is_none_or(|list| list.contains(&target.to_string()))) {
        let Some(archive) = build_runtime(&workspace, &out, target)? else { continue };
        let (name, archive, packages) = (target.to_string(), asset(&archive)?, overlay_packages(&overlay, target)?);
        ports += &format!("llgo_cl::Port {{ name: {name:?}, runtime_archive: {archive}, overlay: &[{packages}] }},");
    }
    let bundle = format!(
        "llgo_cl::Bundle {{ helper: {}, ports: &[{ports}], package_rules: include_str!({:?}) }}",
        asset(&build_helper(&out)?)?,
        overlay.join("packages.txt"),
    );
    Ok(fs::write(out.join("bundle.rs"), bundle)?)
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output =
        output.map_err(|error| format!("cannot run {:?} ({error}): run scripts/setup", command.get_program()))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The `go` command, free of the settings that the user may have for other work.
fn go(folder: &Path) -> Command {
    let mut command = Command::new("go");
    command.current_dir(folder).envs([("CGO_ENABLED", "0"), ("GOWORK", "off"), ("GOFLAGS", "-buildvcs=false")]);
    command.envs([("GOOS", ""), ("GOARCH", "")]);
    command
}

fn asset(file: &Path) -> Result<String> {
    let digest = blake3::hash(&fs::read(file)?);
    Ok(format!("llgo_cl::Asset {{ bytes: include_bytes!({file:?}), digest: {:?} }}", digest.as_bytes()))
}

fn build_helper(out: &Path) -> Result<PathBuf> {
    let helper = out.join("export");
    run(go(Path::new("export")).args(["build", "-trimpath", "-ldflags=-s -w", "-o"]).arg(&helper))?;
    Ok(helper)
}

/// `None` if Rust has neither a library for the target nor the source of one.
fn build_runtime(workspace: &Path, out: &Path, target: Target) -> Result<Option<PathBuf>> {
    // The outer Cargo holds the lock of its own folder. This one lies beside it, for every profile to share.
    let folder = out.ancestors().nth(4).ok_or("OUT_DIR is not within a target folder")?.join("llgo-runtime");
    let triple = target.rust_triple();
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(workspace).args([
        "rustc",
        "--package=llgo-runtime",
        "--profile=runtime",
        "--features=freestanding",
    ]);
    cargo.args(["--crate-type=staticlib", "--target", triple, "--target-dir"]).arg(&folder);
    // Atomics that choose their instructions as the program starts need the C library.
    let atomics = if triple.starts_with("aarch64-unknown") { "-C target-feature=-outline-atomics" } else { "" };
    cargo
        .env("RUSTFLAGS", format!("{RUNTIME_FLAGS} {atomics}"))
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER");

    let libraries =
        Path::new(run(Command::new(env::var("RUSTC")?).arg("--print=sysroot"))?.trim_end()).join("lib/rustlib");
    println!("cargo::rerun-if-env-changed=LLGO_RUST_SOURCE");
    let source = env::var_os("LLGO_RUST_SOURCE").map_or(libraries.join("src/rust/library"), PathBuf::from);
    if !libraries.join(triple).join("lib").exists() {
        // Cargo then looks again when a target is added.
        println!("cargo::rerun-if-changed={}", libraries.display());
        if !source.exists() {
            println!("cargo::warning=leaving out {target}: run `rustup target add {triple}` to have it");
            return Ok(None);
        }
        cargo.arg("-Zbuild-std=core,alloc").env("RUSTC_BOOTSTRAP", "1").env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
    }
    run(&mut cargo)?;
    let archive = out.join(format!("{triple}.a"));
    fs::copy(folder.join(triple).join("runtime/libllgo_runtime.a"), &archive)?;
    Ok(Some(archive))
}

/// `go list` chooses the files for the target and reads their imports.
fn overlay_packages(root: &Path, target: Target) -> Result<String> {
    const FORMAT: &str = "-f={{.Dir}}\t{{join .GoFiles \" \"}}\t{{join .Imports \" \"}}";
    let settings = [("GO111MODULE", "off"), ("GOOS", target.os.name()), ("GOARCH", target.arch.name())];
    let listing = run(go(root).envs(settings).args(["list", "-e", FORMAT, "./..."]))?;
    let mut packages = String::new();
    for line in listing.lines() {
        let [folder, files, imports] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("unexpected line from go list: {line}").into());
        };
        let folder = Path::new(folder);
        let (path, imports) = (folder.strip_prefix(root)?, Vec::from_iter(imports.split_whitespace()));
        let include = |name| format!("({name:?}, include_bytes!({:?})),", folder.join(name));
        let files: String = files.split_whitespace().map(include).collect();
        packages += &format!("llgo_cl::OverlayPackage {{ path: {path:?}, imports: &{imports:?}, files: &[{files}] }},");
    }
    Ok(packages)
}
