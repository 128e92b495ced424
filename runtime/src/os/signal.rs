//! Signal actions, masks and stacks.

pub use super::system::signal::*;

pub const SIGBUS: u32 = libc::SIGBUS as u32;
pub const SIGPIPE: u32 = libc::SIGPIPE as u32;
pub const SIGQUIT: u32 = libc::SIGQUIT as u32;
pub const SIGSEGV: u32 = libc::SIGSEGV as u32;
pub const SIGSYS: u32 = libc::SIGSYS as u32;
/// Programs must already put up with spurious ones, and debuggers pass it on silently.
pub const PREEMPT: u32 = libc::SIGURG as u32;
pub const ABORT: u32 = libc::SIGABRT as u32;

/// Whether the runtime relies on a signal that programs ignore.
pub fn is_vital(signal: u32) -> bool {
    matches!(signal as i32, libc::SIGURG | libc::SIGCHLD | libc::SIGPROF)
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
    match signal as i32 {
        libc::SIGQUIT => Role::Crash("SIGQUIT: quit"),
        libc::SIGILL => Role::Crash("SIGILL: illegal instruction"),
        libc::SIGTRAP => Role::Crash("SIGTRAP: trace trap"),
        libc::SIGABRT => Role::Crash("SIGABRT: abort"),
        libc::SIGBUS => Role::Crash("SIGBUS: bus error"),
        libc::SIGFPE => Role::Crash("SIGFPE: floating-point exception"),
        libc::SIGSEGV => Role::Crash("SIGSEGV: segmentation violation"),
        #[cfg(target_os = "linux")]
        libc::SIGSTKFLT => Role::Crash("SIGSTKFLT: stack fault"),
        #[cfg(target_os = "macos")]
        libc::SIGEMT => Role::Crash("SIGEMT: emulate instruction executed"),
        libc::SIGSYS => Role::Crash("SIGSYS: bad system call"),
        libc::SIGHUP | libc::SIGINT | libc::SIGTERM | libc::SIGCONT | libc::SIGWINCH => Role::Inherited,
        libc::SIGTSTP | libc::SIGTTIN | libc::SIGTTOU => Role::Inherited,
        ..=0 | libc::SIGKILL | libc::SIGSTOP | 32..=34 => Role::Reserved,
        _ if signal > LAST => Role::Reserved,
        _ => Role::Dropped,
    }
}

pub type Handler = extern "C" fn(u32, &Info, &mut Context);

#[derive(Clone, Copy)]
pub enum Action {
    Default,
    Ignore,
    /// Runs on the thread's signal stack with all signals blocked.
    Handle(Handler),
}

impl Action {
    /// As in `sa_handler`.
    pub fn word(self) -> usize {
        match self {
            Self::Default => libc::SIG_DFL,
            Self::Ignore => libc::SIG_IGN,
            Self::Handle(handler) => handler as usize,
        }
    }

    /// The word must come from the system or from [`Self::word`].
    pub unsafe fn from_word(word: usize) -> Self {
        match word {
            libc::SIG_DFL => Self::Default,
            libc::SIG_IGN => Self::Ignore,
            // SAFETY: a handler that takes only the number ignores the other arguments.
            _ => Self::Handle(unsafe { core::mem::transmute::<usize, Handler>(word) }),
        }
    }
}

/// Bit `n - 1` stands for signal `n`.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Set(pub u64);

impl Set {
    pub const ALL: Self = Self(u64::MAX);
    pub const NONE: Self = Self(0);
}

fn current_stack() -> libc::stack_t {
    let mut stack = libc::stack_t { ss_sp: core::ptr::null_mut(), ss_flags: 0, ss_size: 0 };
    // SAFETY: this changes nothing.
    unsafe { swap_stack(core::ptr::null(), &mut stack) };
    stack
}

/// Gives this memory to the thread's handlers, unless C code has given them some.
pub unsafe fn offer_stack(start: usize, bytes: usize) {
    if current_stack().ss_flags & libc::SS_DISABLE != 0 {
        let stack = libc::stack_t { ss_sp: start as *mut _, ss_flags: 0, ss_size: bytes };
        // SAFETY: the caller gives the memory away.
        unsafe { swap_stack(&stack, core::ptr::null_mut()) };
    }
}

/// Undoes [`offer_stack`].
pub fn withdraw_stack(start: usize) {
    let stack = libc::stack_t { ss_flags: libc::SS_DISABLE, ..current_stack() };
    if stack.ss_sp as usize == start {
        // SAFETY: no memory is involved.
        unsafe { swap_stack(&stack, core::ptr::null_mut()) };
    }
}

/// Ends the process as if it had no handler for `signal`, so that its parent sees the cause.
pub fn die_from(signal: u32) -> ! {
    set_action(signal, Action::Default);
    set_mask(Set(!(1 << (signal - 1))));
    send(super::thread::current_id(), signal);
    // Darwin may deliver it a little later.
    super::thread::sleep(100_000_000);
    super::exit(2)
}
