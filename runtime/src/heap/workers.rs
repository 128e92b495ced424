//! The threads that help to mark, and how markers share work.
//!
//! The collecting thread starts alone, and wakes the helpers only once the
//! heap has proved large enough to repay that. Marking ends when no marker is busy and no work is on offer.

use super::mark::{Marker, Task};
use super::{marks::Marks, pacer};
use crate::lock::{Backoff, Lock};
use crate::metrics;
use crate::os::thread::{futex_wait, futex_wake_all};
use crate::sched::{self, thread};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::*};

/// Tasks that take about as long as waking a thread does.
const TASKS_BEFORE_HELP: usize = 4096;
/// Marking is bound by memory well before this many cores are at it.
const MAX_MARKERS: usize = 16;
/// While the program runs, one CPU in this many marks, as in gc.
const CONCURRENT_SHARE: usize = 4;
/// What a goroutine does when it assists: a few tenths of a millisecond.
const SLICE_TASKS: usize = 2048;

struct Exchange {
    offers: Vec<(Marks, Vec<Task>)>,
    /// Markers that have tasks.
    busy: usize,
    /// The size of the roots that finished markers scanned.
    root_bytes: usize,
    /// What they deferred.
    deferred: Vec<usize>,
}

impl Exchange {
    fn offer(&mut self, marks: Marks, tasks: Vec<Task>) {
        self.offers.push((marks, tasks));
        OFFERS.store(self.offers.len(), Relaxed);
    }

    /// A marker for an offer, counted as busy.
    fn take(&mut self) -> Option<Marker> {
        let (marks, tasks) = self.offers.pop()?;
        self.busy += 1;
        OFFERS.store(self.offers.len(), Relaxed);
        // SAFETY: the collector does not go on while a marker is busy.
        Some(unsafe { Marker::new(marks, tasks, true) })
    }

    /// Counts a marker as busy no more, and puts what it has left on offer.
    fn release(&mut self, marker: &mut Marker) {
        self.busy -= 1;
        self.root_bytes += core::mem::take(&mut marker.root_bytes);
        self.deferred.append(&mut marker.deferred);
        if !marker.tasks.is_empty() {
            self.offer(marker.marks, core::mem::take(&mut marker.tasks));
        }
    }
}

static EXCHANGE: Lock<Exchange> =
    Lock::new(Exchange { offers: Vec::new(), busy: 0, root_bytes: 0, deferred: Vec::new() });
/// Markers that wait for an offer.
static HUNGRY: AtomicUsize = AtomicUsize::new(0);
/// The length of the list of offers, to be read without the lock.
static OFFERS: AtomicUsize = AtomicUsize::new(0);
/// Changes to wake the helpers.
static CALLS: AtomicU32 = AtomicU32::new(0);
static HELPERS_STARTED: AtomicUsize = AtomicUsize::new(0);
static HELPERS_WANTED: AtomicUsize = AtomicUsize::new(0);

/// Lets a marker that has done `tasks_done` tasks call for help, or give the older half of its work to a hungry one.
/// While the program runs, there is one more offer for any goroutine that has to assist.
#[inline]
pub fn share(marker: &mut Marker, tasks_done: usize) {
    if !marker.has_company {
        if tasks_done + marker.root_bytes / 64 >= TASKS_BEFORE_HELP {
            marker.has_company = true;
            call_helpers(if marker.marks.is_partial { CONCURRENT_SHARE } else { 1 });
        }
    } else if HUNGRY.load(Relaxed) + usize::from(marker.marks.is_partial) > OFFERS.load(Relaxed) {
        let offer = marker.tasks.drain(..marker.tasks.len().div_ceil(2)).collect();
        EXCHANGE.lock().offer(marker.marks, offer);
    }
}

#[cold]
fn call_helpers(cpus_per_marker: usize) {
    let cpus = sched::processor::count().min(sched::processor::cpu_count());
    let wanted = cpus.div_ceil(cpus_per_marker).min(MAX_MARKERS) - 1;
    if wanted == 0 {
        return;
    }
    HELPERS_WANTED.store(wanted, Relaxed);
    CALLS.fetch_add(1, Release);
    futex_wake_all(&CALLS);
    for _ in HELPERS_STARTED.load(Relaxed)..wanted {
        thread::start_service(help);
    }
    HELPERS_STARTED.fetch_max(wanted, Relaxed);
}

fn help() -> ! {
    static NEXT_RANK: AtomicUsize = AtomicUsize::new(0);
    let rank = NEXT_RANK.fetch_add(1, Relaxed);
    loop {
        let call = CALLS.load(Acquire);
        if rank < HELPERS_WANTED.load(Relaxed) {
            take_offers();
        }
        futex_wait(&CALLS, call, None);
    }
}

/// Drains a marker that is counted as busy.
fn finish(marker: &mut Marker) {
    while !marker.tasks.is_empty() {
        pacer::count_marking(if marker.marks.is_partial {
            metrics::timed(&metrics::DEDICATED_MARKING, || marker.drain(SLICE_TASKS))
        } else {
            marker.drain(usize::MAX)
        });
    }
    EXCHANGE.lock().release(marker);
}

/// Does a slice of the marking under way. False if none is on offer.
pub fn assist() -> bool {
    let offer = if OFFERS.load(Relaxed) > 0 { EXCHANGE.lock().take() } else { None };
    let Some(mut marker) = offer else { return false };
    pacer::count_marking(metrics::timed(&metrics::ASSISTED_MARKING, || marker.drain(SLICE_TASKS)));
    EXCHANGE.lock().release(&mut marker);
    true
}

/// Works on offers until marking has ended.
fn take_offers() {
    HUNGRY.fetch_add(1, Relaxed);
    let mut backoff = Backoff::default();
    loop {
        let mut exchange = EXCHANGE.lock();
        if let Some(mut marker) = exchange.take() {
            HUNGRY.fetch_sub(1, Relaxed);
            drop(exchange);
            finish(&mut marker);
            HUNGRY.fetch_add(1, Relaxed);
            backoff = Backoff::default();
        } else if exchange.busy == 0 {
            HUNGRY.fetch_sub(1, Relaxed);
            return;
        } else {
            drop(exchange);
            backoff.wait_awake();
        }
    }
}

/// Marks all that the collector's own marker leads to. Returns the size of the roots among that.
pub fn mark_all(marker: &mut Marker) -> usize {
    EXCHANGE.lock().busy += 1;
    finish(marker);
    take_offers();
    marker.has_company = false;
    let mut exchange = EXCHANGE.lock();
    marker.deferred = core::mem::take(&mut exchange.deferred);
    core::mem::take(&mut exchange.root_bytes)
}
