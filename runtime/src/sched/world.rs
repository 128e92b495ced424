//! Stopping every other goroutine. The world has stopped when all processors but ours are idle.

use super::goroutine::current;
use super::idle::{self, STOP_REASONS};
use super::{preempt, processor, thread};
use crate::metrics::{COLLECTOR_PAUSES, OTHER_PAUSES, Pauses};
use crate::{lock::Backoff, os, stack::on_system_stack, time};
use core::sync::atomic::Ordering::*;

const PAUSED: u8 = 1;
/// The program is dying, and this bit is never cleared.
const FROZEN: u8 = 2;

/// Code that makes calls stops well within this time. The rest needs a signal, which costs microseconds.
const FIRST_SIGNAL_NANOS: i64 = 20_000;
/// A signal that found the runtime is repeated at doubling intervals, up to this.
const MAX_SIGNAL_INTERVAL_NANOS: i64 = 500_000;
/// A dying program waits this many milliseconds for goroutines to stop.
const FREEZE_MILLIS: usize = 10;

fn ask_others_to_stop(with_signal: bool) {
    let own = thread::current().processor().map(|own| own.id);
    processor::all().filter(|other| Some(other.id) != own).for_each(|other| preempt::request(other, with_signal));
}

fn wait_for_others(started: i64) {
    let (mut backoff, mut interval) = (Backoff::default(), FIRST_SIGNAL_NANOS);
    let mut next_signal = started + interval;
    while !idle::are_others_idle() {
        let now = time::since_start();
        let with_signal = now >= next_signal;
        if with_signal {
            interval = MAX_SIGNAL_INTERVAL_NANOS.min(2 * interval);
            next_signal = now + interval;
        }
        ask_others_to_stop(with_signal);
        processor::all().for_each(idle::retake);
        backoff.wait();
    }
}

/// Like [`with_world_stopped`], but gives up if `is_needed` turns false while others have their turn.
/// `work` is told when the stop began, by [`time::since_start`]. The stop is counted among `pauses`.
pub fn stop_if<R>(pauses: &Pauses, is_needed: impl Fn() -> bool, work: impl FnOnce(i64) -> R) -> Option<R> {
    loop {
        if !is_needed() {
            return None;
        }
        if STOP_REASONS.compare_exchange(0, PAUSED, SeqCst, Relaxed).is_ok() {
            break;
        }
        preempt::give_way();
    }
    Some(on_system_stack(|| {
        let started = time::since_start();
        wait_for_others(started);
        pauses.stopping.add(time::since_start() - started);
        // For the duration, this goroutine looks suspended like the rest.
        current().context.store(thread::current().visitor.get(), Relaxed);
        let result = work(started);
        current().context.store(0, Relaxed);
        pauses.total.add(time::since_start() - started);
        idle::restart(PAUSED);
        result
    }))
}

/// Runs `work` on the system stack while no other goroutine runs. Call it on a goroutine's stack, without locks.
pub fn with_world_stopped<R>(work: impl FnOnce() -> R) -> R {
    stop_if(&OTHER_PAUSES, || true, |_| work()).expect("the stop is always needed")
}

/// The same for the collector, whose `work` is told when the stop began.
pub fn stop_to_collect<R>(work: impl FnOnce(i64) -> R) -> R {
    stop_if(&COLLECTOR_PAUSES, || true, work).expect("the stop is always needed")
}

/// Stops other goroutines for good, as far as it can in a few milliseconds, from any stack or a
/// signal handler. Those whose status is still `Running` afterwards have no stack to show.
pub fn freeze_world() {
    let thread = thread::current();
    thread.pins.update(|pins| pins + 1);
    STOP_REASONS.fetch_or(FROZEN, SeqCst);
    for _ in 0..FREEZE_MILLIS {
        if idle::busy_processors() <= usize::from(thread.processor().is_some()) {
            return;
        }
        ask_others_to_stop(true);
        os::thread::sleep(1_000_000);
    }
}

/// A count below one only asks for the present count.
#[unsafe(export_name = "runtime.setProcessorCount")]
extern "C" fn set_processor_count(count: isize) -> usize {
    let previous = processor::count();
    if count > 0 && count as usize != previous {
        with_world_stopped(|| idle::resize(count as usize));
    }
    previous
}

#[unsafe(export_name = "runtime.defaultProcessorCount")]
extern "C" fn default_processor_count() -> usize {
    processor::default_count()
}
