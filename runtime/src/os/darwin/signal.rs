//! The system's side of signals.

use super::system;
use crate::arch::Interrupted;
use crate::os::signal::{Action, Set};
use core::ptr::{null, null_mut};

/// Signals are numbered from 1 to this.
pub const LAST: u32 = 31;

/// The start of `siginfo_t`.
#[repr(C)]
pub struct Info {
    number_and_errno: [i32; 2],
    pub code: i32,
    sender_and_status: [i32; 3],
    /// For a fault, the address that the instruction used.
    pub address: usize,
}

const _: () = assert!(core::mem::offset_of!(Info, address) == core::mem::offset_of!(libc::siginfo_t, si_addr));

impl Info {
    /// Whether the thread's own instruction raised the signal, and no process sent it.
    pub fn is_from_instruction(&self) -> bool {
        const FROM_USER: i32 = 0x10001;
        (1..FROM_USER).contains(&self.code)
    }

    pub fn has_address(&self) -> bool {
        true
    }
}

/// The state that a signal interrupted.
#[repr(transparent)]
pub struct Context(libc::ucontext_t);

impl Context {
    fn registers<const COUNT: usize>(&mut self) -> &mut [usize; COUNT] {
        // SAFETY: the thread's state starts with at least that many registers.
        unsafe { &mut *(&raw mut (*self.0.uc_mcontext).__ss).cast() }
    }

    #[cfg(target_arch = "x86_64")]
    pub fn interrupted(&mut self) -> Interrupted<'_> {
        let [_, _, rcx, rdx, rdi, rsi, frame_pointer, stack_pointer, r8, .., pc] = self.registers::<17>();
        Interrupted { pc, stack_pointer, frame_pointer, arguments: [rdi, rsi, rdx, rcx, r8] }
    }

    #[cfg(target_arch = "aarch64")]
    pub fn interrupted(&mut self) -> Interrupted<'_> {
        let [x0, x1, x2, x3, x4, .., frame_pointer, link, stack_pointer, pc] = self.registers::<33>();
        Interrupted { pc, stack_pointer, frame_pointer, link, arguments: [x0, x1, x2, x3, x4] }
    }
}

pub fn set_action(signal: u32, action: Action) {
    let sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
    let action = libc::sigaction { sa_sigaction: action.word(), sa_mask: u32::MAX, sa_flags };
    system!(libc::sigaction(signal as i32, &action, null_mut()));
}

pub fn action(signal: u32) -> Action {
    let mut action = libc::sigaction { sa_sigaction: 0, sa_mask: 0, sa_flags: 0 };
    system!(libc::sigaction(signal as i32, null(), &mut action); Action::from_word(action.sa_sigaction))
}

/// Has any handler that the signal has now run on the signal stack.
pub fn move_to_signal_stack(signal: u32) {
    let mut action = libc::sigaction { sa_sigaction: 0, sa_mask: 0, sa_flags: 0 };
    system!(libc::sigaction(signal as i32, null(), &mut action));
    action.sa_flags |= libc::SA_ONSTACK;
    system!(libc::sigaction(signal as i32, &action, null_mut()));
}

/// Blocks exactly these signals on this thread, and returns those that were blocked.
pub fn set_mask(mask: Set) -> Set {
    let mut previous = 0;
    system!(libc::pthread_sigmask(libc::SIG_SETMASK, &(mask.0 as u32), &mut previous));
    Set(previous.into())
}

pub(in crate::os) unsafe fn swap_stack(new: *const libc::stack_t, old: *mut libc::stack_t) {
    system!(libc::sigaltstack(new, old));
}

/// Sends a signal to one of our threads, if that has started.
pub fn send(thread_id: usize, signal: u32) {
    if thread_id != 0 {
        system!(libc::pthread_kill(thread_id, signal as i32));
    }
}
