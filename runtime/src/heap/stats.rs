//! What `runtime.ReadMemStats` reports.

use super::class::Class;
use super::cursors::Cursors;
use super::refill::PAGES;
use super::size_class::{PAGE_BYTES, SIZES};
use super::space::{self, COMMITTED_BYTES, Kind, SPACE, Span};
use super::{pacer, sweep::Survivors};
use crate::{lock::Lock, os, sched, time};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Objects and their size. A count may be negative on its way to a sum.
#[derive(Clone)]
pub struct Counts {
    pub bytes: i64,
    /// Large objects, and then small ones by size.
    objects: [i64; SIZES.len() + 1],
}

impl Default for Counts {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Counts {
    const ZERO: Self = Self { bytes: 0, objects: [0; SIZES.len() + 1] };

    #[inline]
    pub fn add_small(&mut self, class: &Class, count: i64) {
        self.bytes += count * class.span.slot_bytes as i64;
        self.objects[usize::from(class.size_index) + 1] += count;
    }

    pub fn add_large(&mut self, span: &Span) {
        self.bytes += (span.page_count() * PAGE_BYTES) as i64;
        self.objects[0] += 1;
    }

    fn add(&mut self, other: &Self) {
        self.bytes += other.bytes;
        self.objects.iter_mut().zip(other.objects).for_each(|(sum, count)| *sum += count);
    }
}

const PAUSES_KEPT: usize = 256;

struct History {
    /// All that was allocated before the last collection, and what of it survived.
    allocated: Counts,
    survivors: Counts,
    forced: u32,
    total_pause_nanos: u64,
    pause_nanos: [u64; PAUSES_KEPT],
    pause_ends: [u64; PAUSES_KEPT],
}

static HISTORY: Lock<History> = Lock::new(History {
    allocated: Counts::ZERO,
    survivors: Counts::ZERO,
    forced: 0,
    total_pause_nanos: 0,
    pause_nanos: [0; PAUSES_KEPT],
    pause_ends: [0; PAUSES_KEPT],
});
static COLLECTIONS: AtomicU32 = AtomicU32::new(0);

pub fn collections() -> u32 {
    COLLECTIONS.load(Relaxed)
}

/// What was allocated since the last collection. The world must be stopped.
pub unsafe fn recent_allocation() -> Counts {
    let mut counts = Counts::ZERO;
    // SAFETY: no processor is running.
    sched::processor::all_ever().for_each(|processor| counts.add(unsafe { &(*processor.heap.get()).allocated }));
    Cursors::for_each(|cursors| {
        for (class, cursor) in cursors.iter().filter(|(class, _)| class.span.kind != Kind::Stack) {
            let unused = cursor.run_end().saturating_sub(cursor.next.get());
            counts.add_small(class, -(class.span.slot_at(unused) as i64));
        }
    });
    counts
}

pub fn record_collection(allocated: &Counts, survivors: &Survivors, pause_nanos: i64, is_forced: bool) {
    let mut history = HISTORY.lock();
    history.allocated.add(allocated);
    history.survivors = survivors.objects.clone();
    history.forced += u32::from(is_forced);
    history.total_pause_nanos += pause_nanos as u64;
    let (index, (seconds, nanos)) = (COLLECTIONS.fetch_add(1, Relaxed) as usize % PAUSES_KEPT, os::clock::wall());
    history.pause_nanos[index] = pause_nanos as u64;
    history.pause_ends[index] = (seconds * 1_000_000_000 + nanos) as u64;
}

#[repr(C)]
struct SizeStats {
    size: u32,
    mallocs: u64,
    frees: u64,
}

/// `runtime.MemStats`, field for field.
#[repr(C)]
struct MemStats {
    alloc: u64,
    total_alloc: u64,
    sys: u64,
    lookups: u64,
    mallocs: u64,
    frees: u64,
    heap_alloc: u64,
    heap_sys: u64,
    heap_idle: u64,
    heap_inuse: u64,
    heap_released: u64,
    heap_objects: u64,
    stack_inuse: u64,
    stack_sys: u64,
    span_inuse: u64,
    span_sys: u64,
    cache_inuse: u64,
    cache_sys: u64,
    profile_sys: u64,
    collector_sys: u64,
    other_sys: u64,
    next_collection: u64,
    last_collection: u64,
    total_pause_nanos: u64,
    pause_nanos: [u64; PAUSES_KEPT],
    pause_ends: [u64; PAUSES_KEPT],
    collections: u32,
    forced_collections: u32,
    collector_cpu_fraction: f64,
    is_enabled: bool,
    is_debugging: bool,
    by_size: [SizeStats; 61],
}

impl MemStats {
    fn fill_objects(&mut self, history: &History, recent: &Counts) {
        let (mut total, mut present) = (history.allocated.clone(), history.survivors.clone());
        total.add(recent);
        present.add(recent);
        // A free slot that a stray word marked counts as a survivor, but was never allocated.
        let freed = |index: usize| (total.objects[index] - present.objects[index]).max(0) as u64;
        (self.alloc, self.heap_alloc) = (present.bytes as u64, present.bytes as u64);
        self.total_alloc = total.bytes as u64;
        self.mallocs = total.objects.iter().sum::<i64>() as u64;
        self.frees = (0..total.objects.len()).map(freed).sum();
        self.heap_objects = self.mallocs - self.frees;
        for (index, stats) in self.by_size.iter_mut().enumerate().skip(1) {
            *stats =
                SizeStats { size: SIZES[index - 1].into(), mallocs: total.objects[index] as u64, frees: freed(index) };
        }
    }

    fn fill_memory(&mut self) {
        for (span, _) in SPACE.spans() {
            let used = if span.kind == Kind::Stack { &mut self.stack_inuse } else { &mut self.heap_inuse };
            *used += (span.page_count() * PAGE_BYTES) as u64;
        }
        let committed = COMMITTED_BYTES.load(Relaxed);
        self.stack_sys = self.stack_inuse;
        self.heap_sys = committed as u64 - self.stack_sys;
        self.heap_idle = self.heap_sys - self.heap_inuse;
        self.heap_released = (committed - PAGES.lock().resident() * PAGE_BYTES) as u64;
        self.span_sys = (committed / PAGE_BYTES * size_of::<Span>()) as u64;
        self.span_inuse = (self.heap_inuse + self.stack_inuse) / PAGE_BYTES as u64 * size_of::<Span>() as u64;
        self.collector_sys = (space::table_bytes(committed) + super::marks::mapped_bytes()) as u64 - self.span_sys;
        self.other_sys = crate::metadata::mapped_bytes() as u64;
        self.sys = committed as u64 + self.span_sys + self.collector_sys + self.other_sys;
    }

    fn fill_collections(&mut self, history: &History) {
        (self.collections, self.forced_collections) = (collections(), history.forced);
        (self.pause_nanos, self.pause_ends) = (history.pause_nanos, history.pause_ends);
        self.last_collection = history.pause_ends[(self.collections as usize + PAUSES_KEPT - 1) % PAUSES_KEPT];
        self.total_pause_nanos = history.total_pause_nanos;
        self.collector_cpu_fraction = history.total_pause_nanos as f64 / time::since_start().max(1) as f64;
        self.next_collection = pacer::goal() as u64;
        self.is_enabled = true;
    }
}

/// `stats` is zeroed.
#[unsafe(export_name = "runtime.readMemStats")]
extern "C" fn read_mem_stats(stats: &mut MemStats, size: usize) {
    assert!(size == size_of::<MemStats>(), "the two declarations of MemStats differ");
    sched::with_world_stopped(|| {
        let history = HISTORY.lock();
        // SAFETY: the world is stopped.
        stats.fill_objects(&history, &unsafe { recent_allocation() });
        stats.fill_memory();
        stats.fill_collections(&history);
    });
}
