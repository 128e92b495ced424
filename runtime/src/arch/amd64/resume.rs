//! The jump by which a function goes on after one of its deferred calls has recovered.
//!
//! A resume point holds the stack pointer, the address to return to, and the preserved registers.

use core::arch::naked_asm;
use llgo_abi::ResumePoint;

#[unsafe(naked)]
#[unsafe(export_name = "runtime.markResume")]
unsafe extern "C" fn mark(point: *mut ResumePoint) -> bool {
    naked_asm!(
        "lea rax, [rsp + 8]",
        "mov rcx, [rsp]",
        "mov [rdi], rax",
        "mov [rdi + 8], rcx",
        "mov [rdi + 16], rbp",
        "mov [rdi + 24], rbx",
        "mov [rdi + 32], r12",
        "mov [rdi + 40], r13",
        "mov [rdi + 48], r14",
        "mov [rdi + 56], r15",
        "xor eax, eax",
        "ret",
    )
}

pub fn stack_pointer(point: &ResumePoint) -> usize {
    point.0[0]
}

/// Returns true from the call that filled the resume point at this address.
#[unsafe(naked)]
pub unsafe extern "C" fn jump(point: usize) -> ! {
    naked_asm!(
        "mov rsp, [rdi]",
        "mov rbp, [rdi + 16]",
        "mov rbx, [rdi + 24]",
        "mov r12, [rdi + 32]",
        "mov r13, [rdi + 40]",
        "mov r14, [rdi + 48]",
        "mov r15, [rdi + 56]",
        "mov eax, 1",
        "jmp [rdi + 8]",
    )
}
