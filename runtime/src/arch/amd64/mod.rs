//! x86-64. The thread pointer is the GS base, which on Linux points at the thread's record itself.
//!
//! Assembly that makes a call or reads the frame pointer names `r12`. LLVM does not see that it needs
//! a frame, and would run it ahead of the prologue but for a register that the prologue must save.

mod context;
mod interrupt;
mod memory;
mod more_stack;

pub use context::*;
pub use interrupt::*;
pub use more_stack::more_stack;

use super::{FrameRecord, THREAD_SLOT};
use core::arch::asm;
use llgo_abi::Closure;

pub mod cpu;
pub mod dynamic_call;
pub mod resume;
pub mod vector;

/// Those that a call keeps, but for the frame pointer.
pub const PRESERVED_REGISTERS: usize = 5;

/// The frame of the function into which this is inlined.
#[inline(always)]
pub fn frame_pointer() -> *const FrameRecord {
    let frame;
    // SAFETY: it only reads a register.
    unsafe { asm!("mov r12, rbp", out("r12") frame, options(nomem, nostack, preserves_flags)) };
    frame
}

#[inline(always)]
fn load_from_gs<const OFFSET: usize>() -> usize {
    let word;
    // SAFETY: every thread has its GS base before it runs other code of ours.
    unsafe {
        asm!("mov {}, gs:[{offset}]", out(reg) word, offset = const OFFSET,
            options(readonly, nostack, preserves_flags));
    }
    word
}

/// The address of the running thread's record. It is read anew each time, as goroutines change threads.
#[inline(always)]
pub fn thread_record() -> usize {
    load_from_gs::<THREAD_SLOT>()
}

/// A word of that record.
#[inline(always)]
pub fn thread_word<const OFFSET: usize>() -> usize {
    // SAFETY: the offset is that of a field.
    if cfg!(target_os = "linux") {
        load_from_gs::<OFFSET>()
    } else {
        unsafe { *((thread_record() + OFFSET) as *const usize) }
    }
}

/// Fills the slot of a thread whose thread pointer belongs to the system.
#[cfg(target_os = "macos")]
pub unsafe fn set_thread_slot(record: usize) {
    // SAFETY: the slot is left to us.
    unsafe { asm!("mov gs:[{}], {}", const THREAD_SLOT, in(reg) record, options(nostack, preserves_flags)) };
}

/// Calls a Go func value that takes up to four integer or pointer words. Gives its first two result words.
#[inline(always)]
pub unsafe fn call_closure_with(closure: *const Closure, arguments: [usize; 4]) -> (usize, usize) {
    let (first, second);
    // SAFETY: Go functions preserve the registers that C functions do; the caller vouches for the signature.
    unsafe {
        asm!("call [r10]", in("r10") closure, in("rdi") arguments[0], in("rsi") arguments[1],
            inlateout("rdx") arguments[2] => second, in("rcx") arguments[3], lateout("rax") first,
            lateout("r12") _, clobber_abi("C"));
    }
    (first, second)
}

/// Calls a Go `func()`, which must not be nil.
#[inline(always)]
pub unsafe fn call_closure(closure: *const Closure) {
    // SAFETY: as in `call_closure_with`.
    unsafe { asm!("call [r10]", in("r10") closure, lateout("r12") _, clobber_abi("C")) };
}

/// Calls a Go func value that takes up to two words, and has it write any large results to `results`.
pub unsafe fn call_closure_ignoring_results(closure: *const Closure, arguments: [usize; 2], results: *mut u8) {
    // SAFETY: as in `call_closure_with`.
    unsafe {
        asm!("call [r10]", in("r10") closure, in("rdi") arguments[0], in("rsi") arguments[1], in("rax") results,
            lateout("r12") _, clobber_abi("C"));
    }
}

#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults.
    unsafe { core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address as *const i8) };
}

/// Bit `i` is the top bit of byte `i`.
#[inline(always)]
pub fn top_bits(bytes: &[u8; 16]) -> u16 {
    use core::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
    // SAFETY: every x86-64 has SSE2, and the load covers just the array.
    unsafe { _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) as u16 }
}

/// A Linux system call. Failure is a negated `errno`.
#[cfg(target_os = "linux")]
#[inline(always)]
pub unsafe fn syscall(number: usize, arguments: [usize; 6]) -> isize {
    let result;
    // SAFETY: the caller vouches for what the call does.
    unsafe {
        asm!("syscall", inlateout("rax") number => result, in("rdi") arguments[0], in("rsi") arguments[1],
            in("rdx") arguments[2], in("r10") arguments[3], in("r8") arguments[4], in("r9") arguments[5],
            lateout("rcx") _, lateout("r11") _, options(nostack));
    }
    result
}

/// The whole body of a naked function that calls `$target` with its own register arguments, and then
/// leaves by an indirect jump, which the CPU predicts from history and not from the last call.
macro_rules! call_and_jump_back {
    ($target:path) => {
        core::arch::naked_asm!("push rbp", "mov rbp, rsp", "call {}", "pop rbp", "pop r11", "jmp r11", sym $target)
    };
}
pub(crate) use call_and_jump_back;

/// The room that each of [`trampolines`] takes.
pub const TRAMPOLINE_BYTES: usize = 16;

/// Each jumps to the second word of its own [`crate::foreign::functions::Slot`], with the first in the closure register.
#[unsafe(naked)]
pub unsafe extern "C" fn trampolines() {
    core::arch::naked_asm!(
        "2:",
        ".rept {count}",
        // lea r11, [this trampoline]; jmp 3f, in forms of a fixed length.
        ".byte 0x4c, 0x8d, 0x1d", ".long -7", ".byte 0xe9", ".long 3f - . - 4", ".long 0xcccccccc",
        ".endr",
        "3:",
        "lea r10, [rip + 2b]", "sub r11, r10", "lea r10, [rip + {slots}]", "add r11, r10",
        "mov r10, [r11]",
        "jmp [r11 + 8]",
        count = const crate::foreign::functions::CAPACITY,
        slots = sym crate::foreign::functions::SLOTS,
    )
}
