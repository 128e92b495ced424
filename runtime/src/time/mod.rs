//! Clocks and timers.

pub mod timer;

/// Nanoseconds on the monotonic clock.
pub fn nanotime() -> i64 {
    unimplemented!("time::nanotime")
}
