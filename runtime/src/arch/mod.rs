//! Everything that depends on the CPU. Each port offers the same names.
//!
//! The running thread's record is found through a word beside the thread pointer: see [`llgo_abi::Target::thread_slot`].

#[cfg(target_arch = "x86_64")]
mod amd64;
#[cfg(target_arch = "x86_64")]
pub use amd64::*;
#[cfg(target_arch = "aarch64")]
mod arm64;
#[cfg(target_arch = "aarch64")]
pub use arm64::*;

use llgo_abi::{Arch, FLOAT_ARGUMENTS, Os, Target};

pub const TARGET: Target = Target::new(
    if cfg!(target_os = "linux") { Os::Linux } else { Os::Darwin },
    if cfg!(target_arch = "x86_64") { Arch::Amd64 } else { Arch::Arm64 },
);
pub const THREAD_SLOT: usize = TARGET.thread_slot();
pub const INTEGER_ARGUMENTS: usize = TARGET.arch.integer_arguments();
pub const RUST_BUDGET: usize = TARGET.arch.rust_budget();

/// What a frame pointer points at. The chain crosses stack segments and leads from the system stack
/// back to the goroutine's, through frames whose addresses are not Go code. It ends with null.
#[repr(C)]
pub struct FrameRecord {
    pub caller: *const FrameRecord,
    pub return_address: usize,
}

/// The state of a goroutine that runs on, in a system call, while the collector scans it.
#[repr(C)]
pub struct SyscallRegisters {
    pub frame: FrameRecord,
    pub stack_pointer: usize,
    pub preserved: [usize; PRESERVED_REGISTERS],
}

/// The registers of a call whose signature is known only at run time. Results come back in the first of each array.
#[repr(C)]
pub struct Registers {
    pub integers: [u64; INTEGER_ARGUMENTS],
    pub floats: [u64; FLOAT_ARGUMENTS],
    /// Where results go that do not fit in registers.
    pub results: *mut u8,
    /// The arguments that found no register.
    pub stack: *mut u64,
}

/// The registers of the code that a signal has interrupted.
pub struct Interrupted<'a> {
    pub pc: &'a mut usize,
    pub stack_pointer: &'a mut usize,
    pub frame_pointer: &'a mut usize,
    #[cfg(target_arch = "aarch64")]
    pub link: &'a mut usize,
    pub arguments: [&'a mut usize; 5],
}

/// Opens a function in global assembly, aligned to a power of two. Naked functions can have neither a slash in
/// their symbol nor several symbols. The later symbols are left out where the C library is to supply them.
#[cfg(target_os = "linux")]
macro_rules! begin_function {
    ($alignment:literal, $symbol:literal $(, $alias:literal)*) => {
        concat!(".pushsection \".text.", $symbol, "\", \"ax\"\n.p2align ", $alignment,
            "\n.type \"", $symbol, "\", %function\n", $crate::arch::labels!("", $symbol $(, $alias)*))
    };
}
#[cfg(target_os = "linux")]
macro_rules! end_function {
    ($symbol:literal) => {
        concat!(".size \"", $symbol, "\", . - \"", $symbol, "\"\n.popsection")
    };
}
#[cfg(target_os = "macos")]
macro_rules! begin_function {
    ($alignment:literal, $($symbol:literal),+) => {
        concat!(".text\n.p2align ", $alignment, "\n", $crate::arch::labels!("_", $($symbol),+))
    };
}
#[cfg(target_os = "macos")]
macro_rules! end_function {
    ($symbol:literal) => {
        ""
    };
}

#[cfg(feature = "freestanding")]
macro_rules! labels {
    ($prefix:literal, $($symbol:literal),+) => {
        concat!($(".globl \"", $prefix, $symbol, "\"\n\"", $prefix, $symbol, "\":\n"),+)
    };
}
#[cfg(not(feature = "freestanding"))]
macro_rules! labels {
    ($prefix:literal, $symbol:literal $(, $alias:literal)*) => {
        concat!(".globl \"", $prefix, $symbol, "\"\n\"", $prefix, $symbol, "\":\n")
    };
}
pub(crate) use {begin_function, end_function, labels};
