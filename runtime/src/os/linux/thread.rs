//! Threads and futexes.

use super::{syscall, timespec};

pub fn yield_cpu() {
    // SAFETY: no memory is involved.
    unsafe { syscall!(__NR_sched_yield) };
}

/// Sleeps for `nanos`, or until a signal arrives.
pub fn sleep(nanos: i64) {
    let duration = timespec(nanos);
    // SAFETY: the kernel only reads `duration`.
    unsafe { syscall!(__NR_nanosleep, &raw const duration, 0) };
}
