//! Where the programs under `testdata` run. CI takes a sample on other machines than the host, and `scripts/nightly` all.

use crate::{common::foreign, darwin};
use libtest_mimic::Failed;
use std::{path::Path, process::Command};

#[derive(Clone, Copy, PartialEq)]
pub enum Machine {
    Host,
    /// linux/arm64 under qemu, with pages of this many KiB.
    Arm64(u32),
    /// The stand-in of [`darwin`], for this `GOARCH`.
    Darwin(&'static str),
}

/// Between them they switch stacks, fault, are preempted, reflect, and run assembly.
const SMALL_SAMPLE: [&str; 7] = [
    "programs/assembly/calls",
    "programs/language/caller_frames",
    "programs/language/goroutine_stacks",
    "programs/language/nil_dereference",
    "programs/language/pull",
    "programs/language/reflect_calls",
    "programs/async/tasks",
];

impl Machine {
    pub const ALL: [Self; 6] =
        [Self::Host, Self::Arm64(4), Self::Arm64(16), Self::Arm64(64), Self::Darwin("amd64"), Self::Darwin("arm64")];

    /// Starts the names of its tests.
    pub fn prefix(self) -> String {
        match self {
            Self::Host => String::new(),
            Self::Arm64(4) => "arm64-".into(),
            Self::Arm64(page) => format!("arm64-{page}k-"),
            Self::Darwin(arch) => format!("darwin-{arch}-"),
        }
    }

    pub fn takes_all_modes(self) -> bool {
        matches!(self, Self::Host | Self::Arm64(4))
    }

    /// There is a C compiler only for Linux, and a Python only for the host.
    pub fn suits(self, program: &str, folder: &Path) -> bool {
        match self {
            Self::Host => true,
            Self::Arm64(4) => program != "programs/c/python",
            Self::Arm64(_) => program.starts_with("programs/") && !program.starts_with("programs/c/"),
            Self::Darwin(_) => !program.starts_with("programs/c/") && !folder.join("linux-only").exists(),
        }
    }

    pub fn samples(self, program: &str) -> bool {
        SMALL_SAMPLE.contains(&program) || self == Self::Arm64(4) && program.starts_with("programs/c/")
    }

    pub fn settings(self) -> Vec<(&'static str, &'static str)> {
        match self {
            Self::Host => Vec::new(),
            Self::Arm64(_) => foreign::ARM64.into(),
            Self::Darwin(arch) => vec![("GOOS", "darwin"), ("GOARCH", arch), ("CGO_ENABLED", "0")],
        }
    }

    /// The command that runs a program. `None` for one that is only inspected.
    pub fn prepare(self, folder: &Path, executable: &Path) -> Result<Option<Command>, Failed> {
        let mut command = match self {
            Self::Host => return Ok(Some(Command::new(executable))),
            Self::Arm64(_) => foreign::qemu(),
            Self::Darwin(arch) => {
                darwin::inspect(arch, &std::fs::read(executable)?)?;
                if darwin::needs_real_system(folder) {
                    return Ok(None);
                }
                foreign::darwin_stand_in(arch)
            }
        };
        if let Self::Arm64(page @ 5..) = self {
            command.env("QEMU_PAGESIZE", (page << 10).to_string());
        }
        command.arg(executable);
        Ok(Some(command))
    }
}
