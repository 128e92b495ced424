//! Names the compiler by a hash of what turns SSA into objects, so that other edits keep the build cache.

use std::{env, error::Error, fs, path::Path, process::Command};

const SHAPES_OBJECTS: [&str; 4] = ["../ssa/src", "../runtime/abi/src", "src/passes", "src/lower"];
/// What turns the output of Go's assembler into objects.
const SHAPES_ASSEMBLY: [&str; 3] = ["../ssa/src/types", "../runtime/abi/src", "src/assembly"];

fn main() -> Result<(), Box<dyn Error>> {
    let llvm_version = llvm_version()?;
    println!("cargo::rustc-env=LLGO_LLVM_VERSION={}", str::from_utf8(&llvm_version)?.trim());
    let compiler = hash_folders(&SHAPES_OBJECTS)?.update(&llvm_version).finalize();
    println!("cargo::rustc-env=LLGO_COMPILER_IDENTITY={compiler}");
    println!("cargo::rustc-env=LLGO_ASSEMBLY_IDENTITY={}", hash_folders(&SHAPES_ASSEMBLY)?.finalize());
    println!("cargo::rustc-env=LLGO_LINK_IDENTITY={}", hash_folders(&["src/link"])?.finalize());
    Ok(())
}

fn hash_folders(folders: &[&str]) -> Result<blake3::Hasher, Box<dyn Error>> {
    let mut identity = blake3::Hasher::new();
    for folder in folders {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                identity.update(entry.path().as_os_str().as_encoded_bytes());
                identity.update(blake3::hash(&fs::read(entry.path())?).as_bytes());
            }
        }
    }
    Ok(identity)
}

/// Asks the `llvm-config` that `llvm-sys` would.
fn llvm_version() -> Result<Vec<u8>, &'static str> {
    const PREFIX: &str = "LLVM_SYS_221_PREFIX";
    println!("cargo::rerun-if-env-changed={PREFIX}");
    let prefixed = env::var_os(PREFIX).map(|prefix| Path::new(&prefix).join("bin/llvm-config"));
    let mut candidates = prefixed.into_iter().chain(["llvm-config-22".into(), "llvm-config".into()]);
    let output = candidates.find_map(|tool| Command::new(tool).arg("--version").output().ok());
    Ok(output.ok_or("LLVM 22 is not installed: run scripts/setup")?.stdout)
}
