//! Moving between stacks.
//!
//! A suspended stack holds, from its pointer up, `x19`, a spare word and a [`FrameRecord`] whose return address is
//! where it resumes. The compiler has spilled every other register above those, so the collector finds them all on the stack.

use crate::arch::{FrameRecord, THREAD_SLOT};
use crate::sched::thread::Thread;
use core::arch::{asm, naked_asm};
use core::mem::offset_of;
use core::sync::atomic::AtomicUsize;

/// Suspends this stack at `$save`, with its pointer in `x19`, and runs the instructions. They end by going on at `2`.
macro_rules! suspended {
    ($save:expr, [$($instruction:literal),+], $($operand:tt)+) => {
        asm!(
            "adr x10, 2f", "sub sp, sp, #32", "str x19, [sp]", "stp x29, x10, [sp, #16]",
            "mov x19, sp", "stlr x19, [x9]",
            $($instruction,)+
            "2:",
            in("x9") $save, $($operand)+,
            out("x20") _, out("x21") _, out("x22") _, out("x23") _, out("x24") _, out("x25") _, out("x26") _,
            out("x27") _, out("x28") _, clobber_abi("C"),
        )
    };
}

/// Calls `$function($data)` below `$top`. `$before` runs just ahead of the call.
macro_rules! call_elsewhere {
    ($save:expr, $top:expr, $function:expr, $before:literal, $($operand:tt)+) => {
        suspended!(
            $save,
            ["and sp, x1, #-16", $before, "blr x2", "mov sp, x19", "ldr x29, [sp, #16]", "ldr x19, [sp], #32"],
            in("x1") $top, in("x2") $function, $($operand)+
        )
    };
}

/// Suspends this stack, publishes its pointer in `save`, and resumes the one at `target`.
#[inline(always)]
pub unsafe fn switch(save: &AtomicUsize, target: usize) {
    // SAFETY: the caller owns the suspended stack at `target`. Nothing touches ours after the store.
    unsafe {
        suspended!(save, ["mov sp, x1", "ldp x29, x16, [sp, #16]", "ldr x19, [sp], #32", "mov x30, xzr", "br x16"], in("x1") target);
    }
}

/// Calls `function(data)` on the free stack below `top`. Meanwhile `save` describes this stack as suspended.
#[inline(always)]
pub unsafe fn call_on_stack(save: *mut usize, top: usize, function: unsafe extern "C" fn(*mut u8), data: *mut u8) {
    // SAFETY: the caller owns the memory below `top`, and the callee preserves `x19`.
    unsafe { call_elsewhere!(save, top, function, "", in("x0") data) }
}

/// The same below the suspended stack at `context`, whose frames then seem to have made the call.
#[inline(always)]
pub unsafe fn call_below(save: *mut usize, context: usize, function: unsafe extern "C" fn(*mut u8), data: *mut u8) {
    // SAFETY: as above.
    unsafe { call_elsewhere!(save, context, function, "add x29, x1, #16", in("x0") data) }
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
        call_elsewhere!(save, top, function, "stlr x4, [x3]", inlateout("x0") data => result, in("x3") flag, in("x4") value);
    }
    result
}

/// Lays out, below the aligned `top`, a suspended stack that resumes by calling `entry`.
#[inline]
pub unsafe fn new_context(top: usize, entry: extern "C" fn() -> !) -> usize {
    // The stack pointer stays inside the stack even before `entry` has a frame.
    let context = top - size_of::<[usize; 6]>();
    // SAFETY: the caller owns the stack.
    unsafe { (context as *mut [usize; 6]).write([0, 0, 0, entry as usize, 0, 0]) };
    context
}

/// The innermost frame of a suspended stack.
pub fn suspended_frame(context: usize) -> *const FrameRecord {
    (context + 16) as *const FrameRecord
}

/// Fills the thread's [`crate::arch::SyscallRegisters`] with its caller's state, and goes on in the scheduler.
#[unsafe(naked)]
#[unsafe(export_name = "runtime.entersyscall")]
pub unsafe extern "C" fn enter_syscall() {
    naked_asm!(
        load_thread!("x9"), "add x9, x9, #{saved}",
        "mov x10, sp", "stp x29, x30, [x9]", "str x10, [x9, #16]",
        preserved!(stp x9),
        "b {entered}",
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
    unsafe { asm!("mov {}, x19", out(reg) value, options(nomem, nostack, preserves_flags)) };
    value
}
