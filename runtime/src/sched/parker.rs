//! Puts one thread to sleep until another wakes it. A wake-up that comes early is remembered.

use core::sync::atomic::Ordering::*;
#[cfg(not(test))]
use {crate::os::thread as futex, core::sync::atomic::AtomicU32};
#[cfg(test)]
use {loom::sync::atomic::AtomicU32, tests as futex};

const EMPTY: u32 = 0;
const SLEEPING: u32 = 1;
const WOKEN: u32 = 2;

#[derive(Default)]
pub struct Parker(AtomicU32);

impl Parker {
    /// Sleeps until a wake-up or the timeout. It may return for no reason, so callers test what they wait for.
    pub fn park(&self, timeout_nanos: Option<i64>) {
        if self.0.compare_exchange(EMPTY, SLEEPING, Relaxed, Relaxed).is_ok() {
            futex::futex_wait(&self.0, SLEEPING, timeout_nanos);
        }
        self.0.swap(EMPTY, Acquire);
    }

    pub fn unpark(&self) {
        if self.0.swap(WOKEN, Release) == SLEEPING {
            futex::futex_wake_all(&self.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use loom::sync::{Arc, Condvar, Mutex};

    loom::lazy_static! {
        static ref KERNEL: (Mutex<()>, Condvar) = (Mutex::new(()), Condvar::new());
    }

    pub fn futex_wait(word: &AtomicU32, expected: u32, _timeout_nanos: Option<i64>) {
        let guard = KERNEL.0.lock().unwrap();
        if word.load(Relaxed) == expected {
            drop(KERNEL.1.wait(guard));
        }
    }

    pub fn futex_wake_all(_word: &AtomicU32) {
        let _guard = KERNEL.0.lock().unwrap();
        KERNEL.1.notify_all();
    }

    /// Loom fails the test if any interleaving leaves the sleeper asleep.
    #[test]
    fn no_wake_up_is_lost() {
        loom::model(|| {
            let shared = Arc::new((Parker::default(), AtomicU32::new(0)));
            let waker = shared.clone();
            let waker = loom::thread::spawn(move || {
                for message in 1..=2 {
                    waker.1.store(message, Relaxed);
                    waker.0.unpark();
                }
            });
            while shared.1.load(Relaxed) != 2 {
                shared.0.park(None);
            }
            waker.join().unwrap();
        });
    }
}
