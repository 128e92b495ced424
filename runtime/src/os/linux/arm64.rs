//! What is peculiar to Linux on 64-bit ARM.

#[path = "arm64_library.rs"]
mod library;

use crate::arch::{self, Interrupted, THREAD_SLOT};
use core::arch::{asm, naked_asm};
use core::mem::offset_of;
use linux_raw_sys::general as sys;
use llgo_abi::ThreadHeader;

pub const CLOCK_GETTIME_SYMBOL: &core::ffi::CStr = c"__kernel_clock_gettime";

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn llgo_start() -> ! {
    naked_asm!("mov x29, xzr", "mov x0, sp", "bl {}", sym super::process::start)
}

/// Makes `record` what [`crate::arch::thread_word`] reads on this thread.
pub unsafe fn set_thread_record(record: usize) {
    // SAFETY: without a C library the thread pointer is ours, and a field of the record can be the slot.
    unsafe {
        match crate::os::host::get() {
            Some(_) => arch::set_thread_slot(record),
            None => asm!("msr tpidr_el0, {}", in(reg) record + offset_of!(ThreadHeader, this) - THREAD_SLOT),
        }
    }
}

/// `clone`, after which the new thread calls `entry(argument)` on the stack below the aligned `top`.
#[unsafe(naked)]
pub unsafe extern "C" fn clone(flags: usize, top: usize, id: *mut u32, entry: usize, argument: usize) -> isize {
    naked_asm!(
        "mov x9, x3", "mov x10, x4", "mov x4, x2", "mov x8, #{clone}", "svc #0",
        "cbz x0, 2f", "ret",
        "2:", "mov x29, xzr", "mov x0, x10", "blr x9", "brk #1",
        clone = const sys::__NR_clone,
    )
}

#[unsafe(naked)]
pub unsafe extern "C" fn return_from_signal() {
    naked_asm!("mov x8, #{}", "svc #0", const sys::__NR_rt_sigreturn)
}

/// The start of the kernel's `ucontext`: the state that a signal interrupted.
#[repr(C)]
pub struct Context {
    header_and_fault_address: [usize; 23],
    /// `x0` to `x30`, `sp` and `pc`.
    registers: [usize; 33],
}

impl Context {
    pub fn interrupted(&mut self) -> Interrupted<'_> {
        let [x0, x1, x2, x3, x4, .., frame_pointer, link, stack_pointer, pc] = &mut self.registers;
        Interrupted { pc, stack_pointer, frame_pointer, link, arguments: [x0, x1, x2, x3, x4] }
    }
}
