//! Builds and runs programs of other targets than the host.

use std::{path::Path, process::Command, sync::OnceLock};

/// The settings that build for linux/arm64, C included.
pub const ARM64: [(&str, &str); 4] =
    [("GOARCH", "arm64"), ("CGO_ENABLED", "1"), ("CC", "aarch64-linux-gnu-gcc"), ("CXX", "aarch64-linux-gnu-g++")];

pub fn qemu() -> Command {
    let mut command = Command::new("qemu-aarch64");
    command.env("QEMU_LD_PREFIX", "/usr/aarch64-linux-gnu");
    command
}

/// Runs the Mach-O file that is its next argument.
pub fn darwin_stand_in(arch: &str) -> Command {
    static BUILT: [OnceLock<()>; 2] = [const { OnceLock::new() }; 2];
    let name = format!("stand-in-{}-{arch}", env!("CARGO_CRATE_NAME"));
    let (is_arm, program) = (arch == "arm64", Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    BUILT[usize::from(is_arm)].get_or_init(|| {
        let mut compiler = Command::new(if is_arm { "aarch64-linux-gnu-gcc" } else { "gcc" });
        compiler.args(["-std=gnu2x", "-O1", "-Wall", "-Werror", "-o"]).arg(&program);
        assert!(
            compiler.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/darwin/stand_in.c")).status().unwrap().success()
        );
    });
    let mut command = if is_arm { qemu() } else { Command::new(&program) };
    command.args(is_arm.then_some(&program));
    command
}
