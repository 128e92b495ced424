//! Builds what travels inside llgo-rs, and writes the `Bundle` expression that includes it.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RUNTIME_TARGET: &str = "x86_64-unknown-linux-gnu";
const RUNTIME_FLAGS: &str = "-C force-frame-pointers=yes -C relocation-model=static";

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let workspace = Path::new("..").canonicalize()?;
    for input in ["export", "../runtime", "../Cargo.toml"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let overlay = workspace.join("runtime/go");
    let bundle = format!(
        "llgo_cl::Bundle {{ helper: {}, runtime_archive: {}, overlay: &[{}], package_rules: include_str!({:?}) }}",
        asset(&build_helper(&out)?)?,
        asset(&build_runtime(&workspace, &out)?)?,
        overlay_packages(&overlay)?,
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
    command.envs([("GOOS", "linux"), ("GOARCH", "amd64")]);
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

fn build_runtime(workspace: &Path, out: &Path) -> Result<PathBuf> {
    // The outer Cargo holds the lock of its own folder. This one lies beside it, for every profile to share.
    let target = out.ancestors().nth(4).ok_or("OUT_DIR is not within a target folder")?.join("llgo-runtime");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(workspace).args([
        "rustc",
        "--package=llgo-runtime",
        "--profile=runtime",
        "--features=freestanding",
    ]);
    cargo.args(["--crate-type=staticlib", "--target", RUNTIME_TARGET, "--target-dir"]).arg(&target);
    cargo.env("RUSTFLAGS", RUNTIME_FLAGS).env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTC_WORKSPACE_WRAPPER");
    run(&mut cargo)?;
    let archive = out.join("runtime.a");
    fs::copy(target.join(RUNTIME_TARGET).join("runtime/libllgo_runtime.a"), &archive)?;
    Ok(archive)
}

/// `go list` chooses the files for the target and reads their imports.
fn overlay_packages(root: &Path) -> Result<String> {
    const FORMAT: &str = "-f={{.Dir}}\t{{join .GoFiles \" \"}}\t{{join .Imports \" \"}}";
    let listing = run(go(root).env("GO111MODULE", "off").args(["list", "-e", FORMAT, "./..."]))?;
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
