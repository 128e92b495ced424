//! One collection from start to end, and what brings one on.

use super::refill::{PAGES, release_memory};
use super::{class::CLASSES, cursors::Cursors};
use super::{concurrent, finalize, pacer, profile, roots, stats, sweep, workers};
use super::{mark::Marker, marks::Marks};
use crate::os::memory::HUGE_PAGE_BYTES;
use crate::sched::{self, thread};
use crate::{arch, metrics, stack, time};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, AtomicI64, AtomicPtr, Ordering::Relaxed};
use llgo_abi::Closure;

/// After this long without a collection, the free memory is not about to be used.
const RELEASE_AFTER_NANOS: i64 = 5_000_000_000;
/// As in gc, so that an idle program still runs its finalizers and shrinks.
const COLLECT_AFTER_NANOS: i64 = 120_000_000_000;

/// When the last collection ended, by [`time::since_start`].
static LAST_END: AtomicI64 = AtomicI64::new(0);
static HAS_MEMORY_TO_RELEASE: AtomicBool = AtomicBool::new(false);
static POOL_CLEANUP: AtomicPtr<Closure> = AtomicPtr::new(core::ptr::null_mut());

/// How far a collection has got when its last pause begins.
pub struct Progress {
    /// When that pause began, by [`time::since_start`].
    pub started: i64,
    /// The length of its earlier pauses.
    pub paused: i64,
    pub is_forced: bool,
}

/// The world must be stopped, here and in the next three functions.
pub unsafe fn clear_pools() {
    // SAFETY: the clean-up of `sync.Pool` is a short `func()` that expects a stopped world.
    unsafe {
        if let Some(cleanup) = POOL_CLEANUP.load(Relaxed).as_ref() {
            arch::call_closure(cleanup);
        }
    }
}

/// Ends allocation from every span that there is.
pub unsafe fn retire_spans() {
    // SAFETY: no other processor is running.
    unsafe {
        let allocated = stats::recent_allocation();
        for processor in sched::processor::all_ever() {
            PAGES.lock().give_back_group(core::mem::take(&mut *processor.heap.get()).pages);
        }
        (*thread::processor().heap.get()).allocated = allocated;
        Cursors::for_each(Cursors::reset);
        CLASSES.iter().for_each(|class| class.forget_spans());
    }
}

/// Marks from the roots and sweeps. The spans must be retired, and all have marks.
pub unsafe fn finish(mut marker: Marker, Progress { started, paused, is_forced }: Progress) {
    // SAFETY: the world stays stopped.
    unsafe {
        stack::forget_free_segments();
        roots::add_all(&mut marker);
        finalize::add_roots(&mut marker);
        let root_bytes = workers::mark_all(&mut marker);
        finalize::queue_unreachable(&mut marker);
        profile::count_survivors(&marker);

        let survivors = sweep::sweep(marker.marks);
        release_memory(pacer::collected(&survivors, root_bytes), HUGE_PAGE_BYTES);
        let (allocated, ended) =
            (core::mem::take(&mut (*thread::processor().heap.get()).allocated), time::since_start());
        stats::record_collection(&allocated, &survivors, paused + ended - started, is_forced);
        LAST_END.store(ended, Relaxed);
        HAS_MEMORY_TO_RELEASE.store(true, Relaxed);
    }
}

/// A whole collection in one pause.
pub unsafe fn collect(started: i64, is_forced: bool) {
    // SAFETY: the world stays stopped.
    unsafe {
        clear_pools();
        retire_spans();
        let marker = Marker::new(Marks::deal(None, 0, |_| {}), Vec::new(), false);
        finish(marker, Progress { started, paused: 0, is_forced });
    }
}

/// What follows a collection once the world runs again.
pub fn follow_up() {
    finalize::start_runner();
    // There is free memory now, which should go back if the program then sits idle.
    sched::monitor::ensure_started();
}

/// Collects in one pause, unless `is_needed` turns false while a concurrent collection ends or other goroutines
/// have their turn at stopping the world.
fn stop_and_collect(is_forced: bool, is_needed: impl Fn() -> bool) {
    let collect_if_alone = |started| {
        // SAFETY: this runs with the world stopped.
        (!concurrent::is_marking()).then(|| unsafe { collect(started, is_forced) })
    };
    loop {
        concurrent::assist_while(&is_needed);
        match sched::world::stop_if(&metrics::COLLECTOR_PAUSES, &is_needed, collect_if_alone) {
            Some(Some(())) => return follow_up(),
            Some(None) => {}
            None => return,
        }
    }
}

#[cold]
pub fn collect_if_due(coming_bytes: usize) {
    let collections = stats::collections();
    if concurrent::is_marking() {
        stack::on_system_stack(workers::assist);
    } else if pacer::wants_concurrent_marking() {
        concurrent::start();
    } else {
        pacer::put_off(coming_bytes);
    }
    // SAFETY: this thread holds its processor during each call.
    let is_due = || pacer::is_due(unsafe { &mut (*thread::processor().heap.get()).unreported_bytes }, coming_bytes);
    let cannot_wait = || !concurrent::is_marking() || pacer::is_overdrawn(coming_bytes);
    stop_and_collect(false, || stats::collections() == collections && is_due() && cannot_wait());
}

/// The monitor calls this now and then. Returns how long the heap can do without the next call.
pub fn tend_idle_heap() -> i64 {
    extern "C" fn collect_periodically() {
        if pacer::wants_concurrent_marking() {
            concurrent::start();
        }
        stop_and_collect(false, || !concurrent::is_marking());
    }
    let now = time::since_start();
    let quiet = now - LAST_END.load(Relaxed);
    if quiet >= RELEASE_AFTER_NANOS && HAS_MEMORY_TO_RELEASE.swap(false, Relaxed) {
        release_memory(0, HUGE_PAGE_BYTES);
    }
    if quiet >= COLLECT_AFTER_NANOS && pacer::is_enabled() {
        LAST_END.store(now, Relaxed);
        sched::spawn::start_system(collect_periodically);
    }
    RELEASE_AFTER_NANOS
}

#[unsafe(export_name = "runtime.collectNow")]
extern "C" fn collect_now() {
    stop_and_collect(true, || true);
}

#[unsafe(export_name = "runtime/debug.freeOSMemory")]
extern "C" fn free_os_memory() {
    collect_now();
    stack::on_system_stack(|| release_memory(0, 1));
}

/// The function captures nothing, so its closure is static.
#[unsafe(export_name = "sync.runtime_registerPoolCleanup")]
extern "C" fn register_pool_cleanup(cleanup: *mut Closure) {
    POOL_CLEANUP.store(cleanup, Relaxed);
}
