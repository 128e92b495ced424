//! 64-bit ARM. The thread pointer is `tpidr_el0` on Linux and `tpidrro_el0` on Darwin. Nothing uses `x18`.
//!
//! Assembly that makes a call or reads the frame pointer names `x20`. LLVM does not see that it needs
//! a frame, and would run it ahead of the prologue but for a register that the prologue must save.

/// Instructions that load the thread pointer into a register.
#[cfg(target_os = "linux")]
macro_rules! load_thread_pointer {
    ($register:literal) => {
        concat!("mrs ", $register, ", tpidr_el0\n")
    };
}
#[cfg(target_os = "macos")]
macro_rules! load_thread_pointer {
    ($register:literal) => {
        concat!("mrs ", $register, ", tpidrro_el0\nand ", $register, ", ", $register, ", #-8\n")
    };
}

/// The same for the address of the thread's record. The operand `slot` must be [`THREAD_SLOT`].
macro_rules! load_thread {
    ($register:literal) => {
        concat!(load_thread_pointer!($register), "ldr ", $register, ", [", $register, ", #{slot}]")
    };
}

/// `stp` or `ldp` of each pair of registers, at its offset from a base.
macro_rules! pairs {
    ($op:ident $base:ident: $($first:ident $second:ident $at:literal),*) => {
        concat!($(stringify!($op), " ", stringify!($first), ", ", stringify!($second), ", [", stringify!($base), ", #", $at, "]\n"),*)
    };
}

/// The same for the [`PRESERVED_REGISTERS`], from the fourth word on.
macro_rules! preserved {
    ($op:ident $base:ident) => {
        pairs!($op $base: x19 x20 24, x21 x22 40, x23 x24 56, x25 x26 72, x27 x28 88,
            d8 d9 104, d10 d11 120, d12 d13 136, d14 d15 152)
    };
}

mod context;
mod interrupt;
mod memory;
mod more_stack;

pub mod cpu;
pub mod dynamic_call;
pub mod resume;
pub mod vector;

pub use context::*;
pub use interrupt::*;
pub use more_stack::more_stack;

use super::{FrameRecord, THREAD_SLOT};
use crate::bytes::Vector;
use core::arch::asm;
use llgo_abi::Closure;

/// Those that a call keeps, but for the frame pointer: `x19` to `x28`, and `d8` to `d15`.
pub const PRESERVED_REGISTERS: usize = 18;

/// The frame of the function into which this is inlined.
#[inline(always)]
pub fn frame_pointer() -> *const FrameRecord {
    let frame;
    // SAFETY: it only reads a register.
    unsafe { asm!("mov x20, x29", out("x20") frame, options(nomem, nostack, preserves_flags)) };
    frame
}

/// The address of the running thread's record. It is read anew each time, as goroutines change threads.
#[inline(always)]
pub fn thread_record() -> usize {
    let record;
    // SAFETY: every thread has a thread pointer before it runs other code of ours.
    unsafe {
        asm!(load_thread!("{0}"), out(reg) record, slot = const THREAD_SLOT, options(readonly, nostack, preserves_flags));
    }
    record
}

/// A word of that record.
#[inline(always)]
pub fn thread_word<const OFFSET: usize>() -> usize {
    // SAFETY: the offset is that of a field.
    unsafe { *((thread_record() + OFFSET) as *const usize) }
}

/// Fills the slot of a thread whose thread pointer belongs to the system.
pub unsafe fn set_thread_slot(record: usize) {
    // SAFETY: the slot is left to us.
    unsafe {
        asm!(load_thread_pointer!("{0}"), "str {1}, [{0}, #{2}]", out(reg) _, in(reg) record, const THREAD_SLOT,
            options(nostack, preserves_flags));
    }
}

/// `results` is where large results go.
#[inline(always)]
unsafe fn call_go(closure: *const Closure, arguments: [usize; 4], results: *mut u8) -> (usize, usize) {
    let (first, second);
    // SAFETY: Go functions preserve the registers that C functions do; the caller vouches for the signature.
    unsafe {
        asm!("ldr x16, [x15]", "blr x16", in("x15") closure, inlateout("x0") arguments[0] => first,
            inlateout("x1") arguments[1] => second, in("x2") arguments[2], in("x3") arguments[3], in("x8") results,
            lateout("x20") _, clobber_abi("C"));
    }
    (first, second)
}

/// Calls a Go func value that takes up to four integer or pointer words. Gives its first two result words.
#[inline(always)]
pub unsafe fn call_closure_with(closure: *const Closure, arguments: [usize; 4]) -> (usize, usize) {
    // SAFETY: the caller vouches for the signature.
    unsafe { call_go(closure, arguments, core::ptr::null_mut()) }
}

/// Calls a Go `func()`, which must not be nil.
#[inline(always)]
pub unsafe fn call_closure(closure: *const Closure) {
    // SAFETY: as in `call_go`.
    unsafe { asm!("ldr x16, [x15]", "blr x16", in("x15") closure, lateout("x20") _, clobber_abi("C")) };
}

/// Calls a Go func value that takes up to two words, and has it write any large results to `results`.
pub unsafe fn call_closure_ignoring_results(closure: *const Closure, arguments: [usize; 2], results: *mut u8) {
    // SAFETY: the caller vouches for the signature.
    unsafe { call_go(closure, [arguments[0], arguments[1], 0, 0], results) };
}

#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults.
    unsafe { asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags)) };
}

/// Bit `i` is the top bit of byte `i`.
#[inline(always)]
pub fn top_bits(bytes: &[u8; 16]) -> u16 {
    // SAFETY: the load covers just the array.
    unsafe { vector::Narrow::load(bytes.as_ptr()).bits() as u16 }
}

/// A Linux system call. Failure is a negated `errno`.
#[cfg(target_os = "linux")]
#[inline(always)]
pub unsafe fn syscall(number: usize, arguments: [usize; 6]) -> isize {
    let result;
    // SAFETY: the caller vouches for what the call does.
    unsafe {
        asm!("svc #0", in("x8") number, inlateout("x0") arguments[0] => result, in("x1") arguments[1],
            in("x2") arguments[2], in("x3") arguments[3], in("x4") arguments[4], in("x5") arguments[5], options(nostack));
    }
    result
}

/// The whole body of a naked function that calls `$target` with its own register arguments, and then
/// leaves by an indirect jump, which the CPU predicts from history and not from the last call.
macro_rules! call_and_jump_back {
    ($target:path) => {
        core::arch::naked_asm!("stp x29, x30, [sp, #-16]!", "mov x29, sp", "bl {}", "ldp x29, x16, [sp], #16", "br x16", sym $target)
    };
}
pub(crate) use call_and_jump_back;

/// The room that each of [`trampolines`] takes.
pub const TRAMPOLINE_BYTES: usize = 8;

/// Each jumps to the second word of its own [`crate::foreign::functions::Slot`], with the first in the closure register.
#[unsafe(naked)]
pub unsafe extern "C" fn trampolines() {
    core::arch::naked_asm!(
        "2:",
        ".rept {count}", "adr x17, .", "b 3f", ".endr",
        "3:",
        "adr x16, 2b", "sub x17, x17, x16",
        #[cfg(target_os = "linux")]
        "adrp x16, {slots}\nadd x16, x16, :lo12:{slots}",
        #[cfg(target_os = "macos")]
        "adrp x16, {slots}@PAGE\nadd x16, x16, {slots}@PAGEOFF",
        "add x16, x16, x17, lsl #1", "ldp x15, x16, [x16]", "br x16",
        count = const crate::foreign::functions::CAPACITY,
        slots = sym crate::foreign::functions::SLOTS,
    )
}
