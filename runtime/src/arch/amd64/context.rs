//! Moving between stacks.
//!
//! A suspended stack holds, from its pointer up, `rbx` and a [`FrameRecord`] whose return address is
//! where it resumes. The compiler has spilled every other register above those, so the collector
//! finds them all on the stack.

use super::FrameRecord;
use crate::sched::thread::Thread;
use core::arch::{asm, naked_asm};
use core::mem::offset_of;
use core::sync::atomic::AtomicUsize;

/// Suspends this stack, publishes its pointer in `save`, and resumes the one at `target`.
///
/// It jumps where it might return: the CPU's stack of return addresses stays balanced, and is right
/// whenever both sides came by the same calls.
#[inline(always)]
pub unsafe fn switch(save: &AtomicUsize, target: usize) {
    // SAFETY: the caller owns the suspended stack at `target`. Nothing touches ours after the store.
    unsafe {
        asm!(
            "lea rax, [rip + 2f]", "push rax", "push rbp", "push rbx",
            "mov [rdi], rsp",
            "mov rsp, rsi",
            "pop rbx", "pop rbp", "pop rax", "jmp rax",
            "2:",
            in("rdi") save, in("rsi") target,
            out("r12") _, out("r13") _, out("r14") _, out("r15") _, clobber_abi("C"),
        );
    }
}

/// Calls `function(data)` on the free stack below `top`. Meanwhile `save` describes this stack as suspended.
#[inline(always)]
pub unsafe fn call_on_stack(save: *mut usize, top: usize, function: unsafe extern "C" fn(*mut u8), data: *mut u8) {
    // SAFETY: the caller owns the memory below `top`, and the callee preserves `rbx`.
    unsafe {
        asm!(
            "lea rax, [rip + 2f]", "push rax", "push rbp", "push rbx",
            "mov [rcx], rsp", "mov rbx, rsp",
            "and rsi, -16", "mov rsp, rsi",
            "call rdx",
            "mov rsp, rbx", "pop rbx", "add rsp, 16",
            "2:",
            in("rdi") data, in("rsi") top, in("rdx") function, in("rcx") save,
            out("r12") _, out("r13") _, out("r14") _, out("r15") _, clobber_abi("C"),
        );
    }
}

/// Lays out, below the aligned `top`, a suspended stack that resumes by calling `entry`.
#[inline]
pub unsafe fn new_context(top: usize, entry: extern "C" fn() -> !) -> usize {
    let context = top - size_of::<[usize; 4]>();
    // SAFETY: the caller owns the stack. The last word stands for `entry`'s return address.
    unsafe { (context as *mut [usize; 4]).write([0, 0, entry as usize, 0]) };
    context
}

/// The innermost frame of a suspended stack.
pub fn suspended_frame(context: usize) -> *const FrameRecord {
    (context + 8) as *const FrameRecord
}

/// The state of a goroutine that runs on, in a system call, while the collector scans it.
#[repr(C)]
pub struct SyscallRegisters {
    pub frame: FrameRecord,
    pub stack_pointer: usize,
    pub preserved: [usize; 5],
}

/// Fills the thread's [`SyscallRegisters`] with its caller's state, and goes on in the scheduler.
#[unsafe(naked)]
#[unsafe(export_name = "runtime.entersyscall")]
pub unsafe extern "C" fn enter_syscall() {
    naked_asm!(
        "mov rax, [rsp]",
        "mov gs:[{saved}], rbp", "mov gs:[{saved} + 8], rax", "mov gs:[{saved} + 16], rsp",
        "mov gs:[{saved} + 24], rbx", "mov gs:[{saved} + 32], r12", "mov gs:[{saved} + 40], r13",
        "mov gs:[{saved} + 48], r14", "mov gs:[{saved} + 56], r15",
        "jmp {entered}",
        saved = const offset_of!(Thread, syscall_registers),
        entered = sym crate::sched::syscall::entered,
    )
}
