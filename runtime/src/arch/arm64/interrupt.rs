//! Where a signal handler sends a goroutine that it has interrupted.

use crate::arch::{Interrupted, THREAD_SLOT};
use crate::heap::Cursors;
use crate::sched::thread::Thread;
use core::arch::naked_asm;
use core::mem::offset_of;

#[repr(C, align(64))]
pub struct VectorRegisters([u128; 32]);

pub fn detect_features() {}

impl Interrupted<'_> {
    /// Has the thread call `target` when the handler returns, with the old link register in a new slot of
    /// its stack. The two words below its stack pointer must be free.
    pub unsafe fn call(&mut self, target: usize, return_address: usize) {
        *self.stack_pointer -= 16;
        // SAFETY: the caller vouches for the word.
        unsafe { (*self.stack_pointer as *mut usize).write(core::mem::replace(self.link, return_address)) };
        *self.pc = target;
    }

    /// Whether Go code is between reading the thread pointer and loading a word of the thread's record.
    pub unsafe fn holds_thread_record(&self) -> bool {
        const READS_THREAD_POINTER: u32 = 0xd53b_d040;
        /// The register, and which of the two pointers it is.
        const OPERANDS: u32 = 0x3f;
        let following_instructions = if cfg!(target_os = "linux") { 2 } else { 3 };
        // SAFETY: the caller has seen that this is Go code, which is never the start of a mapping.
        let earlier = |count| unsafe { (*self.pc as *const u32).sub(count).read() };
        (1..=following_instructions).any(|count| earlier(count) & !OPERANDS == READS_THREAD_POINTER)
    }
}

macro_rules! integers {
    ($op:ident) => {
        pairs!($op sp: x0 x1 16, x2 x3 32, x4 x5 48, x6 x7 64, x8 x9 80, x10 x11 96, x12 x13 112, x15 x16 128, x17 x19 144)
    };
}

macro_rules! vectors {
    ($op:ident) => {
        pairs!($op x19: q0 q1 0, q2 q3 32, q4 q5 64, q6 q7 96, q8 q9 128, q10 q11 160, q12 q13 192, q14 q15 224,
            q16 q17 256, q18 q19 288, q20 q21 320, q22 q23 352, q24 q25 384, q26 q27 416, q28 q29 448, q30 q31 480)
    };
}

/// Acts as a call that changes no register but `x14`, which Go code leaves alone. The vector registers
/// are too large for the stack's reserve, so they go with the cursors, which the goroutine keeps.
#[unsafe(naked)]
pub unsafe extern "C" fn preempted_entry() {
    naked_asm!(
        "stp x29, x30, [sp, #-176]!", "mov x29, sp",
        integers!(stp),
        "mrs x0, nzcv", "str x0, [sp, #160]",
        load_thread!("x19"), "ldr x19, [x19, #{cursors}]", "add x19, x19, #{vectors}",
        vectors!(stp),
        "bl {suspend}",
        vectors!(ldp),
        "ldr x0, [sp, #160]", "msr nzcv, x0",
        integers!(ldp),
        "ldp x29, x14, [sp], #176", "ldr x30, [sp], #16", "br x14",
        slot = const THREAD_SLOT,
        cursors = const offset_of!(Thread, cursors),
        vectors = const offset_of!(Cursors, vector_registers),
        suspend = sym crate::sched::preempt::suspend_interrupted,
    )
}

/// Acts as a call of `function(a, b, c, d)` from a faulting instruction.
#[unsafe(naked)]
pub unsafe extern "C" fn faulted_entry(a: usize, b: usize, c: usize, d: usize, function: usize) -> ! {
    naked_asm!("stp x29, x30, [sp, #-16]!", "mov x29, sp", "blr x4", "brk #1")
}
