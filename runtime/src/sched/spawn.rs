//! The birth and death of goroutines.

use super::goroutine::{Goroutine, Status, current};
use super::processor::{self, Processor};
use super::thread::{self, Handover};
use super::{coroutine, idle, monitor, pinning, registry, switch};
use crate::{arch, fatal::fatal, stack};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use llgo_abi::Closure;

/// Processors take ids in aligned batches, to keep off the shared counter.
const ID_BATCH: u64 = 64;

static ID_BATCHES: AtomicU64 = AtomicU64::new(0);

/// The first id of a new batch. Zero is nobody's.
fn new_id_batch() -> u64 {
    (ID_BATCHES.fetch_add(1, Relaxed) * ID_BATCH).max(1)
}

#[inline]
fn count_goroutines(processor: &Processor, change: isize) {
    processor.goroutine_balance.store(processor.goroutine_balance.load(Relaxed) + change, Relaxed);
}

/// The program's goroutines. It is exact when none is starting or ending.
#[unsafe(export_name = "runtime.goroutineCount")]
pub extern "C" fn goroutine_count() -> isize {
    processor::all_ever().map(|processor| processor.goroutine_balance.load(Relaxed)).sum()
}

/// The record of one of the program's goroutines. The caller sets its status.
#[inline]
pub(super) fn create(function: *const Closure, entry_pc: usize, creator_pc: usize) -> &'static Goroutine {
    let processor = thread::processor();
    let goroutine = registry::obtain(Some(processor));
    let id = Some(processor.next_id.get()).filter(|id| id % ID_BATCH != 0).unwrap_or_else(new_id_batch);
    processor.next_id.set(id + 1);
    goroutine.id.set(id);
    goroutine.parent_id.set(current().id.get());
    goroutine.inherit_from(current());
    goroutine.bubble.set(current().bubble.get().inspect(|bubble| bubble.count_members(1)));
    goroutine.creator_pc.set(creator_pc);
    goroutine.function.set(function);
    goroutine.entry_pc.set(entry_pc);
    count_goroutines(processor, 1);
    processor.created.store(processor.created.load(Relaxed) + 1, Relaxed);
    goroutine
}

/// The `go` statement. The goroutine gets a stack only when it first runs.
#[unsafe(export_name = "runtime.newproc")]
extern "C" fn start(function: Option<&Closure>) {
    let function = function.unwrap_or_else(|| fatal("go of nil func value"));
    // SAFETY: this function has a frame.
    let creator_pc = unsafe { (*arch::frame_pointer()).return_address };
    monitor::ensure_started();
    let goroutine = create(function, function.code, creator_pc);
    goroutine.bubble.get().inspect(|bubble| bubble.activate());
    super::ready(goroutine);
}

/// Queues goroutine 1, locked to the calling thread until the packages are initialized.
pub fn start_main(main: unsafe extern "C" fn()) {
    let goroutine = create(core::ptr::null(), main as usize, 0);
    stack::attach_main(goroutine);
    goroutine.set_status(Status::Runnable);
    let thread = thread::current();
    pinning::hold(thread, goroutine);
    thread.handover.set(Some(Handover::Run(goroutine)));
}

/// Starts a goroutine for the runtime's own ends, from any thread.
pub fn start_system(function: extern "C" fn()) {
    idle::inject(create_system(function).into(), 0);
}

/// The same for one that only the calling thread will run, once that is in the scheduler's loop.
pub fn start_for_this_thread(function: extern "C" fn()) {
    let (thread, goroutine) = (thread::current(), create_system(function));
    pinning::hold(thread, goroutine);
    thread.handover.set(Some(Handover::Run(goroutine)));
    idle::inject(goroutine.into(), 0);
}

fn create_system(function: extern "C" fn()) -> &'static Goroutine {
    monitor::ensure_started();
    let goroutine = registry::obtain(None);
    goroutine.id.set(new_id_batch());
    goroutine.entry_pc.set(function as usize);
    goroutine.is_system.set(true);
    goroutine.set_status(Status::Runnable);
    goroutine
}

/// The bottom frame of every goroutine.
pub(super) extern "C" fn goroutine_main() -> ! {
    let goroutine = current();
    let entry = Closure { code: goroutine.entry_pc.get() };
    let function = goroutine.function.replace(core::ptr::null());
    let function = if function.is_null() { &raw const entry } else { function };
    // SAFETY: the function takes its coroutine, or nothing.
    unsafe { arch::call_closure_with(function, [goroutine.coroutine.get() as usize, 0, 0, 0]) };
    exit_goroutine()
}

/// Ends the running goroutine, whose deferred calls have run. For the main goroutine, the program goes on.
#[inline]
pub fn exit_goroutine() -> ! {
    let goroutine = current();
    let bubble = goroutine.bubble.get().inspect(|bubble| bubble.count_members(-1));
    // SAFETY: the record has kept the coroutine alive.
    let successor = unsafe { goroutine.coroutine.get().as_ref() }.map(|own| coroutine::finish(own, goroutine));
    bubble.filter(|_| successor.is_none()).inspect(|bubble| bubble.deactivate());
    switch::to_scheduler(goroutine, Some(Handover::Exited { goroutine, successor }));
    unreachable!("a dead goroutine ran")
}

/// Frees a goroutine that has left its stack for good.
#[inline]
pub(super) fn bury(goroutine: &'static Goroutine) {
    let processor = thread::processor();
    count_goroutines(processor, -isize::from(!goroutine.is_system.get()));
    stack::release(goroutine);
    goroutine.context.store(0, Relaxed);
    registry::release(processor, goroutine);
}

#[unsafe(export_name = "runtime/debug.setPanicOnFault")]
extern "C" fn set_panic_on_fault(panics: bool) -> bool {
    current().panics_on_fault.replace(panics)
}
