//! Tying a goroutine to its thread or its processor.

use super::goroutine::{Goroutine, current};
use super::thread::{self, Thread};
use super::{monitor, preempt};
use crate::go::export_as;

pub(super) fn lock(thread: &'static Thread, goroutine: &'static Goroutine) {
    thread.locked_goroutine.set(Some(goroutine));
    goroutine.locked_thread.set(Some(thread));
}

/// Ties the two on the runtime's own behalf, until as many calls of [`let_go`].
#[inline]
pub fn hold(thread: &'static Thread, goroutine: &'static Goroutine) {
    thread.runtime_locks.update(|locks| locks + 1);
    lock(thread, goroutine);
}

#[inline]
pub fn let_go(thread: &Thread) {
    thread.runtime_locks.update(|locks| locks - 1);
    unlock_if_free(thread);
}

fn unlock_if_free(thread: &Thread) {
    if thread.program_locks.get() == 0 && thread.runtime_locks.get() == 0 {
        thread.locked_goroutine.set(None);
        current().locked_thread.set(None);
    }
}

/// Keeps the running goroutine on its thread for good.
#[unsafe(export_name = "runtime.keepThread")]
extern "C" fn keep_thread() {
    let thread = thread::current();
    if !thread.is_kept.replace(true) {
        hold(thread, current());
    }
}

#[unsafe(export_name = "runtime.lockThread")]
extern "C" fn lock_thread() {
    // From now on the monitor starts threads for this one.
    monitor::ensure_started();
    let thread = thread::current();
    thread.program_locks.update(|locks| locks + 1);
    lock(thread, current());
}

#[unsafe(export_name = "runtime.unlockThread")]
extern "C" fn unlock_thread() {
    let thread = thread::current();
    thread.program_locks.update(|locks| locks.saturating_sub(1));
    unlock_if_free(thread);
}

#[unsafe(export_name = "runtime.finishInitializing")]
extern "C" fn finish_initializing() {
    let_go(thread::current());
    crate::foreign::admit_threads();
}

// The tests of cgo ask this.
export_as!(["runtime.lockedOSThread"] fn() -> bool { current().is_locked_to_thread() });

// A pin keeps the running goroutine on its processor, whose id it returns, and keeps the collector from running.
export_as!(["runtime.procPin", "sync.runtime_procPin", "sync/atomic.runtime_procPin"] fn() -> usize {
    thread::current().pins.update(|pins| pins + 1);
    thread::processor().id
});

export_as!(["runtime.procUnpin", "sync.runtime_procUnpin", "sync/atomic.runtime_procUnpin"] fn() {
    thread::current().pins.update(|pins| pins - 1);
    preempt::yield_if_asked();
});
