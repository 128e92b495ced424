//! Timers.
//!
//! A timer's channel points back at it, and calls the methods below **without holding any channel's
//! lock**. The timer sends with the library's own `sendTime`, a `select` with a default, on the system stack.

pub struct Timer;

impl Timer {
    /// Sends on the channel if the timer is due. Call it before each receive or `select` on the channel.
    pub fn fire_if_due(&self) {
        unimplemented!("Timer::fire_if_due")
    }

    /// Says that a goroutine may be about to block on the channel. Call it before taking the channel's lock.
    pub fn add_waiter(&self) {
        unimplemented!("Timer::add_waiter")
    }

    /// Undoes one [`Self::add_waiter`].
    pub fn remove_waiter(&self) {
        unimplemented!("Timer::remove_waiter")
    }
}
