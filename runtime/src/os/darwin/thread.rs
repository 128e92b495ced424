//! Threads, and waiting on a word. The C library starts and ends all threads.

use super::{system, timespec};
use core::sync::atomic::AtomicU32;

pub use crate::arch::set_thread_slot as set_thread_record;

unsafe extern "C" {
    fn __ulock_wait(operation: u32, word: *mut u32, expected: u64, timeout_micros: u32) -> i32;
    fn __ulock_wake(operation: u32, word: *mut u32, unused: u64) -> i32;
}

/// From XNU's `sys/ulock.h`. A signal handler may wake, so `errno` is left alone.
const COMPARE_AND_WAIT: u32 = 1;
const WAKE_ALL: u32 = 0x100;
const NO_ERRNO: u32 = 0x0100_0000;

pub fn current_id() -> usize {
    system!(libc::pthread_self())
}

pub fn prepare_fences() -> bool {
    false
}

pub use prepare_fences as fence_all;

pub fn yield_cpu() {
    system!(libc::sched_yield());
}

/// Sleeps for `nanos`, or until a signal arrives.
pub fn sleep(nanos: i64) {
    system!(libc::nanosleep(&timespec(nanos), core::ptr::null_mut()));
}

/// Sleeps if `word` holds `expected`, until a wake-up or the timeout. It may return for no reason.
pub fn futex_wait(word: &AtomicU32, expected: u32, timeout_nanos: Option<i64>) {
    // Zero means for ever.
    let micros = timeout_nanos.map_or(0, |nanos| (nanos / 1000).clamp(1, u32::MAX.into()) as u32);
    system!(__ulock_wait(COMPARE_AND_WAIT | NO_ERRNO, word.as_ptr(), expected.into(), micros));
}

pub fn futex_wake_all(word: &AtomicU32) {
    system!(__ulock_wake(COMPARE_AND_WAIT | WAKE_ALL | NO_ERRNO, word.as_ptr(), 0));
}
