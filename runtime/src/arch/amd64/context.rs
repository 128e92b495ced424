//! Moving between stacks.
//!
//! A suspended stack holds, from its pointer up, `rbx` and a [`FrameRecord`] whose return address is
//! where it resumes. The compiler has spilled every other register above those, so the collector
//! finds them all on the stack.

use crate::arch::{FrameRecord, THREAD_SLOT};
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

/// Calls `$function($data)` below `$top`, with this stack suspended at `$save`. `$before` runs just ahead of the call.
macro_rules! call_elsewhere {
    ($save:expr, $top:expr, $function:expr, $data:expr, $before:literal $(, $($operand:tt)+)?) => {
        asm!(
            "lea rax, [rip + 2f]", "push rax", "push rbp", "push rbx",
            "mov [rcx], rsp", "mov rbx, rsp", "mov rsp, rsi", "and rsp, -16",
            $before,
            "call rdx",
            "mov rsp, rbx", "pop rbx", "pop rbp", "add rsp, 8",
            "2:",
            in("rdi") $data, in("rsi") $top, in("rdx") $function, in("rcx") $save, $($($operand)+,)?
            out("r12") _, out("r13") _, out("r14") _, out("r15") _, clobber_abi("C"),
        )
    };
}

/// Calls `function(data)` on the free stack below `top`. Meanwhile `save` describes this stack as suspended.
#[inline(always)]
pub unsafe fn call_on_stack(save: *mut usize, top: usize, function: unsafe extern "C" fn(*mut u8), data: *mut u8) {
    // SAFETY: the caller owns the memory below `top`, and the callee preserves `rbx`.
    unsafe { call_elsewhere!(save, top, function, data, "") }
}

/// The same below the suspended stack at `context`, whose frames then seem to have made the call.
#[inline(always)]
pub unsafe fn call_below(save: *mut usize, context: usize, function: unsafe extern "C" fn(*mut u8), data: *mut u8) {
    // SAFETY: as above.
    unsafe { call_elsewhere!(save, context, function, data, "lea rbp, [rsi + 8]") }
}

/// Like [`call_on_stack`], for a C function whose result it gives. It stores `value` in `flag` once this stack is suspended.
#[inline(always)]
pub unsafe fn call_c(
    save: *mut usize,
    top: usize,
    function: usize,
    data: *mut u8,
    flag: *mut usize,
    value: usize,
) -> usize {
    let result;
    // SAFETY: as above, and the caller vouches for the flag.
    unsafe {
        call_elsewhere!(save, top, function, data, "mov [r8], r9", in("r8") flag, in("r9") value, lateout("rax") result)
    }
    result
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

/// Fills the thread's [`crate::arch::SyscallRegisters`] with its caller's state, and goes on in the scheduler.
#[unsafe(naked)]
#[unsafe(export_name = "runtime.entersyscall")]
pub unsafe extern "C" fn enter_syscall() {
    naked_asm!(
        "mov rcx, gs:[{slot}]", "mov rax, [rsp]",
        "mov [rcx + {saved}], rbp", "mov [rcx + {saved} + 8], rax", "mov [rcx + {saved} + 16], rsp",
        "mov [rcx + {saved} + 24], rbx", "mov [rcx + {saved} + 32], r12", "mov [rcx + {saved} + 40], r13",
        "mov [rcx + {saved} + 48], r14", "mov [rcx + {saved} + 56], r15",
        "jmp {entered}",
        slot = const THREAD_SLOT,
        saved = const offset_of!(Thread, syscall_registers),
        entered = sym crate::sched::syscall::entered,
    )
}

/// The preserved register that a suspended stack holds at its pointer.
#[inline(always)]
pub fn context_register() -> usize {
    let value;
    // SAFETY: it only reads a register.
    unsafe { asm!("mov {}, rbx", out(reg) value, options(nomem, nostack, preserves_flags)) };
    value
}
