//! Channels.
//!
//! # Invariants
//!
//! - The channel's lock guards all of it. `len`, `is_closed` and the heads of the queues are atomic
//!   only so that an operation that would not succeed can see so without the lock.
//! - Receivers wait only while the buffer is empty and senders only while it is full. Both wait at
//!   once only if one `select` does both on an unbuffered channel, or has been decided elsewhere.
//! - Whoever takes a waiter off its queue and [claims](Party::claim) it completes its operation for
//!   it, so a woken goroutine never retries.
//! - Slots of the buffer that are not in use hold no pointers.
//! - A timer's channel has a buffer but must act as if it had none: its length and capacity read as
//!   zero, and the timer learns of each receiver first, with no channel locked.
//!
//! An operation that does not block costs one atomic exchange and the copy. None allocates.

mod select;

use crate::go::{self, Pair, export_as};
use crate::heap::{self, Layout};
use crate::lock::RawLock;
use crate::sched::{self, BubbleId, WaitReason};
use crate::time::timer::Timer;
use crate::types::Type;
use crate::wait_queue::{WaitQueue, Waiter};
use core::cell::Cell;
use core::ptr::{null, null_mut};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering::*};

/// It lives on the Go heap, and all zero bytes are valid for each field but `element`.
#[repr(C)]
pub struct Channel {
    buffer: *mut u8,
    timer: Cell<*const Timer>,
    element: &'static Layout,
    lock: RawLock,
    is_closed: AtomicBool,
    len: AtomicUsize,
    capacity: usize,
    /// The index of the oldest value in the buffer.
    head: Cell<usize>,
    receivers: WaitQueue<Party>,
    senders: WaitQueue<Party>,
    /// The bubble of `testing/synctest` in which it was made, and which alone may use it.
    bubble: BubbleId,
}

/// One blocked send or receive.
struct Party {
    /// The value to send, or where to receive, which may be null.
    element: *mut u8,
    /// For a case of a `select`, the word that names the case that won. Otherwise null.
    winner: *const AtomicPtr<Party>,
    /// Set when a value has passed. Otherwise the goroutine was woken by `close`.
    has_passed: Cell<bool>,
}

impl Party {
    /// Wins the right to complete this operation. False if another case of its `select` has.
    #[inline]
    fn claim(&self) -> bool {
        let this = core::ptr::from_ref(self).cast_mut();
        // SAFETY: a `select` does not return until it has left each queue, under that channel's lock.
        unsafe { self.winner.as_ref() }
            .is_none_or(|word| word.compare_exchange(null_mut(), this, AcqRel, Relaxed).is_ok())
    }
}

#[inline]
fn claim_next<'a>(queue: &WaitQueue<Party>) -> Option<&'a Waiter<Party>> {
    core::iter::from_fn(|| queue.pop_front()).find(|waiter| waiter.claim())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Receive,
    Send,
}

/// An operation that has taken effect under the lock.
#[must_use]
struct Outcome {
    /// False if the channel was closed instead.
    has_passed: bool,
    /// The goroutine on the other side, if it waited.
    partner: *const Waiter<Party>,
}

impl Outcome {
    const CLOSED: Self = Self { has_passed: false, partner: null() };

    #[inline]
    fn passed(partner: Option<&Waiter<Party>>) -> Self {
        let partner = partner.inspect(|partner| partner.has_passed.set(true));
        Self { has_passed: true, partner: partner.map_or(null(), core::ptr::from_ref) }
    }

    /// Does what is left once no lock is held, and says whether a value passed.
    #[inline]
    fn finish(self, direction: Direction) -> bool {
        if !self.partner.is_null() {
            // SAFETY: the partner was claimed, so only we can wake it.
            unsafe { Waiter::wake(self.partner) };
        }
        if !self.has_passed && direction == Direction::Send {
            go::panic_plain("send on closed channel");
        }
        self.has_passed
    }
}

impl Channel {
    fn new(element: &'static Layout, capacity: isize) -> &'static Self {
        /// The buffer and the timer. The element's layout lives for good.
        static LAYOUT: Layout = Layout::of::<Channel>(&0b11);
        let bytes = usize::try_from(capacity).ok().and_then(|capacity| capacity.checked_mul(element.size));
        let Some(bytes) = bytes.filter(|&bytes| bytes <= heap::MAX_ALLOCATION_BYTES - size_of::<Self>()) else {
            go::panic_plain("makechan: size out of range")
        };
        // A timer's values hold a pointer, so a channel that the collector does not scan has no timer.
        let (channel, buffer) = if element.pointer_bytes == 0 || bytes == 0 {
            let channel = heap::allocate_bytes((size_of::<Self>() + bytes).next_multiple_of(align_of::<Self>()));
            (channel, channel.wrapping_add(size_of::<Self>()))
        } else {
            (heap::allocate(&LAYOUT, 1), heap::allocate(element, capacity as usize))
        };
        let channel = channel.cast::<Self>();
        // SAFETY: the memory is new and zeroed, and lives as long as Go code refers to it.
        unsafe {
            (&raw mut (*channel).element).write(element);
            (*channel).buffer = buffer;
            (*channel).capacity = capacity as usize;
            (*channel).bubble = BubbleId::current();
            &*channel
        }
    }

    /// Makes this new channel the one on which `timer` sends.
    pub fn attach_timer(&self, timer: *const Timer) {
        self.timer.set(timer);
    }

    /// Drops a value that the timer sent and nobody has received. Says whether there was one.
    pub fn discard_buffered(&self) -> bool {
        // SAFETY: a null destination is not written.
        self.len.load(Acquire) != 0 && unsafe { self.try_now(Direction::Receive, null_mut()) }.is_some()
    }

    #[inline]
    fn timer(&self) -> Option<&Timer> {
        // SAFETY: the channel keeps its timer alive.
        unsafe { self.timer.get().as_ref() }
    }

    /// The slot `offset` places after the oldest value, where `offset` is below the capacity.
    #[inline]
    fn slot(&self, offset: usize) -> *mut u8 {
        self.buffer.wrapping_add(self.wrapped(offset) * self.element.size)
    }

    #[inline]
    fn wrapped(&self, offset: usize) -> usize {
        let index = self.head.get() + offset;
        if index >= self.capacity { index - self.capacity } else { index }
    }

    /// Copies one value, unless `to` is null.
    #[inline]
    unsafe fn copy(&self, to: *mut u8, from: *const u8) {
        if !to.is_null() {
            // SAFETY: the caller vouches for a value at each address.
            unsafe { crate::values::copy(self.element, to, from) };
        }
    }

    /// Zeroes one value, unless `at` is null.
    #[inline]
    unsafe fn clear(&self, at: *mut u8) {
        if !at.is_null() {
            // SAFETY: the caller vouches for a value there.
            unsafe { crate::values::clear(self.element, at) };
        }
    }

    #[inline]
    fn queue(&self, direction: Direction) -> &WaitQueue<Party> {
        if direction == Direction::Send { &self.senders } else { &self.receivers }
    }

    /// True only if there was a moment during the call at which the operation would have blocked.
    #[inline]
    fn would_block(&self, direction: Direction) -> bool {
        let is_stuck = match (direction, self.capacity) {
            (Direction::Send, 0) => self.receivers.is_empty(),
            (Direction::Receive, 0) => self.senders.is_empty(),
            (Direction::Send, capacity) => self.len.load(Acquire) == capacity,
            (Direction::Receive, _) => self.len.load(Acquire) == 0,
        };
        // Channels never reopen, so one that is open now was open then.
        is_stuck && !self.is_closed.load(Acquire)
    }

    /// Sends from or receives into `element` if that needs no waiting. The lock must be held.
    #[inline(always)]
    unsafe fn attempt(&self, direction: Direction, element: *mut u8) -> Option<Outcome> {
        let len = self.len.load(Relaxed);
        // SAFETY: slots are inside the buffer, and a claimed waiter's element stays until it is woken.
        unsafe {
            match direction {
                Direction::Send if self.is_closed.load(Relaxed) => Some(Outcome::CLOSED),
                Direction::Send => {
                    let receiver = claim_next(&self.receivers);
                    if let Some(receiver) = receiver {
                        self.copy(receiver.element, element);
                    } else if len < self.capacity {
                        self.copy(self.slot(len), element);
                        self.len.store(len + 1, Release);
                    } else {
                        return None;
                    }
                    Some(Outcome::passed(receiver))
                }
                Direction::Receive => {
                    let sender = claim_next(&self.senders);
                    if len > 0 {
                        self.take_oldest(element, sender, len);
                    } else if let Some(sender) = sender {
                        self.copy(element, sender.element);
                    } else if self.is_closed.load(Relaxed) {
                        self.clear(element);
                        return Some(Outcome::CLOSED);
                    } else {
                        return None;
                    }
                    Some(Outcome::passed(sender))
                }
            }
        }
    }

    /// Receives from a buffer of `len` values. If a sender waited it was full, and is so again.
    #[inline(always)]
    unsafe fn take_oldest(&self, element: *mut u8, sender: Option<&Waiter<Party>>, len: usize) {
        let oldest = self.slot(0);
        // SAFETY: as in `attempt`.
        unsafe {
            self.copy(element, oldest);
            match sender {
                Some(sender) => self.copy(oldest, sender.element),
                None if self.element.pointer_bytes != 0 => self.clear(oldest),
                None => {}
            }
        }
        self.head.set(self.wrapped(1));
        self.len.store(len - usize::from(sender.is_none()), Release);
    }

    /// The operation without blocking: whether a value passed, or nothing if it would block.
    #[inline]
    unsafe fn try_now(&self, direction: Direction, element: *mut u8) -> Option<bool> {
        if self.would_block(direction) {
            return None;
        }
        self.lock.lock();
        // SAFETY: the lock is held, and the caller vouches for the element.
        let outcome = unsafe { self.attempt(direction, element) };
        self.lock.unlock();
        outcome.map(|outcome| outcome.finish(direction))
    }

    /// The operation, blocking if need be. Says whether a value passed.
    #[inline(always)]
    unsafe fn communicate(&self, direction: Direction, element: *mut u8) -> bool {
        self.lock.lock();
        // SAFETY: the lock is held, and the caller vouches for the element.
        if let Some(outcome) = unsafe { self.attempt(direction, element) } {
            self.lock.unlock();
            return outcome.finish(direction);
        }
        let waiter = Waiter::new(Party { element, winner: null(), has_passed: Cell::new(false) });
        // SAFETY: we stay parked until the record has left the queue.
        unsafe { self.queue(direction).push_back(&waiter) };
        let reason: WaitReason = if direction == Direction::Send { &"chan send" } else { &"chan receive" };
        sched::park_durably_if(self.bubble != BubbleId::NONE, reason, || self.lock.unlock());
        Outcome { has_passed: waiter.has_passed.get(), partner: null() }.finish(direction)
    }

    fn close(&self) {
        self.bubble.enter("close of synctest channel from outside bubble");
        self.lock.lock();
        if self.is_closed.load(Relaxed) {
            self.lock.unlock();
            go::panic_plain("close of closed channel");
        }
        self.is_closed.store(true, Release);
        let claimed = WaitQueue::default();
        for direction in [Direction::Receive, Direction::Send] {
            while let Some(waiter) = claim_next(self.queue(direction)) {
                // SAFETY: a claimed waiter and its element stay until it is woken.
                unsafe {
                    if direction == Direction::Receive {
                        self.clear(waiter.element);
                    }
                    claimed.push_back(waiter);
                }
            }
        }
        self.lock.unlock();
        claimed.wake_all();
    }
}

#[cold]
fn block_forever(reason: WaitReason) -> ! {
    sched::park_durably_if(true, reason, || {});
    unreachable!("nothing can wake this goroutine")
}

#[unsafe(export_name = "runtime.makeChan")]
extern "C" fn make(element: &'static Layout, capacity: isize) -> &'static Channel {
    Channel::new(element, capacity)
}

#[unsafe(export_name = "runtime.chanSend")]
unsafe extern "C" fn send(channel: Option<&Channel>, value: *mut u8) {
    let Some(channel) = channel else { block_forever(&"chan send (nil chan)") };
    channel.bubble.enter("send on synctest channel from outside bubble");
    // SAFETY: compiled code passes a value of the element type.
    unsafe { channel.communicate(Direction::Send, value) };
}

#[unsafe(export_name = "runtime.chanReceive")]
unsafe extern "C" fn receive(channel: Option<&Channel>, destination: *mut u8) -> bool {
    let Some(channel) = channel else { block_forever(&"chan receive (nil chan)") };
    channel.bubble.enter("receive on synctest channel from outside bubble");
    let timer = channel.timer();
    if let Some(timer) = timer {
        timer.fire_if_due();
        timer.add_waiter();
    }
    // SAFETY: compiled code passes room for the element type.
    let has_passed = unsafe { channel.communicate(Direction::Receive, destination) };
    timer.inspect(|timer| timer.remove_waiter());
    has_passed
}

export_as!(["runtime.chanClose", "reflect.chanclose"] fn(channel: Option<&Channel>) {
    channel.unwrap_or_else(|| go::panic_plain("close of nil channel")).close()
});

export_as!(["runtime.chanLen", "reflect.chanlen", "internal/reflectlite.chanlen"] fn(channel: Option<&Channel>) -> usize {
    channel.filter(|channel| channel.timer().is_none()).map_or(0, |channel| channel.len.load(Acquire))
});

export_as!(["runtime.chanCap", "reflect.chancap"] fn(channel: Option<&Channel>) -> usize {
    channel.filter(|channel| channel.timer().is_none()).map_or(0, |channel| channel.capacity)
});

#[unsafe(export_name = "reflect.makechan")]
extern "C" fn reflect_make(type_: &Type, capacity: isize) -> &'static Channel {
    Channel::new(type_.element().heap_layout(), capacity)
}

/// Says whether the value was sent.
#[unsafe(export_name = "reflect.chansend0")]
unsafe extern "C" fn reflect_send(channel: Option<&Channel>, value: *mut u8, must_not_block: bool) -> bool {
    // SAFETY: `reflect` has checked the value's type.
    unsafe {
        if must_not_block {
            return channel.is_some_and(|channel| channel.try_now(Direction::Send, value).is_some());
        }
        send(channel, value);
    }
    true
}

/// Says whether the receive took place, and whether it got a sent value.
#[unsafe(export_name = "reflect.chanrecv")]
unsafe extern "C" fn reflect_receive(
    channel: Option<&Channel>,
    must_not_block: bool,
    to: *mut u8,
) -> Pair<usize, usize> {
    // SAFETY: `reflect` has allocated room for the element type.
    let result = unsafe {
        if must_not_block {
            channel.and_then(Channel::timer).inspect(|timer| timer.fire_if_due());
            channel.and_then(|channel| channel.try_now(Direction::Receive, to))
        } else {
            Some(receive(channel, to))
        }
    };
    Pair(result.is_some().into(), (result == Some(true)).into())
}
