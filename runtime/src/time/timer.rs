//! Timers.
//!
//! Each timer belongs for life to one *shard*, whose lock guards it. There is a shard for each processor,
//! which runs its due timers between goroutines; a thread with nothing to do runs anyone's.
//! A bubble of `testing/synctest` has a shard and a clock of its own.
//!
//! A timer with a channel is queued only while a goroutine waits on that channel. Otherwise it fires when
//! the channel is next looked at, so an abandoned timer is garbage. It sends under its shard's lock, and
//! stopping it empties the channel under the same lock, so no stale value is ever received.
//!
//! The channel calls the public methods below **without holding any channel's lock**. The timer sends
//! with the library's own `sendTime`, a `select` with a default, on the system stack.

use super::queue::{Item, Queue};
use super::{NEVER, nanotime};
use crate::lock::{Guard, Lock};
use crate::netpoll::{self, Descriptor};
use crate::sched::{self, BubbleId, Goroutine, bubble::Bubble, processor, thread};
use crate::{arch, chan::Channel, late::Late, rand, stack::on_system_stack};
use alloc::boxed::Box;
use core::cell::Cell;
use core::sync::atomic::{AtomicI64, Ordering::*};
use llgo_abi::Closure;

/// What a timer does when it fires.
#[derive(Clone, Copy)]
pub enum Action {
    Wake(&'static Goroutine),
    CheckDeadlines(&'static Descriptor),
    /// Calls a `func(any, uintptr, int64)` that does not block. `channel` is where that sends, if it does.
    Call {
        function: *const Closure,
        argument: [usize; 2],
        channel: Option<&'static Channel>,
    },
}

/// A timer must not move or die while it is queued. The queue keeps one on the Go heap alive.
#[repr(C)]
pub struct Timer {
    pub(super) action: Action,
    /// When it fires next, or [`NEVER`].
    when: AtomicI64,
    period: Cell<i64>,
    position: Cell<Option<u32>>,
    waiters: Cell<u32>,
    shard: u32,
    bubble: BubbleId,
}

#[derive(Clone, Copy)]
struct Queued(*const Timer);

impl Queued {
    fn timer(&self) -> &Timer {
        // SAFETY: a timer outlives its place in the queue.
        unsafe { &*self.0 }
    }
}

impl Item for Queued {
    fn position(&self) -> &Cell<Option<u32>> {
        &self.timer().position
    }
}

#[repr(align(128))]
pub struct Shard {
    queue: Lock<Queue<Queued>>,
    /// The time of the queue's first timer.
    earliest: AtomicI64,
}

// SAFETY: `init` sets it at start-up.
static SHARDS: Late<Box<[Shard]>> = unsafe { Late::unset() };

pub(super) unsafe fn init(shards: usize) {
    // SAFETY: this is start-up.
    unsafe { SHARDS.set((0..shards).map(|_| Shard::new()).collect()) };
}

/// A timer with its shard locked, on the system stack.
struct Locked<'a> {
    timer: &'a Timer,
    queue: Guard<'static, Queue<Queued>>,
}

impl Locked<'_> {
    /// Brings the queue into line with the timer, and unlocks it.
    fn finish(mut self) {
        let (timer, when) = (self.timer, self.timer.when.load(Relaxed));
        if when != NEVER && (timer.channel().is_none() || timer.waiters.get() > 0) {
            self.queue.set(Queued(timer), when);
        } else {
            self.queue.remove(Queued(timer));
        }
        let earliest = self.queue.first().map_or(NEVER, |first| first.0);
        let previous = timer.shard().earliest.swap(earliest, SeqCst);
        let is_real = timer.bubble == BubbleId::NONE;
        drop(self);
        if is_real && earliest < previous {
            netpoll::ensure_started();
            sched::idle::announce_timer(earliest);
        }
    }

    /// Fires a timer that is due, and unlocks it.
    fn fire(self, now: i64) {
        let (timer, action) = (self.timer, self.timer.action);
        let (delay, period) = (now - timer.when.load(Relaxed), timer.period.get());
        // A ticker keeps its phase, and drops the ticks that it has missed.
        let next = if period > 0 { now.saturating_add(period - delay % period) } else { NEVER };
        if timer.channel().is_some() {
            action.run(delay);
            timer.when.store(next, Release);
            self.finish();
        } else {
            timer.when.store(next, Release);
            self.finish();
            action.run(delay);
        }
    }
}

impl Action {
    fn run(self, delay: i64) {
        match self {
            Self::Wake(goroutine) => sched::ready(goroutine),
            Self::CheckDeadlines(descriptor) => descriptor.check_deadlines(),
            // SAFETY: the function has this signature, and no collection can free it while we hold a processor.
            Self::Call { function, argument, .. } => unsafe {
                arch::call_closure_with(function, [argument[0], argument[1], 0, delay as usize]);
            },
        }
    }
}

impl Timer {
    /// A stopped timer.
    pub(crate) fn new(action: Action) -> Self {
        let (period, position, waiters) = Default::default();
        let shard = (thread::processor().id % SHARDS.len()) as u32;
        // Deadlines of descriptors keep to the real clock.
        let bubble = if matches!(action, Action::CheckDeadlines(_)) { BubbleId::NONE } else { BubbleId::current() };
        Self { action, when: AtomicI64::new(NEVER), period, position, waiters, shard, bubble }
    }

    fn bubble(&self) -> Option<&'static Bubble> {
        self.bubble.enter("synctest timer accessed from outside bubble")
    }

    fn shard(&self) -> &'static Shard {
        self.bubble().map_or_else(|| &SHARDS[self.shard as usize], |bubble| &bubble.timers)
    }

    fn channel(&self) -> Option<&'static Channel> {
        match self.action {
            Action::Call { channel, .. } => channel,
            _ => None,
        }
    }

    fn with_lock<R>(&self, work: impl FnOnce(Locked) -> R) -> R {
        on_system_stack(|| work(Locked { timer: self, queue: self.shard().queue.lock() }))
    }

    /// Sets the timer to fire at `when` and then every `period` if that is positive.
    /// Returns whether it had yet to fire, or had sent a value that nobody received.
    pub(crate) fn start(&self, when: i64, period: i64) -> bool {
        // The last instant is as good as never, but must count as running.
        let bubble = self.bubble.enter("reset of synctest timer from outside bubble");
        let was_running = self.change(when.min(NEVER - 1), period);
        // A bubble's supervisor looks at timers only once all its goroutines are blocked.
        bubble.inspect(|_| self.fire_if_due());
        was_running
    }

    pub(crate) fn stop(&self) -> bool {
        self.bubble.enter("stop of synctest timer from outside bubble");
        self.change(NEVER, 0)
    }

    fn change(&self, when: i64, period: i64) -> bool {
        self.with_lock(|locked| {
            let was_running = self.when.load(Relaxed) != NEVER;
            let had_value = self.channel().is_some_and(Channel::discard_buffered);
            self.when.store(when, Release);
            self.period.set(period);
            locked.finish();
            was_running || had_value
        })
    }

    /// Sends on the channel if the timer is due. Call it before each receive or `select` on the channel.
    pub fn fire_if_due(&self) {
        if self.when.load(Acquire) == NEVER {
            return;
        }
        let now = self.bubble().map_or_else(nanotime, Bubble::now);
        if self.when.load(Acquire) <= now {
            self.with_lock(|locked| {
                if self.when.load(Relaxed) <= now {
                    locked.fire(now);
                }
            });
        }
    }

    /// Says that a goroutine may be about to block on the channel. Call it before taking the channel's lock.
    pub fn add_waiter(&self) {
        self.count_waiters(1);
    }

    /// Undoes one [`Self::add_waiter`].
    pub fn remove_waiter(&self) {
        self.count_waiters(-1);
    }

    fn count_waiters(&self, change: i32) {
        self.with_lock(|locked| {
            self.waiters.update(|waiters| waiters.wrapping_add_signed(change));
            locked.finish();
        });
    }
}

/// The shards that one processor looks after, or all.
#[inline]
fn shards_of(processor: Option<usize>) -> impl Iterator<Item = &'static Shard> {
    let step = processor.map_or(1, |_| processor::count());
    core::iter::successors(Some(processor.unwrap_or(0)), move |index| Some(index + step))
        .map_while(|index| SHARDS.get(index))
}

#[inline]
fn earliest_in(processor: Option<usize>) -> i64 {
    shards_of(processor).map(|shard| shard.earliest.load(SeqCst)).min().unwrap_or(NEVER)
}

pub(crate) fn earliest() -> i64 {
    earliest_in(None)
}

pub(crate) fn earliest_of(processor: usize) -> i64 {
    earliest_in(Some(processor))
}

/// Fires the due timers of one processor, or of all. Call it on the system stack, with a processor.
#[inline]
pub(crate) fn run_due(processor: Option<usize>) {
    if earliest_in(processor) != NEVER {
        let now = nanotime();
        shards_of(processor).for_each(|shard| shard.run_due(now));
    }
}

impl Shard {
    pub(crate) fn new() -> Self {
        Self { queue: Lock::new(Queue::new()), earliest: AtomicI64::new(NEVER) }
    }

    pub(crate) fn earliest(&self) -> i64 {
        self.earliest.load(SeqCst)
    }

    pub(crate) fn for_each_queued(&self, mut visit: impl FnMut(usize)) {
        self.queue.lock().items().for_each(|queued| visit(queued.0 as usize));
    }

    /// For a bubble, where many timers are due at the same instant, and tests must not come to rely on their order.
    pub(crate) fn run_due_in_any_order(&'static self, now: i64) {
        while self.earliest() <= now {
            let queue = self.queue.lock();
            let due = || queue.front().iter().filter(|entry| entry.0 <= now);
            if let Some(&(_, chosen)) = due().nth(rand::below(due().count().max(1))) {
                Locked { timer: chosen.timer(), queue }.fire(now);
            }
        }
    }

    #[inline(never)]
    fn run_due(&'static self, now: i64) {
        while self.earliest.load(Relaxed) <= now {
            let queue = self.queue.lock();
            if let Some((_, first)) = queue.first().filter(|first| first.0 <= now) {
                Locked { timer: first.timer(), queue }.fire(now);
            }
        }
    }
}

/// Visits the address of each queued timer.
pub(crate) fn for_each_queued(mut visit: impl FnMut(usize)) {
    SHARDS.iter().for_each(|shard| shard.for_each_queued(&mut visit));
}
