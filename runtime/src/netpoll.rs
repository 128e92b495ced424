//! Goroutines that wait for descriptors, on behalf of `internal/poll`.
//!
//! Readiness is edge-triggered and only a hint: the library tries its system call, and waits if that would
//! block. So a spurious wake-up is harmless, and descriptors' records can be reused while events are in flight.

use crate::fatal::{fatal, report};
use crate::os::{Event, poller::Poller};
use crate::sched::{self, Goroutine, List, Status};
use crate::time::timer::{Action, Timer};
use crate::time::{NEVER, nanotime};
use crate::{lock::Lock, pool::Pool, stack::on_system_stack};
use alloc::boxed::Box;
use core::cell::OnceCell;
use core::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::*};

/// The results that `internal/poll` knows.
const READY: isize = 0;
const CLOSING: isize = 1;
const TIMED_OUT: isize = 2;
const NOT_POLLABLE: isize = 3;

const READ: usize = 0;
const WRITE: usize = 1;
/// A deadline that has passed.
const EXPIRED: i64 = 0;
/// A token is a record's address, with its generation above these bits.
const ADDRESS_BITS: u32 = 48;

/// Reading or writing. The library lets one goroutine at a time do each.
#[derive(Clone, Copy)]
struct Side {
    is_ready: bool,
    deadline: i64,
    waiter: Option<&'static Goroutine>,
}

struct State {
    number: usize,
    generation: u16,
    is_closing: bool,
    has_failed: bool,
    sides: [Side; 2],
}

pub struct Descriptor {
    state: Lock<State>,
    /// Fires at the earlier deadline, or before: a deadline that moves away leaves it as it is.
    timer: OnceCell<Timer>,
    timer_when: core::cell::Cell<i64>,
}

static POLLER: AtomicPtr<Poller> = AtomicPtr::new(core::ptr::null_mut());
static FREE: Pool = Pool::new();
/// Goroutines that wait here, or have been polled and are not yet in a queue.
static WAITERS: AtomicUsize = AtomicUsize::new(0);

#[cold]
fn start() -> Poller {
    static STARTING: Lock<()> = Lock::new(());
    sched::monitor::ensure_started();
    on_system_stack(|| {
        let _alone = STARTING.lock();
        started().unwrap_or_else(|| {
            let poller = Poller::new().unwrap_or_else(|errno| {
                report(format_args!("runtime: cannot create the poller: errno {errno}\n"));
                fatal("runtime: netpollinit failed")
            });
            POLLER.store(Box::into_raw(Box::new(poller)), Release);
            poller
        })
    })
}

fn started() -> Option<Poller> {
    // SAFETY: the poller is never freed.
    unsafe { POLLER.load(Acquire).as_ref() }.copied()
}

fn poller() -> Poller {
    started().unwrap_or_else(start)
}

#[unsafe(export_name = "internal/poll.runtime_pollServerInit")]
pub extern "C" fn ensure_started() {
    poller();
}

#[inline]
pub fn has_waiters() -> bool {
    WAITERS.load(SeqCst) > 0
}

pub fn waiters_left(count: usize) {
    if count > 0 {
        WAITERS.fetch_sub(count, SeqCst);
    }
}

/// Ends a [`poll`] that is blocking.
pub fn interrupt() {
    poller().interrupt();
}

/// The goroutines whose descriptors have become ready. Call [`waiters_left`] once they are sure to run.
pub fn poll(timeout_nanos: Option<i64>) -> List {
    let mut woken = List::new();
    poller().wait(timeout_nanos, |Event { token, readable, writable, failed }| {
        // SAFETY: tokens hold the addresses of records, which are never freed.
        let mut state = unsafe { &*((token & ((1 << ADDRESS_BITS) - 1)) as *const Descriptor) }.state.lock();
        if u64::from(state.generation) != token >> ADDRESS_BITS {
            return;
        }
        state.has_failed = failed;
        for (side, _) in state.sides.iter_mut().zip([readable, writable]).filter(|(_, is_ready)| *is_ready) {
            side.is_ready = true;
            if let Some(waiter) = side.waiter.take() {
                waiter.set_status(Status::Runnable);
                woken.push(waiter);
            }
        }
    });
    woken
}

impl Side {
    fn wake(&mut self) {
        if let Some(waiter) = self.waiter.take() {
            sched::ready(waiter);
            waiters_left(1);
        }
    }
}

impl State {
    fn new(number: usize, generation: u16) -> Self {
        let side = Side { is_ready: false, deadline: NEVER, waiter: None };
        Self { number, generation, is_closing: false, has_failed: false, sides: [side; 2] }
    }

    fn obstacle(&self, side: usize) -> isize {
        match () {
            () if self.is_closing => CLOSING,
            () if self.sides[side].deadline == EXPIRED => TIMED_OUT,
            // A write reports the error more exactly by itself.
            () if self.has_failed && side == READ => NOT_POLLABLE,
            () => READY,
        }
    }
}

impl Descriptor {
    fn timer(&'static self) -> &'static Timer {
        self.timer.get_or_init(|| Timer::new(Action::CheckDeadlines(self)))
    }

    /// Expires the deadlines up to `now`, and makes sure that the timer fires by the next.
    fn settle_deadlines(&'static self, state: &mut State, now: i64) {
        for side in state.sides.iter_mut().filter(|side| side.deadline <= now) {
            side.deadline = EXPIRED;
            side.wake();
        }
        let pending = state.sides.iter().map(|side| side.deadline).filter(|&deadline| deadline != EXPIRED);
        match pending.min().unwrap_or(NEVER) {
            next if next < self.timer_when.get() => {
                self.timer_when.set(next);
                self.timer().start(next, 0);
            }
            // A timer that is left running would hide a deadlock until it fired.
            NEVER if self.timer_when.replace(NEVER) != NEVER => _ = self.timer().stop(),
            _ => {}
        }
    }

    /// The timer has fired.
    pub fn check_deadlines(&'static self) {
        let mut state = self.state.lock();
        self.timer_when.set(NEVER);
        self.settle_deadlines(&mut state, nanotime());
    }
}

fn side_of(mode: isize) -> usize {
    if mode == b'r'.into() { READ } else { WRITE }
}

#[repr(C)]
struct Opened {
    descriptor: usize,
    errno: usize,
}

#[unsafe(export_name = "internal/poll.runtime_pollOpen")]
extern "C" fn open(number: usize) -> Opened {
    let address = FREE.take_shared().unwrap_or_else(|| {
        let state = Lock::new(State::new(number, 0));
        Box::into_raw(Box::new(Descriptor { state, timer: OnceCell::new(), timer_when: NEVER.into() })) as usize
    });
    // SAFETY: records are never freed.
    let mut state = unsafe { &*(address as *const Descriptor) }.state.lock();
    *state = State::new(number, state.generation.wrapping_add(1));
    let token = u64::from(state.generation) << ADDRESS_BITS | address as u64;
    drop(state);
    match poller().add(number, token) {
        Ok(()) => Opened { descriptor: address, errno: 0 },
        Err(errno) => {
            FREE.put_shared(&[address]);
            Opened { descriptor: 0, errno }
        }
    }
}

/// Makes every present and future wait fail, ahead of [`close`].
#[unsafe(export_name = "internal/poll.runtime_pollUnblock")]
extern "C" fn unblock(descriptor: &'static Descriptor) {
    let mut state = descriptor.state.lock();
    state.is_closing = true;
    descriptor.settle_deadlines(&mut state, NEVER);
}

#[unsafe(export_name = "internal/poll.runtime_pollClose")]
extern "C" fn close(descriptor: &Descriptor) {
    let number = descriptor.state.lock().number;
    poller().remove(number);
    FREE.put_shared(&[&raw const *descriptor as usize]);
}

/// Comes before each attempt to read or write.
#[unsafe(export_name = "internal/poll.runtime_pollReset")]
extern "C" fn reset(descriptor: &Descriptor, mode: isize) -> isize {
    let mut state = descriptor.state.lock();
    state.sides[side_of(mode)].is_ready = false;
    state.obstacle(side_of(mode))
}

#[unsafe(export_name = "internal/poll.runtime_pollWait")]
extern "C" fn wait(descriptor: &Descriptor, mode: isize) -> isize {
    let index = side_of(mode);
    let mut state = descriptor.state.lock();
    loop {
        let obstacle = state.obstacle(index);
        let side = &mut state.sides[index];
        if obstacle != READY || core::mem::take(&mut side.is_ready) {
            return obstacle;
        }
        if side.waiter.replace(sched::current()).is_some() {
            fatal("runtime: double wait");
        }
        WAITERS.fetch_add(1, SeqCst);
        sched::park(&"IO wait", || drop(state));
        state = descriptor.state.lock();
        // Readiness that ended the wait counts, even if a deadline has passed since.
        if core::mem::take(&mut state.sides[index].is_ready) {
            return READY;
        }
    }
}

#[unsafe(export_name = "internal/poll.runtime_pollWaitCanceled")]
extern "C" fn wait_for_cancellation(_: &Descriptor, _: isize) {
    fatal("runtime_pollWaitCanceled is only for Windows");
}

/// `nanos` is the time left: zero for no deadline, and negative for one in the past. `mode` may be `'r' + 'w'`.
#[unsafe(export_name = "internal/poll.runtime_pollSetDeadline")]
extern "C" fn set_deadline(descriptor: &'static Descriptor, nanos: i64, mode: isize) {
    let deadline = match nanos {
        0 => NEVER,
        ..0 => EXPIRED,
        _ => nanotime().saturating_add(nanos),
    };
    let mut state = descriptor.state.lock();
    if state.is_closing {
        return;
    }
    for (side, other_mode) in state.sides.iter_mut().zip([b'w', b'r']) {
        if mode != other_mode.into() {
            side.deadline = deadline;
        }
    }
    descriptor.settle_deadlines(&mut state, EXPIRED);
}

#[unsafe(export_name = "internal/poll.runtime_isPollServerDescriptor")]
extern "C" fn is_ours(number: usize) -> bool {
    started().is_some_and(|poller| poller.owns(number))
}
