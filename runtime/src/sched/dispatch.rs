//! The loop that each thread runs on its system stack, between goroutines.

use super::goroutine::Goroutine;
use super::processor::Processor;
use super::steal::{self, Search};
use super::thread::{self, Handover, Thread};
use super::{idle, spawn, switch};
use crate::{netpoll, time::timer};
use core::sync::atomic::Ordering::Relaxed;

/// The global queue goes first once in this many switches, so that busy processors do not starve it.
const GLOBAL_TURN_INTERVAL: u32 = 61;

pub fn run_thread() -> ! {
    let thread = thread::current();
    if thread.processor().is_none() {
        thread.wait_for_processor();
    }
    loop {
        let goroutine = choose(thread);
        thread::processor().switches.tick();
        switch::from_scheduler(thread, goroutine);
    }
}

/// Returns a goroutine that this thread may run, with a processor to run it on.
#[inline]
fn choose(thread: &'static Thread) -> &'static Goroutine {
    let mut taken = match thread.handover.take() {
        None => None,
        Some(Handover::Run(goroutine)) => Some(goroutine),
        Some(Handover::LostProcessor(goroutine)) => idle::return_from_syscall(thread, goroutine).then_some(goroutine),
        Some(Handover::Exited { goroutine, successor }) => {
            spawn::bury(goroutine);
            // The program may have changed the thread in ways that others must not see.
            if successor.is_none() && thread.locked_goroutine.get().is_some() {
                thread.release().inspect(|processor| idle::hand_off(processor));
                thread.exit();
            }
            successor
        }
    };
    if let Some(own) = thread.locked_goroutine.get() {
        if taken.is_none() {
            thread.release().inspect(|processor| idle::hand_off(processor));
            // Whoever takes our goroutine from a queue passes us a processor.
            thread.wait_for_processor();
        }
        return own;
    }
    loop {
        let Some(processor) = thread.processor() else {
            idle::sleep(thread);
            continue;
        };
        let Some(goroutine) = taken.take().or_else(|| find_work(thread, processor)) else { continue };
        if thread.is_searching.get() {
            idle::end_search(thread);
        }
        let Some(owner) = goroutine.locked_thread.get() else { return goroutine };
        thread.release();
        owner.hand(processor);
    }
}

/// Looks everywhere once. If there is nothing, the thread may end up without its processor, or with another.
#[inline]
fn find_work(thread: &Thread, processor: &'static Processor) -> Option<&'static Goroutine> {
    if idle::is_stopping() {
        idle::rest(thread, false);
        return None;
    }
    if processor.must_yield.load(Relaxed) {
        processor.must_yield.store(false, Relaxed);
        // Goroutines that keep readying each other have used up their shared slice.
        processor.take_next().inspect(|next| processor.push(next));
    }
    timer::run_due(Some(processor.id));
    if processor.switches.get().wrapping_sub(processor.global_turn.get()) >= GLOBAL_TURN_INTERVAL {
        processor.global_turn.set(processor.switches.get());
        if let Some(goroutine) = idle::dequeue(processor, 1) {
            return Some(goroutine);
        }
    }
    processor.pop().or_else(|| idle::dequeue(processor, usize::MAX)).or_else(|| look_further(thread, processor))
}

#[inline(never)]
fn look_further(thread: &Thread, processor: &'static Processor) -> Option<&'static Goroutine> {
    if netpoll::has_waiters() && !idle::is_polling() {
        let mut woken = netpoll::poll(Some(0));
        netpoll::waiters_left(woken.length());
        core::iter::from_fn(|| woken.pop()).for_each(|goroutine| processor.push(goroutine));
    }
    let search = match processor.has_work() {
        true => Search::Found,
        false if idle::begin_search(thread) => steal::search(processor),
        false => Search::Nothing,
    };
    if search != Search::Found {
        idle::rest(thread, search == Search::QuickHandOffs);
        return None;
    }
    let goroutine = processor.pop();
    if processor.has_work() {
        idle::announce_work(processor);
    }
    goroutine
}
