//! Signal actions, masks and stacks.

use super::{machine, syscall};
use linux_raw_sys::general as sys;

pub use machine::Interrupted;
pub use sys::{SIGBUS, SIGPIPE, SIGQUIT, SIGSEGV, SIGSYS};

/// Signals are numbered from 1 to this.
pub const LAST: u32 = 64;
/// Programs must already put up with spurious ones, and debuggers pass it on silently.
pub const PREEMPT: u32 = sys::SIGURG;
pub const ABORT: u32 = sys::SIGABRT;

/// The C library uses it to the same end.
pub const ALL_THREADS: u32 = 33;

/// Whether the runtime relies on a signal that programs ignore.
pub fn is_vital(signal: u32) -> bool {
    matches!(signal, PREEMPT | sys::SIGCHLD | sys::SIGPROF)
}

/// What a signal does to a Go program that has not asked for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Whatever the system does by default, or the parent chose.
    Inherited,
    Dropped,
    /// Ends the program with this description and a dump of its goroutines.
    Crash(&'static str),
    /// Cannot be caught, or belongs to the C library.
    Reserved,
}

pub fn role(signal: u32) -> Role {
    match signal {
        sys::SIGQUIT => Role::Crash("SIGQUIT: quit"),
        sys::SIGILL => Role::Crash("SIGILL: illegal instruction"),
        sys::SIGTRAP => Role::Crash("SIGTRAP: trace trap"),
        sys::SIGABRT => Role::Crash("SIGABRT: abort"),
        sys::SIGBUS => Role::Crash("SIGBUS: bus error"),
        sys::SIGFPE => Role::Crash("SIGFPE: floating-point exception"),
        sys::SIGSEGV => Role::Crash("SIGSEGV: segmentation violation"),
        sys::SIGSTKFLT => Role::Crash("SIGSTKFLT: stack fault"),
        sys::SIGSYS => Role::Crash("SIGSYS: bad system call"),
        sys::SIGHUP | sys::SIGINT | sys::SIGTERM | sys::SIGCONT | sys::SIGWINCH => Role::Inherited,
        sys::SIGTSTP | sys::SIGTTIN | sys::SIGTTOU => Role::Inherited,
        0 | sys::SIGKILL | sys::SIGSTOP | 32..=34 | 65.. => Role::Reserved,
        _ => Role::Dropped,
    }
}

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

pub type Handler = extern "C" fn(u32, &Info, &mut Interrupted);

#[derive(Clone, Copy)]
pub enum Action {
    Default,
    Ignore,
    /// Runs on the thread's signal stack with all signals blocked.
    Handle(Handler),
}

#[derive(Default)]
#[repr(C)]
struct KernelAction {
    handler: usize,
    flags: u64,
    restorer: usize,
    mask: u64,
}

const IGNORE: usize = 1;

pub fn set_action(signal: u32, action: Action) {
    let action = KernelAction {
        handler: match action {
            Action::Default => 0,
            Action::Ignore => IGNORE,
            Action::Handle(handler) => handler as usize,
        },
        flags: (sys::SA_SIGINFO | sys::SA_ONSTACK | sys::SA_RESTART | sys::SA_RESTORER).into(),
        restorer: machine::return_from_signal as *const () as usize,
        mask: Set::ALL.0,
    };
    // SAFETY: the kernel only reads `action`.
    unsafe { syscall!(__NR_rt_sigaction, signal, &raw const action, 0, size_of::<Set>()) };
}

pub fn is_ignored(signal: u32) -> bool {
    let mut action = KernelAction::default();
    // SAFETY: the kernel fills `action`.
    unsafe { syscall!(__NR_rt_sigaction, signal, 0, &raw mut action, size_of::<Set>()) };
    action.handler == IGNORE
}

/// Bit `n - 1` stands for signal `n`.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Set(pub u64);

impl Set {
    pub const ALL: Self = Self(u64::MAX);
    pub const NONE: Self = Self(0);
}

/// Blocks exactly these signals on this thread, and returns those that were blocked.
pub fn set_mask(mask: Set) -> Set {
    let mut previous = Set::NONE;
    // SAFETY: the kernel reads one set and fills the other.
    unsafe { syscall!(__NR_rt_sigprocmask, sys::SIG_SETMASK, &raw const mask, &raw mut previous, size_of::<Set>()) };
    previous
}

/// Gives this memory to the thread's handlers.
pub unsafe fn set_stack(start: usize, bytes: usize) {
    let stack = sys::stack_t { ss_sp: start as *mut _, ss_flags: 0, ss_size: bytes as _ };
    // SAFETY: the caller gives the memory away.
    unsafe { syscall!(__NR_sigaltstack, &raw const stack, 0) };
}

/// Sends a signal to one of our threads.
pub fn send(thread_id: u32, signal: u32) {
    // SAFETY: no memory is involved.
    unsafe { syscall!(__NR_tgkill, syscall!(__NR_getpid), thread_id, signal) };
}

/// Ends the process as if it had no handler for `signal`, so that its parent sees the cause.
pub fn die_from(signal: u32) -> ! {
    set_action(signal, Action::Default);
    set_mask(Set(!(1 << (signal - 1))));
    send(super::thread::current_id(), signal);
    super::exit(2)
}
