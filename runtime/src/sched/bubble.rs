//! The bubbles of `testing/synctest`: groups of goroutines with a clock that moves only when all are blocked.
//!
//! A goroutine is *durably* blocked when only its own bubble can wake it. The others are *active*. The goroutine
//! that made the bubble supervises it: whenever none is active, it ends a `Wait`, or moves the clock to the next timer.
//!
//! A goroutine stops counting as active only after its waker can see it, and its waker counts it again before
//! itself blocking. So the count may be too high for a moment, but is never zero while anything can still happen.

use super::goroutine::{Goroutine, WaitReason, current};
use crate::go::{GoString, export_as};
use crate::time::{NEVER, timer::Shard};
use crate::{fatal::fatal, lock::Lock, stack::on_system_stack};
use alloc::{boxed::Box, collections::BTreeMap};
use core::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

/// Midnight UTC on 1 January 2000.
const FIRST_INSTANT: i64 = 946_684_800 * 1_000_000_000;

/// Names a bubble for things that may outlive it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct BubbleId(u64);

pub struct Bubble {
    id: BubbleId,
    now: AtomicI64,
    pub timers: Shard,
    state: Lock<State>,
}

#[derive(Default)]
struct State {
    /// Neither count has the supervisor.
    members: usize,
    active: usize,
    parked_supervisor: Option<&'static Goroutine>,
    /// The caller of `Wait`.
    waiter: Option<&'static Goroutine>,
    has_main_ended: bool,
}

/// Those that are running, and those that ended in a deadlock, whose goroutines remain.
static BUBBLES: Lock<BTreeMap<BubbleId, Box<Bubble>>> = Lock::new(BTreeMap::new());
/// By address, the wait groups whose counts were raised in a bubble. They stay alive, so no address comes twice.
static WAIT_GROUPS: Lock<BTreeMap<usize, BubbleId>> = Lock::new(BTreeMap::new());

impl BubbleId {
    pub const NONE: Self = Self(0);

    /// That of the running goroutine.
    #[inline]
    pub fn current() -> Self {
        current().bubble.get().map_or(Self::NONE, |bubble| bubble.id)
    }

    /// The bubble, if this names one. It is fatal to ask from outside it.
    #[inline]
    pub fn enter(self, complaint: &'static str) -> Option<&'static Bubble> {
        (self != Self::NONE)
            .then(|| current().bubble.get().filter(|own| own.id == self).unwrap_or_else(|| fatal(complaint)))
    }
}

impl Bubble {
    pub fn now(&self) -> i64 {
        self.now.load(Relaxed)
    }

    #[cold]
    pub(super) fn count_members(&self, change: isize) {
        let mut state = self.state.lock();
        state.members = state.members.wrapping_add_signed(change);
    }

    #[cold]
    pub(super) fn activate(&self) {
        self.state.lock().active += 1;
    }

    /// For a goroutine that is ending, the bubble may be gone when this returns.
    #[cold]
    pub(super) fn deactivate(&self) {
        let mut state = self.state.lock();
        state.active -= 1;
        let supervisor = if state.active == 0 { state.parked_supervisor.take() } else { None };
        drop(state);
        if let Some(supervisor) = supervisor {
            super::ready(supervisor);
        }
    }

    /// Returns when the main goroutine has ended and the rest can do no more, or when all are stuck.
    fn supervise(&'static self) -> Option<&'static str> {
        loop {
            on_system_stack(|| self.timers.run_due_in_any_order(self.now()));
            let mut state = self.state.lock();
            let next_timer = self.timers.earliest();
            if state.active > 0 {
                state.parked_supervisor = Some(current());
                super::park(&"synctest.Run", || drop(state));
            } else if next_timer <= self.now() {
                continue;
            } else if let Some(waiter) = state.waiter.take() {
                drop(state);
                super::ready(waiter);
            } else if state.has_main_ended {
                return (state.members > 0)
                    .then_some("deadlock: main bubble goroutine has exited but blocked goroutines remain");
            } else if next_timer == NEVER {
                return Some("deadlock: all goroutines in bubble are blocked");
            } else {
                self.now.store(next_timer, Relaxed);
            }
        }
    }
}

/// Like [`super::park`]. If `is_durable`, only the goroutine's own bubble can wake it.
#[inline]
pub fn park_durably_if(is_durable: bool, reason: WaitReason, unlock: impl FnOnce()) {
    let goroutine = current();
    let bubble = if is_durable { goroutine.bubble.get() } else { None };
    goroutine.is_durably_blocked.set(bubble.is_some());
    let start = crate::profile::waits::block_begins(reason);
    super::park(reason, || {
        unlock();
        bubble.inspect(|bubble| bubble.deactivate());
    });
    start.into_iter().for_each(crate::profile::waits::block_ends);
}

/// Visits what bubbles keep alive on the heap.
pub fn for_each_root(mut visit: impl FnMut(usize)) {
    BUBBLES.lock().values().for_each(|bubble| bubble.timers.for_each_queued(&mut visit));
    WAIT_GROUPS.lock().keys().copied().for_each(visit);
}

fn own_bubble() -> &'static Bubble {
    current().bubble.get().expect("package runtime has checked for a bubble")
}

// The goroutines that the caller starts from now on are the members.
export_as!(["runtime.openBubble"] fn() {
    static LAST_ID: AtomicU64 = AtomicU64::new(0);
    let id = BubbleId(LAST_ID.fetch_add(1, Relaxed) + 1);
    let bubble = on_system_stack(|| {
        let bubble = Bubble { id, now: FIRST_INSTANT.into(), timers: Shard::new(), state: Lock::default() };
        &raw const **BUBBLES.lock().entry(id).or_insert(Box::new(bubble))
    });
    // SAFETY: the bubble is freed only once no goroutine is in it.
    current().bubble.set(unsafe { bubble.as_ref() });
});

// Describes the deadlock, if the bubble ends in one.
export_as!(["runtime.superviseBubble"] fn() -> GoString {
    let (id, deadlock) = (own_bubble().id, own_bubble().supervise());
    current().bubble.set(None);
    if deadlock.is_none() {
        on_system_stack(|| drop(BUBBLES.lock().remove(&id)));
    }
    deadlock.unwrap_or_default().into()
});

export_as!(["runtime.stopBubbleClock"] fn() { own_bubble().state.lock().has_main_ended = true });

// False if another goroutine is waiting already.
export_as!(["runtime.waitForBubble"] fn() -> bool {
    let mut state = own_bubble().state.lock();
    let is_first = state.waiter.is_none();
    if is_first {
        state.waiter = Some(current());
        park_durably_if(true, &"synctest.Wait", || drop(state));
    }
    is_first
});

export_as!(["runtime.bubbleClock"] fn() -> i64 { current().bubble.get().map_or(0, Bubble::now) });
export_as!(["internal/synctest.IsInBubble", "time.runtimeIsBubbled"] fn() -> bool { current().bubble.get().is_some() });

// The result is an `internal/synctest.Association`. Unlike gc we take static data too, since `var p = new(T)` becomes that.
export_as!(["internal/synctest.associate"] fn(address: usize) -> usize {
    const CURRENT_BUBBLE: usize = 1;
    const OTHER_BUBBLE: usize = 2;
    let own = BubbleId::current();
    let owner = on_system_stack(|| *WAIT_GROUPS.lock().entry(address).or_insert(own));
    if owner == own { CURRENT_BUBBLE } else { OTHER_BUBBLE }
});

export_as!(["internal/synctest.disassociate"] fn(address: usize) {
    on_system_stack(|| _ = WAIT_GROUPS.lock().remove(&address))
});

export_as!(["internal/synctest.isAssociated"] fn(address: usize) -> bool {
    on_system_stack(|| WAIT_GROUPS.lock().get(&address) == Some(&BubbleId::current()))
});
