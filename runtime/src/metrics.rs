//! What `runtime/metrics` needs beyond `runtime.MemStats`.

use crate::sched::{self, Status};
use crate::{heap, os, time};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

const BUCKETS: usize = 64;

/// Counts of durations. Bucket `n` is for those that take `n` bits in nanoseconds.
pub struct Histogram([AtomicU64; BUCKETS]);

impl Histogram {
    const fn new() -> Self {
        Self([const { AtomicU64::new(0) }; _])
    }

    pub fn add(&self, nanos: i64) {
        self.0[(i64::BITS - nanos.max(0).leading_zeros()) as usize].fetch_add(1, Relaxed);
    }
}

/// How long the world took to stop, and how long it was until it ran again.
pub struct Pauses {
    pub stopping: Histogram,
    pub total: Histogram,
}

pub static COLLECTOR_PAUSES: Pauses = Pauses { stopping: Histogram::new(), total: Histogram::new() };
pub static OTHER_PAUSES: Pauses = Pauses { stopping: Histogram::new(), total: Histogram::new() };

/// Nanoseconds of marking while the program ran, by the collector's threads and by goroutines.
pub static DEDICATED_MARKING: AtomicU64 = AtomicU64::new(0);
pub static ASSISTED_MARKING: AtomicU64 = AtomicU64::new(0);

/// Adds the time that `work` takes to `total`.
pub fn timed<R>(total: &AtomicU64, work: impl FnOnce() -> R) -> R {
    let started = time::nanotime();
    let result = work();
    total.fetch_add((time::nanotime() - started) as u64, Relaxed);
    result
}

/// `runtime.counters`, field for field.
#[repr(C)]
pub struct Counters {
    pub percent: i64,
    pub memory_limit: i64,
    /// As of the last collection.
    pub live_bytes: usize,
    pub scanned_bytes: usize,
    pub stack_bytes: usize,
    pub variable_bytes: usize,
    /// Finalizers, and then cleanups.
    pub queued: [u64; 2],
    pub executed: [u64; 2],
    first_segment_bytes: usize,
    threads: usize,
    created: u64,
    runnable: u64,
    running: u64,
    in_syscall: u64,
    waiting: u64,
    uptime_nanos: i64,
    cpu_nanos: i64,
    dedicated_nanos: u64,
    assisted_nanos: u64,
    pauses: [[u64; BUCKETS]; 4],
}

/// `counters` is zeroed.
#[unsafe(export_name = "runtime.readCounters")]
extern "C" fn read_counters(counters: &mut Counters, size: usize) {
    assert!(size == size_of::<Counters>(), "the two declarations of the counters differ");
    crate::stack::on_system_stack(|| {
        heap::fill_counters(counters);
        counters.first_segment_bytes = crate::stack::first_segment_bytes();
        counters.threads = sched::thread::all().len();
        counters.created = sched::processor::all_ever().map(|processor| processor.created.load(Relaxed)).sum();
        let chunks = (0..sched::registry::chunk_count()).map(sched::registry::chunk);
        chunks.flatten().for_each(|goroutine| match goroutine.status() {
            Status::Dead => {}
            Status::Runnable => counters.runnable += 1,
            Status::Running => counters.running += 1,
            Status::Syscall => counters.in_syscall += 1,
            Status::Waiting => counters.waiting += 1,
        });
        (counters.uptime_nanos, counters.cpu_nanos) = (time::since_start(), os::clock::process_cpu_nanos());
        counters.dedicated_nanos = DEDICATED_MARKING.load(Relaxed);
        counters.assisted_nanos = ASSISTED_MARKING.load(Relaxed);
        let histograms = [&COLLECTOR_PAUSES, &OTHER_PAUSES].map(|pauses| [&pauses.stopping, &pauses.total]);
        for (counts, histogram) in counters.pauses.iter_mut().zip(histograms.as_flattened()) {
            *counts = core::array::from_fn(|bucket| histogram.0[bucket].load(Relaxed));
        }
    });
}
