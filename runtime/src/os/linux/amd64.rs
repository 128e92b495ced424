//! What is peculiar to Linux on x86-64.

use super::syscall;
use crate::arch::FrameRecord;
use core::arch::naked_asm;
use linux_raw_sys::general as sys;

pub const CLOCK_GETTIME_SYMBOL: &core::ffi::CStr = c"__vdso_clock_gettime";

#[cfg(feature = "freestanding")]
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn _start() -> ! {
    naked_asm!("xor ebp, ebp", "mov rdi, rsp", "and rsp, -16", "call {}", sym crate::start::start)
}

/// Makes `record` what [`crate::arch::thread_word`] reads on this thread.
pub unsafe fn set_thread_record(record: usize) {
    const ARCH_SET_GS: usize = 0x1001;
    // SAFETY: nothing else in the process uses GS.
    unsafe { syscall!(__NR_arch_prctl, ARCH_SET_GS, record) };
}

/// `clone`, after which the new thread calls `entry(argument)` on the stack below the aligned `top`.
#[unsafe(naked)]
pub unsafe extern "C" fn clone(
    flags: usize,
    top: usize,
    id: *mut u32,
    entry: extern "C" fn(usize) -> !,
    argument: usize,
) -> isize {
    naked_asm!(
        "mov r9, rcx", "mov r10, rdx", "mov eax, {clone}", "syscall",
        "test rax, rax", "jz 2f", "ret",
        "2:", "xor ebp, ebp", "mov rdi, r8", "call r9", "ud2",
        clone = const sys::__NR_clone,
    )
}

#[unsafe(naked)]
pub unsafe extern "C" fn return_from_signal() {
    naked_asm!("mov eax, {}", "syscall", const sys::__NR_rt_sigreturn)
}

/// The start of the kernel's `ucontext`: the state that a signal interrupted.
#[repr(C)]
pub struct Interrupted {
    flags_link_and_stack: [usize; 5],
    r8: usize,
    r9_to_r15: [usize; 7],
    rdi: usize,
    rsi: usize,
    rbp: usize,
    rbx: usize,
    rdx: usize,
    rax: usize,
    rcx: usize,
    rsp: usize,
    rip: usize,
}

impl Interrupted {
    pub fn pc(&self) -> usize {
        self.rip
    }

    pub fn stack_pointer(&self) -> usize {
        self.rsp
    }

    pub fn frame_pointer(&self) -> *const FrameRecord {
        self.rbp as *const FrameRecord
    }

    pub fn set_frame_pointer(&mut self, frame: usize) {
        self.rbp = frame;
    }

    pub fn jump(&mut self, target: usize) {
        self.rip = target;
    }

    pub fn set_arguments(&mut self, arguments: [usize; 5]) {
        [self.rdi, self.rsi, self.rdx, self.rcx, self.r8] = arguments;
    }

    /// Has the thread call `target` when the handler returns. The word below its stack pointer must be free.
    pub unsafe fn call(&mut self, target: usize, return_address: usize) {
        self.rsp -= 8;
        // SAFETY: the caller vouches for the word.
        unsafe { (self.rsp as *mut usize).write(return_address) };
        self.rip = target;
    }
}
