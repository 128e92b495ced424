//! Locks for short holds. They block the thread, not the goroutine.

use crate::os;
use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::{AtomicU32, Ordering::*};

/// A lock without data, for holds that do not follow a scope. All zero bytes are an open lock.
///
/// Unlocking is a plain store, so nobody is ever woken: a waiter spins, then yields its CPU, then
/// naps. That halves the atomic operations of a channel send, and suits holds of under a microsecond.
#[derive(Default)]
#[repr(transparent)]
pub struct RawLock(AtomicU32);

/// Rounds of doubling pauses, a few microseconds in all: longer than a holder that is running needs.
const SPIN_ROUNDS: u32 = 8;
/// Rounds that offer the CPU to a holder that the kernel has descheduled.
const YIELD_ROUNDS: u32 = 16;
const NAP_NANOS: i64 = 50_000;

/// Waits a little longer each time for another thread to finish a short step.
#[derive(Default)]
pub struct Backoff(u32);

impl Backoff {
    pub fn wait(&mut self) {
        match self.0 {
            round @ ..SPIN_ROUNDS => (0..1 << round).for_each(|_| core::hint::spin_loop()),
            round if round < SPIN_ROUNDS + YIELD_ROUNDS => os::thread::yield_cpu(),
            _ => os::thread::sleep(NAP_NANOS),
        }
        self.0 = self.0.saturating_add(1);
    }

    /// Waits without ever napping, for a waiter whose own delay holds everyone up.
    pub fn wait_awake(&mut self) {
        self.0 = self.0.min(SPIN_ROUNDS);
        self.wait();
    }
}

impl RawLock {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    #[inline]
    pub fn lock(&self) {
        if self.0.swap(1, Acquire) != 0 {
            self.lock_contended();
        }
    }

    #[cold]
    #[inline(never)]
    fn lock_contended(&self) {
        let mut backoff = Backoff::default();
        while self.0.load(Relaxed) != 0 || self.0.swap(1, Acquire) != 0 {
            backoff.wait();
        }
    }

    /// The caller must hold the lock.
    #[inline]
    pub fn unlock(&self) {
        self.0.store(0, Release);
    }
}

/// Data behind a [`RawLock`].
#[derive(Default)]
#[repr(C)]
pub struct Lock<T> {
    raw: RawLock,
    data: UnsafeCell<T>,
}

// SAFETY: the lock makes access exclusive, and no data of the runtime is tied to one thread.
unsafe impl<T> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub const fn new(data: T) -> Self {
        Self { raw: RawLock::new(), data: UnsafeCell::new(data) }
    }

    #[inline]
    pub fn lock(&self) -> Guard<'_, T> {
        self.raw.lock();
        Guard(self)
    }
}

pub struct Guard<'a, T>(&'a Lock<T>);

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the guard holds the lock.
        unsafe { &*self.0.data.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the guard holds the lock.
        unsafe { &mut *self.0.data.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.raw.unlock();
    }
}
