//! The machines that programs are built for.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Os {
    Linux,
    Darwin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    Amd64,
    Arm64,
}

/// All that machine code depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub os: Os,
    pub arch: Arch,
    /// The number of `GOAMD64`. On arm64, 2 stands for the atomic instructions of ARMv8.1.
    pub level: u8,
    /// The code is for a library that C programs load.
    pub is_library: bool,
}

impl Os {
    pub const ALL: [Self; 2] = [Self::Linux, Self::Darwin];

    /// As in `GOOS`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Darwin => "darwin",
        }
    }
}

impl Arch {
    pub const ALL: [Self; 2] = [Self::Amd64, Self::Arm64];

    /// As in `GOARCH`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Amd64 => "amd64",
            Self::Arm64 => "arm64",
        }
    }

    /// As LLVM, rustc and qemu call it.
    pub fn machine(self) -> &'static str {
        match self {
            Self::Amd64 => "x86_64",
            Self::Arm64 => "aarch64",
        }
    }

    /// What a chain of Rust functions entered from Go may take of a goroutine's stack. A test of llgo-rs checks it.
    pub const fn rust_budget(self) -> usize {
        match self {
            Self::Amd64 => 768,
            Self::Arm64 => 1152,
        }
    }

    /// How many integers of a call's arguments travel in registers, for Go and C alike.
    pub const fn integer_arguments(self) -> usize {
        match self {
            Self::Amd64 => 6,
            Self::Arm64 => 8,
        }
    }
}

/// How many floats do, on every target.
pub const FLOAT_ARGUMENTS: usize = 8;

impl Default for Target {
    fn default() -> Self {
        Self::new(Os::Linux, Arch::Amd64)
    }
}

impl Target {
    /// Executables for every processor that the system runs on.
    pub const fn new(os: Os, arch: Arch) -> Self {
        let is_apple_silicon = matches!((os, arch), (Os::Darwin, Arch::Arm64));
        Self { os, arch, level: if is_apple_silicon { 2 } else { 1 }, is_library: false }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Os::ALL.into_iter().flat_map(|os| Arch::ALL.map(|arch| Self::new(os, arch)))
    }

    /// Only linux/amd64 gains from fixed addresses. There, executables also find the thread's header right at
    /// the GS base, where all other code loads its address from the thread's slot.
    pub fn is_position_independent(self) -> bool {
        self.is_library || (self.os, self.arch) != (Os::Linux, Arch::Amd64)
    }

    /// The name of rustc's target.
    pub fn rust_triple(self) -> &'static str {
        match (self.os, self.arch) {
            (Os::Linux, Arch::Amd64) => "x86_64-unknown-linux-gnu",
            (Os::Linux, Arch::Arm64) => "aarch64-unknown-linux-gnu",
            (Os::Darwin, Arch::Amd64) => "x86_64-apple-darwin",
            (Os::Darwin, Arch::Arm64) => "aarch64-apple-darwin",
        }
    }

    /// Where the address of the [`crate::ThreadHeader`] lies, counted from the thread pointer. Darwin leaves the
    /// seventh word of its table alone for Go's sake, and no C library uses the second word on linux/arm64.
    pub const fn thread_slot(self) -> usize {
        match (self.os, self.arch) {
            (Os::Linux, Arch::Arm64) => 8,
            _ => 48,
        }
    }
}

impl core::fmt::Display for Target {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        write!(f, "{}/{}", self.os.name(), self.arch.name())
    }
}

/// Whether a symbol belongs to C. Every one of Go's has a package, or a kind before a colon.
pub fn is_c_symbol(symbol: &str) -> bool {
    !symbol.contains(['.', ':'])
}
