//! How long a goroutine spins for a `sync.Mutex` before it parks.
//!
//! Usually it spins as under gc: briefly, if the holder may be running and there is nothing else to do. But
//! goroutines that do little besides take one lock run many times faster on one core than on two, between
//! which the lock and its data must travel each time. So a processor that keeps colliding backs off for
//! ever longer, away from the lock, and the processors take turns at full speed.

use super::{idle, processor, thread};
use crate::{go::export_as, time};
use core::cell::Cell;
use core::sync::atomic::Ordering::Relaxed;

/// As in gc, for which `sync.Mutex` is tuned: a few rounds, each about as long as a short critical section.
const ROUNDS: isize = 4;
const PAUSES_PER_ROUND: usize = 30;
/// Collisions closer together than this leave less work between them than the lock's trips cost.
const CLOSE_NANOS: i64 = 1_500;
/// Fewer in a row are chance.
const STREAK_TO_BACK_OFF: u32 = 3;
const FIRST_BACK_OFF_NANOS: i64 = 1_000;
/// Up to 32 microseconds, which is far below the wait at which a mutex starts to hand itself over.
const MAX_DOUBLINGS: u32 = 5;

/// How often a processor's goroutines have lately found a mutex taken.
#[derive(Default)]
pub struct Contention {
    /// When the processor last went back to work after a collision.
    resumed: Cell<i64>,
    streak: Cell<u32>,
}

impl Contention {
    fn collide(&self) {
        let now = time::nanotime();
        let is_close = now - self.resumed.replace(now) < CLOSE_NANOS;
        let longest = STREAK_TO_BACK_OFF + MAX_DOUBLINGS;
        self.streak.update(|streak| if is_close { longest.min(streak + 1) } else { streak.saturating_sub(1) });
    }

    fn back_off_nanos(&self) -> Option<i64> {
        Some(FIRST_BACK_OFF_NANOS << self.streak.get().checked_sub(STREAK_TO_BACK_OFF)?)
    }
}

fn may_spin(round: isize) -> bool {
    let processor = thread::processor();
    let contention = &processor.contention;
    if idle::busy_processors() <= idle::searching_processors() + 1 || processor::cpu_count() == 1 {
        return false;
    }
    if round >= ROUNDS {
        // The holder is slow or parked, and backing off does not help with that.
        contention.streak.update(|streak| streak / 2);
        return false;
    }
    if round == 0 {
        contention.collide();
        if let Some(nanos) = contention.back_off_nanos() {
            time::spin(nanos, || processor.must_yield.load(Relaxed));
            contention.resumed.set(time::nanotime());
        }
    }
    contention.back_off_nanos().is_some() || !processor.has_work()
}

export_as!(["internal/sync.runtime_canSpin", "sync.runtime_canSpin"] fn(round: isize) -> bool { may_spin(round) });

export_as!(["internal/sync.runtime_doSpin", "sync.runtime_doSpin"] fn() {
    (0..PAUSES_PER_ROUND).for_each(|_| core::hint::spin_loop());
});
