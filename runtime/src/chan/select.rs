//! The `select` statement.
//!
//! The cases are first tried one by one in random order, each under its own lock, which is all that
//! most selects need. If none succeeds, all channels are locked in order of address and tried again,
//! so that taking the default, or starting to wait, rests on one instant at which no case was ready.

use super::{Channel, Direction, Outcome, Party, block_forever};
use crate::go::{self, Pair};
use crate::time::timer::Timer;
use crate::wait_queue::Waiter;
use crate::{rand, sched};
use core::cell::{Cell, UnsafeCell};
use core::mem::{MaybeUninit, offset_of};
use core::ptr::null;
use core::sync::atomic::{AtomicPtr, Ordering::Acquire};
use llgo_abi::SelectCase;

/// A [`SelectCase`], with our use of its scratch words.
#[repr(C)]
struct Case {
    channel: Option<&'static Channel>,
    element: *mut u8,
    is_send: usize,
    /// Across the array, a list of the cases whose channels are not nil: first shuffled, later sorted.
    order: Cell<MaybeUninit<*const Case>>,
    waiter: UnsafeCell<MaybeUninit<Waiter<Party>>>,
    unused: [MaybeUninit<usize>; 2],
}

const _: () = assert!(size_of::<Case>() == size_of::<SelectCase>());
const _: () = assert!(offset_of!(Case, order) == offset_of!(SelectCase, scratch));

impl Case {
    fn direction(&self) -> Direction {
        if self.is_send != 0 { Direction::Send } else { Direction::Receive }
    }
}

/// The cases that can ever proceed, in an order that we change.
#[derive(Clone, Copy)]
struct Order<'a>(&'a [Case]);

impl<'a> Order<'a> {
    /// Each order is as likely as any other, and so each ready case is as likely to come first.
    #[inline]
    fn shuffled(cases: &'a [Case]) -> Self {
        let mut len = 0;
        for case in cases.iter().filter(|case| case.channel.is_some()) {
            let place = if len == 0 { 0 } else { rand::below(len + 1) };
            cases[len].order.set(cases[place].order.get());
            cases[place].order.set(MaybeUninit::new(case));
            len += 1;
        }
        Self(&cases[..len])
    }

    #[inline]
    fn get(self, index: usize) -> (&'a Case, &'static Channel) {
        // SAFETY: `shuffled` filled the list with cases that have a channel.
        unsafe {
            let case = &*self.0[index].order.get().assume_init();
            (case, case.channel.unwrap_unchecked())
        }
    }

    #[inline]
    fn iter(self) -> impl Iterator<Item = (&'a Case, &'static Channel)> {
        (0..self.0.len()).map(move |index| self.get(index))
    }

    fn address(self, index: usize) -> *const Channel {
        self.get(index).1
    }

    /// A Shell sort: an insertion sort for the usual few cases, and fast enough for the 65,536 of
    /// `reflect.Select`, without recursion.
    fn sort_by_channel(self) {
        let mut gap = 1;
        while gap < self.0.len() / 3 {
            gap = gap * 3 + 1;
        }
        while gap > 0 {
            for mut index in gap..self.0.len() {
                while index >= gap && self.address(index - gap) > self.address(index) {
                    self.0[index].order.swap(&self.0[index - gap].order);
                    index -= gap;
                }
            }
            gap /= 3;
        }
    }

    /// Each channel once. The list must be sorted.
    fn channels(self) -> impl Iterator<Item = &'static Channel> {
        let is_new = move |&index: &usize| index == 0 || self.address(index - 1) != self.address(index);
        (0..self.0.len()).filter(is_new).map(move |index| self.get(index).1)
    }

    fn unlock_all(self) {
        self.channels().for_each(|channel| channel.lock.unlock());
    }

    /// The timers of the receiving cases. The only sender on a timer's channel is the timer, which holds its own lock.
    fn timers(self) -> impl Iterator<Item = &'static Timer> {
        self.iter().filter_map(|(case, channel)| channel.timer().filter(|_| case.is_send == 0))
    }
}

/// The chosen case, and whether a value passed.
type Choice<'a> = (&'a Case, bool);

#[inline]
unsafe fn choose(cases: &[Case], may_block: bool) -> Option<Choice<'_>> {
    let order = Order::shuffled(cases);
    order.iter().for_each(|(_, channel)| _ = channel.bubble.enter("select on synctest channel from outside bubble"));
    order.timers().for_each(Timer::fire_if_due);
    for (case, channel) in order.iter() {
        // SAFETY: the caller vouches for each case's element.
        if let Some(has_passed) = unsafe { channel.try_now(case.direction(), case.element) } {
            return Some((case, has_passed));
        }
    }
    match (order.0.len(), may_block) {
        (0, true) => block_forever(if cases.is_empty() { &"select (no cases)" } else { &"select" }),
        (0 | 1, false) => None,
        // SAFETY: as above.
        _ => unsafe { choose_locked(order, may_block) },
    }
}

#[inline(never)]
unsafe fn choose_locked(order: Order<'_>, may_block: bool) -> Option<Choice<'_>> {
    if may_block {
        order.timers().for_each(Timer::add_waiter);
    }
    // The sort gives up the random order, so a random start keeps this second look from favouring a case.
    let (len, start) = (order.0.len(), rand::below(order.0.len()));
    order.sort_by_channel();
    order.channels().for_each(|channel| channel.lock.lock());
    let mut ready = (start..len).chain(0..start).map(|index| order.get(index)).find_map(|(case, channel)| {
        // SAFETY: the lock is held, and the caller vouches for the element.
        unsafe { channel.attempt(case.direction(), case.element) }.map(|outcome| (case, outcome))
    });
    if ready.is_none() && may_block {
        // SAFETY: all locks are held.
        ready = Some(unsafe { wait(order) });
    } else {
        order.unlock_all();
    }
    if may_block {
        order.timers().for_each(Timer::remove_waiter);
    }
    ready.map(|(case, outcome)| (case, outcome.finish(case.direction())))
}

/// Waits on every channel until one case is claimed. All locks must be held, and none is afterwards.
#[inline]
unsafe fn wait(order: Order<'_>) -> (&Case, Outcome) {
    let winner = AtomicPtr::default();
    for (case, channel) in order.iter() {
        let party = Party { element: case.element, winner: &winner, has_passed: Cell::new(false) };
        // SAFETY: the record is ours, and stays until the loop below has taken it out of the queue.
        unsafe { channel.queue(case.direction()).push_back((*case.waiter.get()).write(Waiter::new(party))) };
    }
    let is_durable = order.iter().all(|(_, channel)| channel.bubble != sched::BubbleId::NONE);
    sched::park_durably_if(is_durable, &"select", || order.unlock_all());
    let mut chosen = None;
    for (case, channel) in order.iter() {
        // SAFETY: the loop above wrote the record.
        let waiter = unsafe { (*case.waiter.get()).assume_init_ref() };
        if core::ptr::eq(winner.load(Acquire), &**waiter) {
            chosen = Some((case, Outcome { has_passed: waiter.has_passed.get(), partner: null() }));
        } else {
            channel.lock.lock();
            // SAFETY: the record was added to this queue, whose lock is held.
            unsafe { channel.queue(case.direction()).remove(waiter) };
            channel.lock.unlock();
        }
    }
    chosen.expect("only the claimer of a case wakes a select")
}

#[unsafe(export_name = "runtime.selectCases")]
unsafe extern "C" fn select(cases: *const Case, count: usize, may_block: bool) -> Pair<isize, usize> {
    // SAFETY: compiled code passes that many cases, each with an element of its channel's type.
    let cases = unsafe { go::slice(cases, count) };
    let is_idle = |case: &Case| {
        case.channel.is_none_or(|channel| channel.timer().is_none() && channel.would_block(case.direction()))
    };
    match cases {
        // Loops poll for cancellation this way, so it takes a few loads and no frame.
        [only] if !may_block && is_idle(only) => DEFAULT,
        // SAFETY: as above.
        _ => unsafe { select_any(cases, may_block) },
    }
}

const DEFAULT: Pair<isize, usize> = Pair(-1, 0);

#[inline(never)]
unsafe fn select_any(cases: &[Case], may_block: bool) -> Pair<isize, usize> {
    // SAFETY: the caller vouches for the cases, and the chosen one is among them.
    unsafe {
        choose(cases, may_block).map_or(DEFAULT, |(case, has_passed)| {
            Pair(core::ptr::from_ref(case).offset_from(cases.as_ptr()), (has_passed && case.is_send == 0).into())
        })
    }
}
