//! Passing a thread from one goroutine to another, or to the scheduler's loop.

use super::goroutine::{Goroutine, NOT_STARTED, Status};
use super::thread::{self, Handover, Thread};
use crate::{arch, lock::Backoff, stack};
use core::sync::atomic::Ordering::*;

/// Every so many switches go through the scheduler's loop, which sees to timers and the global queue.
/// A visit takes about as long as four switches.
const VISIT_INTERVAL: u32 = 64;

/// Where to resume a goroutine that we have taken, unless it has yet to leave its stack on another thread.
#[inline(always)]
fn context_of(goroutine: &Goroutine) -> Option<usize> {
    match goroutine.context.load(Acquire) {
        0 => None,
        NOT_STARTED => Some(first_context(goroutine)),
        context => Some(context),
    }
}

#[inline(never)]
fn first_context(goroutine: &Goroutine) -> usize {
    if goroutine.segment.get().is_none() {
        stack::attach_first(goroutine);
    }
    // SAFETY: the segment is empty.
    unsafe { arch::new_context(goroutine.segment().range().end, super::spawn::goroutine_main) }
}

#[inline(always)]
fn resume(thread: &Thread, from: &Goroutine, to: &'static Goroutine, context: usize) {
    to.context.store(0, Relaxed);
    to.set_status(Status::Running);
    thread.set_goroutine(to);
    thread.stack_limit().store(to.segment().limit, Relaxed);
    // SAFETY: we have taken `to`, and `context` is its suspended stack.
    unsafe { arch::switch(&from.context, context) };
}

/// Runs a goroutine from the scheduler's loop. Returns when it, or one after it, comes back there.
#[inline]
pub fn from_scheduler(thread: &Thread, to: &'static Goroutine) {
    let mut backoff = Backoff::default();
    let context = loop {
        match context_of(to) {
            Some(context) => break context,
            None => backoff.wait(),
        }
    };
    thread.on_system_stack.set(false);
    resume(thread, &thread.scheduler, to, context);
}

/// Suspends the running goroutine, which is queued or has a waker or a handover.
///
/// As an argument, the handover would take room in the frame of every parked goroutine. That is mostly left
/// unwritten, and the collector would find there the pointers of calls that have returned.
#[inline(always)]
pub fn to_scheduler(from: &Goroutine, handover: Option<Handover>) {
    thread::current().handover.set(handover);
    leave(from);
}

#[inline(never)]
fn leave(from: &Goroutine) {
    let thread = thread::current();
    thread.on_system_stack.set(true);
    thread.set_goroutine(&thread.scheduler);
    thread.stack_limit().store(0, Relaxed);
    // SAFETY: the scheduler's loop is suspended while a goroutine runs.
    unsafe { arch::switch(&from.context, thread.scheduler.context.load(Relaxed)) };
}

/// Suspends the running goroutine in favour of one that we have taken, and that may run on this thread.
#[inline(always)]
pub fn to(from: &Goroutine, to: &'static Goroutine) {
    match context_of(to) {
        Some(context) => resume(thread::current(), from, to, context),
        // This includes a goroutine that was readied before it could leave, and has taken itself.
        None => to_scheduler(from, Some(Handover::Run(to))),
    }
}

/// Suspends the running goroutine, and goes straight to the processor's next if nothing else is due.
#[inline(never)]
pub fn to_next(from: &Goroutine) {
    let processor = thread::processor();
    let is_routine = !processor.switches.tick().is_multiple_of(VISIT_INTERVAL)
        && !processor.must_yield.load(Relaxed)
        && !from.is_locked_to_thread();
    match is_routine.then(|| processor.pop()).flatten() {
        Some(next) if !next.is_locked_to_thread() => to(from, next),
        next => to_scheduler(from, next.map(Handover::Run)),
    }
}
