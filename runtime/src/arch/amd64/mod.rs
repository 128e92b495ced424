//! x86-64. The GS base points at the running thread's record.
//!
//! Assembly that makes a call or reads the frame pointer names `r12`. LLVM does not see that it needs
//! a frame, and would run it ahead of the prologue but for a register that the prologue must save.

mod context;
mod interrupt;
mod more_stack;

pub use context::*;
pub use interrupt::*;
pub use more_stack::more_stack;

use core::arch::asm;
use llgo_abi::Closure;

// The language's share of the port.
pub mod bytes;
pub mod cpu;
pub mod dynamic_call;
pub mod resume;
mod system_call;

/// What a frame pointer points at. The chain crosses stack segments and leads from the system stack
/// back to the goroutine's, through frames whose addresses are not Go code. It ends with null.
#[repr(C)]
pub struct FrameRecord {
    pub caller: *const FrameRecord,
    pub return_address: usize,
}

/// The frame of the function into which this is inlined.
#[inline(always)]
pub fn frame_pointer() -> *const FrameRecord {
    let frame;
    // SAFETY: it only reads a register.
    unsafe { asm!("mov r12, rbp", out("r12") frame, options(nomem, nostack, preserves_flags)) };
    frame
}

/// A word of the running thread's record. It is read anew each time, as goroutines change threads.
#[inline(always)]
pub fn thread_word<const OFFSET: usize>() -> usize {
    let word;
    // SAFETY: every thread sets its GS base before it runs other code of ours.
    unsafe {
        asm!("mov {}, gs:[{offset}]", out(reg) word, offset = const OFFSET,
            options(readonly, nostack, preserves_flags));
    }
    word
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
