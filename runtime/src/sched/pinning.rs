//! Tying a goroutine to its thread or its processor, and spinning on that processor.

use super::goroutine::{Goroutine, current};
use super::thread::{self, Thread};
use super::{idle, monitor, preempt, processor};
use crate::{go::export_as, time};
use core::cell::Cell;

/// As in gc, for which `sync.Mutex` is tuned: a few rounds, each about as long as a short critical section.
const SPIN_ROUNDS: isize = 4;
const PAUSES_PER_ROUND: usize = 30;

/// Collisions closer together than this leave less work between them than a lock's trips between cores cost.
const CLOSE_COLLISION_NANOS: i64 = 2_000;
/// A few in a row are chance.
const CEASELESS_COLLISIONS: u32 = 4;

/// How often a processor's goroutines have lately found a mutex taken.
#[derive(Default)]
pub struct Contention {
    last: Cell<i64>,
    streak: Cell<u32>,
}

impl Contention {
    /// Notes a collision, and says whether the goroutine does little but collide. If it then parks,
    /// the holder will ready it on the holder's own processor, and the lock stays in one core's cache.
    fn is_ceaseless(&self) -> bool {
        let now = time::nanotime();
        let is_close = now - self.last.replace(now) < CLOSE_COLLISION_NANOS;
        // One long gap, such as the wait for a goroutine to steal, does not wipe out a streak.
        self.streak.update(|streak| if is_close { (streak + 1).min(4 * CEASELESS_COLLISIONS) } else { streak / 2 });
        self.streak.get() >= CEASELESS_COLLISIONS
    }
}

pub(super) fn lock(thread: &'static Thread, goroutine: &'static Goroutine) {
    thread.locked_goroutine.set(Some(goroutine));
    goroutine.locked_thread.set(Some(thread));
}

fn unlock_if_free(thread: &Thread) {
    if thread.program_locks.get() == 0 && !thread.is_initializing.get() {
        thread.locked_goroutine.set(None);
        current().locked_thread.set(None);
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
    let thread = thread::current();
    thread.is_initializing.set(false);
    unlock_if_free(thread);
}

// A pin keeps the running goroutine on its processor, whose id it returns, and keeps the collector from running.
export_as!(["runtime.procPin", "sync.runtime_procPin", "sync/atomic.runtime_procPin"] fn() -> usize {
    thread::current().pins.update(|pins| pins + 1);
    thread::processor().id
});

export_as!(["runtime.procUnpin", "sync.runtime_procUnpin", "sync/atomic.runtime_procUnpin"] fn() {
    thread::current().pins.update(|pins| pins - 1);
    preempt::yield_if_asked();
});

// Spinning pays only if the holder may be running and this processor has nothing better to do.
export_as!(["internal/sync.runtime_canSpin", "sync.runtime_canSpin"] fn(round: isize) -> bool {
    let processor = thread::processor();
    round < SPIN_ROUNDS
        && !processor.has_work()
        && idle::busy_processors() > idle::searching_processors() + 1
        && processor::cpu_count() > 1
        && (round > 0 || !processor.contention.is_ceaseless())
});

export_as!(["internal/sync.runtime_doSpin", "sync.runtime_doSpin"] fn() {
    (0..PAUSES_PER_ROUND).for_each(|_| core::hint::spin_loop());
});
