//! The system calls that the library makes in assembly. Their results are in Go's registers.

use crate::arch::{begin_function, end_function};
use core::arch::{global_asm, naked_asm};

/// Makes the call whose number is in `x0`, with the arguments that follow it.
macro_rules! enter_kernel {
    () => {
        "mov x8, x0\nmov x0, x1\nmov x1, x2\nmov x2, x3\nmov x3, x4\nmov x4, x5\nmov x5, x6\nsvc #0"
    };
}

// `(number, six arguments) (first result, second result, errno)`.
global_asm!(
    begin_function!(4, "internal/runtime/syscall/linux.Syscall6"),
    enter_kernel!(),
    "cmn x0, #4095",
    "csneg x2, xzr, x0, lo",
    "csel x1, x1, xzr, lo",
    "csinv x0, x0, xzr, lo",
    "ret",
    end_function!("internal/runtime/syscall/linux.Syscall6"),
);

/// `(number, three arguments) (result, errno)`, for a `clone` whose child runs on this very stack.
#[unsafe(naked)]
#[unsafe(export_name = "syscall.rawVforkSyscall")]
unsafe extern "C" fn vfork() {
    naked_asm!(
        "mov x4, xzr",
        "mov x5, xzr",
        enter_kernel!(),
        "cmn x0, #4095",
        "csneg x1, xzr, x0, lo",
        "csinv x0, x0, xzr, lo",
        "ret",
    )
}

/// `(number, three arguments) (first result, second result)`, for calls that cannot fail.
#[unsafe(naked)]
#[unsafe(export_name = "syscall.rawSyscallNoError")]
unsafe extern "C" fn infallible_system_call() {
    naked_asm!(enter_kernel!(), "ret")
}
