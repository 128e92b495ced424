//! Signals that the program has asked for through `os/signal`. Like the kernel, we keep one of each pending.

use super::{bit, catch, set_action};
use crate::os::signal::{self, Action, Role};
use crate::os::thread::{futex_wait, futex_wake_all};
use crate::sched;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::SeqCst};

static WANTED: AtomicU64 = AtomicU64::new(0);
static IGNORED: AtomicU64 = AtomicU64::new(0);
/// Signals that the parent had us ignore. We learn of each before we first change its action.
static BORN_IGNORED: AtomicU64 = AtomicU64::new(0);
static CHANGED: AtomicU64 = AtomicU64::new(0);

static PENDING: AtomicU64 = AtomicU64::new(0);
/// Changes with each delivery, to wake the receiver.
static DELIVERIES: AtomicU32 = AtomicU32::new(0);
static HANDLERS_DELIVERING: AtomicU32 = AtomicU32::new(0);
static RECEIVER_IS_BUSY: AtomicBool = AtomicBool::new(false);

static SIGSYS_TOLERANCE: AtomicU32 = AtomicU32::new(0);

/// Queues the signal if the program wants it. A handler may call this.
pub fn deliver(number: u32) -> bool {
    HANDLERS_DELIVERING.fetch_add(1, SeqCst);
    let is_wanted = WANTED.load(SeqCst) & bit(number) != 0;
    if is_wanted {
        PENDING.fetch_or(bit(number), SeqCst);
        DELIVERIES.fetch_add(1, SeqCst);
        futex_wake_all(&DELIVERIES);
    }
    HANDLERS_DELIVERING.fetch_sub(1, SeqCst);
    is_wanted
}

#[unsafe(export_name = "os/signal.signal_recv")]
extern "C" fn receive() -> u32 {
    loop {
        let deliveries = DELIVERIES.load(SeqCst);
        let pending = PENDING.load(SeqCst);
        RECEIVER_IS_BUSY.store(pending != 0, SeqCst);
        if pending != 0 {
            let number = pending.trailing_zeros() + 1;
            PENDING.fetch_and(!bit(number), SeqCst);
            return number;
        }
        sched::syscall::blocking(|| futex_wait(&DELIVERIES, deliveries, None));
    }
}

/// Waits until each signal that has arrived has been passed to the program's channels.
#[unsafe(export_name = "os/signal.signalWaitUntilIdle")]
extern "C" fn wait_until_idle() {
    while HANDLERS_DELIVERING.load(SeqCst) != 0 || PENDING.load(SeqCst) != 0 || RECEIVER_IS_BUSY.load(SeqCst) {
        sched::preempt::yield_globally();
    }
}

/// Whether the program may change what the signal does.
fn prepare_change(number: u32) -> bool {
    if signal::role(number) == Role::Reserved {
        return false;
    }
    if CHANGED.fetch_or(bit(number), SeqCst) & bit(number) == 0 && matches!(signal::action(number), Action::Ignore) {
        BORN_IGNORED.fetch_or(bit(number), SeqCst);
        IGNORED.fetch_or(bit(number), SeqCst);
    }
    true
}

#[unsafe(export_name = "os/signal.signal_enable")]
extern "C" fn enable(number: u32) {
    if prepare_change(number) {
        WANTED.fetch_or(bit(number), SeqCst);
        IGNORED.fetch_and(!bit(number), SeqCst);
        catch(number);
        // One thread that takes the signal is enough.
        if super::INHERITED_MASK.fetch_and(!bit(number), SeqCst) & bit(number) != 0 {
            super::unblock_on_this_thread();
        }
    }
}

#[unsafe(export_name = "os/signal.signal_disable")]
extern "C" fn disable(number: u32) {
    if prepare_change(number) {
        if !super::is_always_caught(number) && IGNORED.load(SeqCst) & bit(number) == 0 {
            let was_ignored = BORN_IGNORED.load(SeqCst) & bit(number) != 0;
            set_action(number, if was_ignored { Action::Ignore } else { super::previous::action(number) });
        }
        WANTED.fetch_and(!bit(number), SeqCst);
    }
}

#[unsafe(export_name = "os/signal.signal_ignore")]
extern "C" fn ignore(number: u32) {
    if prepare_change(number) {
        WANTED.fetch_and(!bit(number), SeqCst);
        IGNORED.fetch_or(bit(number), SeqCst);
        // Child processes inherit this. The runtime's own signals keep their handler.
        if !matches!(number, signal::PREEMPT | signal::SIGSEGV | signal::SIGBUS) {
            set_action(number, Action::Ignore);
        }
    }
}

pub fn is_ignored(number: u32) -> bool {
    IGNORED.load(SeqCst) & bit(number) != 0
}

#[unsafe(export_name = "os/signal.signal_ignored")]
extern "C" fn ignored(number: u32) -> bool {
    prepare_change(number) && is_ignored(number)
}

/// A write to a broken standard output or error ends the program, unless it handles the signal.
#[unsafe(export_name = "os.sigpipe")]
extern "C" fn broken_pipe() {
    if !is_ignored(signal::SIGPIPE) && !deliver(signal::SIGPIPE) {
        signal::die_from(signal::SIGPIPE);
    }
}

pub fn tolerates_bad_system_calls() -> bool {
    SIGSYS_TOLERANCE.load(SeqCst) > 0
}

#[unsafe(export_name = "os.ignoreSIGSYS")]
extern "C" fn begin_tolerance() {
    SIGSYS_TOLERANCE.fetch_add(1, SeqCst);
}

#[unsafe(export_name = "os.restoreSIGSYS")]
extern "C" fn end_tolerance() {
    SIGSYS_TOLERANCE.fetch_sub(1, SeqCst);
}
