//! What is peculiar to Linux on x86-64.

#[path = "amd64_library.rs"]
mod library;

use super::syscall;
use crate::arch::Interrupted;
use core::arch::naked_asm;
use linux_raw_sys::general as sys;

pub const CLOCK_GETTIME_SYMBOL: &core::ffi::CStr = c"__vdso_clock_gettime";

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn llgo_start() -> ! {
    naked_asm!("xor ebp, ebp", "mov rdi, rsp", "and rsp, -16", "call {}", sym super::process::start)
}

/// Makes `record` what [`crate::arch::thread_word`] reads on this thread.
pub unsafe fn set_thread_record(record: usize) {
    const ARCH_SET_GS: usize = 0x1001;
    // SAFETY: nothing else in the process uses GS.
    unsafe { syscall!(__NR_arch_prctl, ARCH_SET_GS, record) };
}

/// `clone`, after which the new thread calls `entry(argument)` on the stack below the aligned `top`.
#[unsafe(naked)]
pub unsafe extern "C" fn clone(flags: usize, top: usize, id: *mut u32, entry: usize, argument: usize) -> isize {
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
pub struct Context {
    flags_link_and_stack: [usize; 5],
    /// `r8` to `r15`, `rdi`, `rsi`, `rbp`, `rbx`, `rdx`, `rax`, `rcx`, `rsp` and `rip`.
    registers: [usize; 17],
}

impl Context {
    pub fn interrupted(&mut self) -> Interrupted<'_> {
        let [r8, .., rdi, rsi, frame_pointer, _, rdx, _, rcx, stack_pointer, pc] = &mut self.registers;
        Interrupted { pc, stack_pointer, frame_pointer, arguments: [rdi, rsi, rdx, rcx, r8] }
    }
}
