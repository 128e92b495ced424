//! The system calls that the library makes in assembly. Their results are in Go's registers.

use crate::arch::{begin_function, end_function};
use core::arch::{global_asm, naked_asm};

// `(number, six arguments) (first result, second result, errno)`. The last argument is on the stack.
global_asm!(
    begin_function!(4, "internal/runtime/syscall/linux.Syscall6"),
    "mov rax, rdi",
    "mov rdi, rsi",
    "mov rsi, rdx",
    "mov rdx, rcx",
    "mov r10, r8",
    "mov r8, r9",
    "mov r9, [rsp + 8]",
    "syscall",
    "xor ecx, ecx",
    "cmp rax, -4095",
    "jb 2f",
    "sub rcx, rax",
    "mov rax, -1",
    "xor edx, edx",
    "2:",
    "ret",
    end_function!("internal/runtime/syscall/linux.Syscall6"),
);

/// `(number, three arguments) (result, errno)`, for a `clone` whose child runs on this very stack.
/// The child overwrites the return address, so the parent keeps it in a register that `clone` ignores.
#[unsafe(naked)]
#[unsafe(export_name = "syscall.rawVforkSyscall")]
unsafe extern "C" fn vfork() {
    naked_asm!(
        "mov rax, rdi",
        "mov rdi, rsi",
        "mov rsi, rdx",
        "mov rdx, rcx",
        "xor r10d, r10d",
        "xor r8d, r8d",
        "pop r9",
        "syscall",
        "push r9",
        "xor edx, edx",
        "cmp rax, -4095",
        "jb 2f",
        "sub rdx, rax",
        "mov rax, -1",
        "2:",
        "ret",
    )
}

/// `(number, three arguments) (first result, second result)`, for calls that cannot fail.
#[unsafe(naked)]
#[unsafe(export_name = "syscall.rawSyscallNoError")]
unsafe extern "C" fn infallible_system_call() {
    naked_asm!("mov rax, rdi", "mov rdi, rsi", "mov rsi, rdx", "mov rdx, rcx", "syscall", "ret")
}
