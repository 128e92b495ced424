//! The thread that watches the others. It preempts goroutines that run too long, takes processors from
//! slow system calls, and sees to timers, the network and memory when everyone else is too busy or asleep.
//! A program with one goroutine, no timers and no collection never starts it.

use super::processor::{self, MAX_PROCESSORS, Processor};
use super::thread::{self, Thread};
use super::{idle, parker::Parker, preempt};
use crate::time::{self, timer};
use crate::{heap, late::Late, lock::Lock, netpoll, stack::on_system_stack};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering::*};

/// As in gc.
const SLICE_NANOS: i64 = 10_000_000;
/// The pause between looks starts here whenever a system call was found blocking, and doubles up to the next.
const MIN_PAUSE_NANOS: i64 = 20_000;
const MAX_PAUSE_NANOS: i64 = SLICE_NANOS / 2;
/// Looks at each length of pause. Blocking calls come in bursts.
const LOOKS_PER_DOUBLING: u32 = 4;
/// A timer this late is not about to be run by its own processor.
const OVERDUE_NANOS: i64 = 1_000_000;

static IS_STARTED: AtomicBool = AtomicBool::new(false);
static IS_DORMANT: AtomicBool = AtomicBool::new(false);
// SAFETY: `init` sets it at start-up.
static PARKER: Late<Parker> = unsafe { Late::unset() };
static TO_LAUNCH: Lock<Vec<&'static Thread>> = Lock::new(Vec::new());

pub unsafe fn init() {
    // SAFETY: this is start-up.
    unsafe { PARKER.set(Parker::default()) };
}

#[inline]
pub fn ensure_started() {
    if !IS_STARTED.load(Relaxed) && !IS_STARTED.swap(true, Relaxed) {
        on_system_stack(|| thread::start_service(run));
    }
}

/// Follows a processor's leaving the idle list.
pub(super) fn notice_activity() {
    if IS_DORMANT.load(SeqCst) && IS_DORMANT.swap(false, SeqCst) {
        PARKER.unpark();
    }
}

pub(super) fn launch_for_us(thread: &'static Thread) {
    TO_LAUNCH.lock().push(thread);
    PARKER.unpark();
}

/// A counter's last value, and when it was first seen.
#[derive(Clone, Copy, Default)]
struct Sighting {
    count: u32,
    since: i64,
}

impl Sighting {
    /// For how long the counter is known to have stood still.
    fn age(&mut self, count: u32, now: i64) -> i64 {
        if count != self.count || self.since == 0 {
            *self = Self { count, since: now };
        }
        now - self.since
    }
}

#[derive(Clone, Copy, Default)]
struct Watch {
    slice: Sighting,
    syscall: Sighting,
}

impl Watch {
    /// Returns whether a system call is holding up goroutines.
    fn look(&mut self, processor: &'static Processor, now: i64) -> bool {
        let slice_age = self.slice.age(processor.slices.get(), now);
        let excursions = processor.syscalls.get().wrapping_add(processor.c_calls.load(Relaxed) as u32);
        let syscall_age = self.syscall.age(excursions, now);
        if processor.holder().is_some_and(|thread| thread.excursion.is_on()) && syscall_age > 0 {
            let others_can_help = idle::busy_processors() < processor::count() || idle::searching_processors() > 0;
            let is_in_the_way = processor.has_work() || !others_can_help;
            if is_in_the_way || syscall_age >= SLICE_NANOS {
                idle::retake(processor);
                return is_in_the_way;
            }
        }
        let has_overdue_timer = timer::earliest_of(processor.id) < now - OVERDUE_NANOS;
        // A goroutine that nobody is waiting behind may as well go on.
        let has_rivals = processor.has_work() || idle::has_global_work();
        if has_overdue_timer || (slice_age >= SLICE_NANOS && has_rivals) {
            preempt::request(processor, processor.must_yield.load(Relaxed));
        }
        false
    }
}

fn run() -> ! {
    let mut watches = alloc::vec![Watch::default(); MAX_PROCESSORS];
    let (mut quiet_looks, mut last_poll) = (0, 0);
    loop {
        let heap_patience = heap::tend_idle_heap();
        IS_DORMANT.store(idle::busy_processors() == 0, SeqCst);
        let pause = MIN_PAUSE_NANOS << (quiet_looks / LOOKS_PER_DOUBLING).min(16);
        let is_dormant = IS_DORMANT.load(SeqCst) && idle::busy_processors() == 0;
        PARKER.park(Some(if is_dormant { heap_patience } else { pause.min(MAX_PAUSE_NANOS) }));
        IS_DORMANT.store(false, SeqCst);
        let to_launch = core::mem::take(&mut *TO_LAUNCH.lock());
        to_launch.into_iter().for_each(Thread::launch);
        if idle::is_stopping() {
            continue;
        }

        let now = time::nanotime();
        quiet_looks = quiet_looks.saturating_add(1);
        for (processor, watch) in processor::all().zip(&mut watches) {
            if watch.look(processor, now) {
                quiet_looks = 0;
            }
        }
        if now - last_poll >= SLICE_NANOS && netpoll::has_waiters() && !idle::is_polling() {
            last_poll = now;
            let woken = netpoll::poll(Some(0));
            let polled = woken.length();
            idle::inject(woken, polled);
        }
        idle::wake_searcher_if_needed();
    }
}
