//! One collection from start to end, and what brings one on.

use super::cursors::Cursors;
use super::refill::{PAGES, release_memory};
use super::{finalize, pacer, profile, roots, stats, sweep, workers};
use super::{mark::Marker, marks::Marks};
use crate::os::memory::HUGE_PAGE_BYTES;
use crate::sched::{self, thread};
use crate::{arch, stack, time};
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

/// The world must be stopped.
unsafe fn collect(started: i64, is_forced: bool) {
    // SAFETY: the world stays stopped. The clean-up of `sync.Pool` is a short `func()` that expects just that.
    unsafe {
        if let Some(cleanup) = POOL_CLEANUP.load(Relaxed).as_ref() {
            arch::call_closure(cleanup);
        }
        let allocated = stats::recent_allocation();
        for processor in sched::processor::all_ever() {
            PAGES.lock().give_back_group(core::mem::take(&mut *processor.heap.get()).pages);
        }
        Cursors::for_each(Cursors::reset);
        stack::forget_free_segments();

        let marks = Marks::deal();
        let mut marker = Marker::new(marks, Vec::new(), false);
        roots::add_all(&mut marker);
        finalize::add_roots(&mut marker);
        let root_bytes = workers::mark_all(&mut marker);
        finalize::queue_unreachable(&mut marker);
        profile::count_survivors(&marker);

        let survivors = sweep::sweep(marks);
        release_memory(pacer::collected(&survivors, root_bytes), HUGE_PAGE_BYTES);
        let ended = time::since_start();
        stats::record_collection(&allocated, &survivors, ended - started, is_forced);
        LAST_END.store(ended, Relaxed);
        HAS_MEMORY_TO_RELEASE.store(true, Relaxed);
    }
}

/// Collects, unless `is_needed` turns false while other goroutines have their turn at stopping the world.
fn stop_and_collect(is_forced: bool, is_needed: impl Fn() -> bool) {
    // SAFETY: the closure runs with the world stopped.
    sched::world::stop_if(is_needed, |started| unsafe { collect(started, is_forced) });
    finalize::start_runner();
    // There is free memory now, which should go back if the program then sits idle.
    sched::monitor::ensure_started();
}

#[cold]
pub fn collect_if_due(coming_bytes: usize) {
    let collections = stats::collections();
    // SAFETY: this thread holds its processor during each call.
    let is_due = || pacer::is_due(unsafe { &mut (*thread::processor().heap.get()).unreported_bytes }, coming_bytes);
    stop_and_collect(false, || stats::collections() == collections && is_due());
}

/// The monitor calls this now and then. Returns how long the heap can do without the next call.
pub fn tend_idle_heap() -> i64 {
    extern "C" fn collect_periodically() {
        stop_and_collect(false, || true);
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
