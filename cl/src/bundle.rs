//! The parts of the compiler that are not Rust code in this process. They travel inside the executable.

pub struct Bundle {
    /// The executable built from `cmd/export`.
    pub helper: Asset,
    /// One for each target that Rust could build the runtime for.
    pub ports: &'static [Port],
    /// The text of `runtime/go/packages.txt`.
    pub package_rules: &'static str,
}

pub struct Port {
    /// As in `linux/amd64`.
    pub name: &'static str,
    /// The static library built from `runtime`.
    pub runtime_archive: Asset,
    /// The folders of `runtime/go`.
    pub overlay: &'static [OverlayPackage],
}

pub struct Asset {
    pub bytes: &'static [u8],
    /// The BLAKE3 hash of the bytes, which are too many to hash on every run.
    pub digest: [u8; 32],
}

/// Go files that join a package of the standard library, or replace package `runtime`.
pub struct OverlayPackage {
    pub path: &'static str,
    pub imports: &'static [&'static str],
    /// The name and contents of each file.
    pub files: &'static [(&'static str, &'static [u8])],
}
