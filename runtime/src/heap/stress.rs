//! The mode that `LLGO_GC_STRESS=<seed>` selects, to flush out missed pointers. It collects often, at
//! seeded intervals, fills freed memory with poison, and checks the ends of stack segments.

use super::space::{Occupancy, SPACE, Span};
use crate::fatal::{fatal, report};
use crate::{lock::Lock, os, rand::Rng};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// As a pointer it faults, as a length it is negative, and as a header it is a valid pattern.
const POISON: u8 = 0xdb;
/// Lets a program with next to no live data get on.
const BASE_INTERVAL_BYTES: usize = 64 << 10;

static IS_ON: AtomicBool = AtomicBool::new(false);
static INTERVALS: Lock<Rng> = Lock::new(Rng(0));

pub(super) fn init() {
    if let Some(seed) = os::process::variable("LLGO_GC_STRESS").filter(|seed| !seed.is_empty()) {
        *INTERVALS.lock() =
            Rng(seed.parse().unwrap_or_else(|_| fatal("LLGO_GC_STRESS must be a seed: a whole number")));
        IS_ON.store(true, Relaxed);
    }
}

#[inline]
pub fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

/// The bytes to allocate before the next collection. Being proportional to what a collection has to
/// scan, they slow a program down by a bounded factor.
pub(super) fn next_interval(live_bytes: usize) -> usize {
    INTERVALS.lock().below(BASE_INTERVAL_BYTES + live_bytes / 2)
}

pub(super) fn toss() -> bool {
    INTERVALS.lock().below(2) == 0
}

/// The bitmap must be that of the collection under way.
pub(super) unsafe fn poison_free_slots(span: &Span, occupancy: &Occupancy) {
    let slots = usize::from(span.slots);
    for run in core::iter::successors(occupancy.free_run(0, slots), |run| occupancy.free_run(run.end, slots)) {
        let start = SPACE.address(span.first_page as usize) + run.start * span.slot_bytes;
        // SAFETY: nothing refers to unmarked slots.
        unsafe { (start as *mut u8).write_bytes(POISON, run.len() * span.slot_bytes) };
    }
}

pub fn report_at_exit() {
    if is_on() {
        report(format_args!("llgo: gc stress: {} collections\n", super::stats::collections()));
    }
}
