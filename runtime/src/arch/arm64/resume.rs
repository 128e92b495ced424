//! The jump by which a function goes on after one of its deferred calls has recovered.
//!
//! A resume point holds the stack pointer, the frame pointer, the address to return to, and the preserved registers.

use core::arch::naked_asm;
use llgo_abi::ResumePoint;

#[unsafe(naked)]
#[unsafe(export_name = "runtime.markResume")]
unsafe extern "C" fn mark(point: *mut ResumePoint) -> bool {
    naked_asm!("mov x1, sp", "str x1, [x0]", "stp x29, x30, [x0, #8]", preserved!(stp x0), "mov w0, #0", "ret")
}

pub fn stack_pointer(point: &ResumePoint) -> usize {
    point.0[0]
}

/// Returns true from the call that filled the resume point at this address.
#[unsafe(naked)]
pub unsafe extern "C" fn jump(point: usize) -> ! {
    naked_asm!("ldr x1, [x0]", "mov sp, x1", "ldp x29, x30, [x0, #8]", preserved!(ldp x0), "mov w0, #1", "br x30")
}
