//! The kernel's side of signals.

use super::{machine, syscall};
use crate::os::signal::{Action, Set};
use linux_raw_sys::general as sys;

pub use machine::Context;

/// Signals are numbered from 1 to this.
pub const LAST: u32 = 64;

/// The start of the kernel's `siginfo`.
#[repr(C)]
pub struct Info {
    number_and_errno: [i32; 2],
    pub code: i32,
    /// For a fault, the address that the instruction used.
    pub address: usize,
}

impl Info {
    /// Whether the thread's own instruction raised the signal, and no process sent it.
    pub fn is_from_instruction(&self) -> bool {
        self.code > 0
    }

    /// False for a fault at an address that the CPU cannot even represent, which it does not report.
    pub fn has_address(&self) -> bool {
        self.code != sys::SI_KERNEL as i32
    }
}

#[derive(Default)]
#[repr(C)]
struct KernelAction {
    handler: usize,
    flags: u64,
    restorer: usize,
    mask: u64,
}

pub fn set_action(signal: u32, action: Action) {
    let action = KernelAction {
        handler: action.word(),
        flags: (sys::SA_SIGINFO | sys::SA_ONSTACK | sys::SA_RESTART | sys::SA_RESTORER).into(),
        restorer: machine::return_from_signal as *const () as usize,
        mask: Set::ALL.0,
    };
    // SAFETY: the kernel only reads `action`.
    unsafe { syscall!(__NR_rt_sigaction, signal, &raw const action, 0, size_of::<Set>()) };
}

pub fn action(signal: u32) -> Action {
    let mut action = KernelAction::default();
    // SAFETY: the kernel fills `action`.
    unsafe {
        syscall!(__NR_rt_sigaction, signal, 0, &raw mut action, size_of::<Set>());
        Action::from_word(action.handler)
    }
}

/// Has any handler that the signal has now run on the signal stack.
pub fn move_to_signal_stack(signal: u32) {
    let mut action = KernelAction::default();
    // SAFETY: the kernel fills `action`, and then reads it.
    unsafe {
        syscall!(__NR_rt_sigaction, signal, 0, &raw mut action, size_of::<Set>());
        action.flags |= u64::from(sys::SA_ONSTACK);
        syscall!(__NR_rt_sigaction, signal, &raw const action, 0, size_of::<Set>());
    }
}

/// Blocks exactly these signals on this thread, and returns those that were blocked.
pub fn set_mask(mask: Set) -> Set {
    // The C library sends these to all threads while it holds a lock that starting or ending one takes.
    const LIBRARY_SIGNALS: u64 = 0b11 << 31;
    let mask = if crate::os::host::get().is_some() { Set(mask.0 & !LIBRARY_SIGNALS) } else { mask };
    let mut previous = Set::NONE;
    // SAFETY: the kernel reads one set and fills the other.
    unsafe { syscall!(__NR_rt_sigprocmask, sys::SIG_SETMASK, &raw const mask, &raw mut previous, size_of::<Set>()) };
    previous
}

pub(in crate::os) unsafe fn swap_stack(new: *const libc::stack_t, old: *mut libc::stack_t) {
    // SAFETY: the caller vouches for the stack.
    unsafe { syscall!(__NR_sigaltstack, new, old) };
}

/// Sends a signal to one of our threads.
pub fn send(thread_id: usize, signal: u32) {
    // SAFETY: no memory is involved.
    unsafe { syscall!(__NR_tgkill, syscall!(__NR_getpid), thread_id, signal) };
}
