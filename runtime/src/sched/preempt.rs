//! Giving way, by choice or on request.
//!
//! A request sets the processor's flag and poisons its thread's stack limit, so the goroutine yields at
//! its next call. A loop without calls needs a signal as well. The thread may overwrite the poison as it
//! changes segments, and a signal may find it in the runtime, so whoever asks repeats the request.

use super::goroutine::{Status, current};
use super::processor::Processor;
use super::{idle, switch, thread};
use crate::heap::Cursors;
use crate::{os, stack};
use core::sync::atomic::{AtomicBool, Ordering::*};

/// Set during an exec, which on Darwin fails if a signal is on its way.
pub static SIGNALS_ARE_HELD: AtomicBool = AtomicBool::new(false);

/// Asks the goroutine that is running on `processor`, if any, to yield.
pub(super) fn request(processor: &Processor, with_signal: bool) {
    let Some(thread) = processor.holder() else { return };
    processor.must_yield.store(true, SeqCst);
    thread.stack_limit().store(stack::POISON, Release);
    if with_signal && !thread.excursion.is_on() && !SIGNALS_ARE_HELD.load(Relaxed) {
        os::signal::send(thread.id.load(Relaxed), os::signal::PREEMPT);
    }
}

/// Whether the running goroutine has been asked to yield and is able to.
#[inline]
pub fn is_due() -> bool {
    thread::current().can_suspend() && thread::processor().must_yield.load(Relaxed)
}

#[inline]
pub fn yield_if_asked() {
    if is_due() {
        give_way();
    }
}

/// A goroutine that stops for the collector stays with its processor. One whose time is up goes to the back of all.
#[cold]
pub(super) fn give_way() {
    if idle::is_stopping() { yield_locally() } else { yield_globally() }
}

/// Lets the goroutines that are ready here run first, as after handing a starving mutex to one.
pub fn yield_locally() {
    let goroutine = current();
    goroutine.set_status(Status::Runnable);
    thread::processor().push(goroutine);
    switch::to_scheduler(goroutine, None);
}

#[unsafe(export_name = "runtime.yield")]
pub extern "C" fn yield_globally() {
    let (goroutine, processor) = (current(), thread::processor());
    goroutine.set_status(Status::Runnable);
    let has_others = processor.has_work() || idle::has_global_work();
    idle::enqueue(goroutine.into());
    if has_others {
        idle::announce_work(processor);
    }
    switch::to_scheduler(goroutine, None);
}

/// Yields for a goroutine that a signal stopped at any instruction. It keeps its cursors meanwhile.
pub extern "C" fn suspend_interrupted() {
    let own = thread::cursors();
    own.is_held.set(true);
    thread::current().set_cursors(stack::on_system_stack(Cursors::obtain));
    give_way();
    thread::cursors().give_up();
    thread::current().set_cursors(own);
    own.is_held.set(false);
}
