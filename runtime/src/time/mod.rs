//! Clocks and timers.

mod library;
mod queue;
pub mod timer;

use crate::{os, stack::on_system_stack};
use core::sync::atomic::{AtomicI64, Ordering::Relaxed};

/// A time that does not come.
pub const NEVER: i64 = i64::MAX;

static START: AtomicI64 = AtomicI64::new(0);

/// Only start-up may call this, once.
pub(crate) unsafe fn init(processors: usize) {
    os::clock::init();
    START.store(nanotime(), Relaxed);
    // SAFETY: this is start-up.
    unsafe { timer::init(processors) };
}

/// Nanoseconds on the monotonic clock. The kernel's code for it makes no promise about its stack.
#[inline]
pub fn nanotime() -> i64 {
    on_system_stack(os::clock::monotonic_nanos)
}

pub fn since_start() -> i64 {
    nanotime() - START.load(Relaxed)
}

/// Keeps the CPU for `nanos`, or until `is_over`.
pub(crate) fn spin(nanos: i64, is_over: impl Fn() -> bool) {
    let until = nanotime() + nanos;
    while nanotime() < until && !is_over() {
        core::hint::spin_loop();
    }
}
