//! Weak pointers, finalizers and cleanups: what happens when an object becomes unreachable.
//!
//! The order is the one that Go documents. What an object with a finalizer points at stays alive, so
//! finalizers run in dependency order. Weak pointers to an unreachable object are cleared before its
//! finalizer revives it, and its cleanups wait until it is unreachable with no finalizer left.

use super::mark::Marker;
use super::size_class::HEADER_BYTES;
use super::space::{Kind, SPACE};
use super::{allocate_bytes, workers};
use crate::{arch, lock::Lock, metrics::Counters, sched, stack::on_system_stack};
use alloc::collections::{BTreeMap, VecDeque};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use llgo_abi::Closure;

/// A Go `func(unsafe.Pointer)` or `func()`, and what to pass it.
#[derive(Clone, Copy)]
struct Call {
    function: usize,
    argument: usize,
}

/// Calls that are due, in order, and whether a goroutine is making them.
struct Queue {
    calls: VecDeque<Call>,
    has_runner: bool,
    /// The calls that have been taken from it, and those of them that have returned.
    started: u64,
    finished: u64,
}

/// Each table is keyed by an address inside the object.
struct Tables {
    /// The handle: a word on the heap that holds the address until the object dies.
    weak: BTreeMap<usize, usize>,
    finalizers: BTreeMap<usize, usize>,
    cleanups: BTreeMap<(usize, u64), usize>,
    last_cleanup_id: u64,
}

static TABLES: Lock<Tables> = Lock::new(Tables {
    weak: BTreeMap::new(),
    finalizers: BTreeMap::new(),
    cleanups: BTreeMap::new(),
    last_cleanup_id: 0,
});

/// Finalizers and cleanups have a goroutine each, so that one kind that blocks does not hold up the other.
static QUEUES: [Lock<Queue>; 2] =
    [const { Lock::new(Queue { calls: VecDeque::new(), has_runner: false, started: 0, finished: 0 }) }; 2];
const FINALIZERS: usize = 0;
const CLEANUPS: usize = 1;

fn with_tables<R>(work: impl FnOnce(&mut Tables) -> R) -> R {
    on_system_stack(|| work(&mut TABLES.lock()))
}

pub fn add_roots(marker: &mut Marker) {
    let tables = TABLES.lock();
    (tables.weak.values().chain(tables.finalizers.values()).chain(tables.cleanups.values()))
        .for_each(|&address| marker.mark(address));
    tables.finalizers.keys().filter_map(|&address| SPACE.find(address)).for_each(|object| marker.mark_contents(object));
    for queue in &QUEUES {
        queue.lock().calls.iter().flat_map(|call| [call.function, call.argument]).for_each(|word| marker.mark(word));
    }
}

/// Acts on the objects that marking did not reach, and marks those that finalizers revive.
pub fn queue_unreachable(marker: &mut Marker) {
    let mut tables = TABLES.lock();
    for (_, handle) in tables.weak.extract_if(.., |&address, _| marker.has_missed(address)) {
        // SAFETY: the table has kept the handle alive.
        unsafe { (handle as *mut usize).write(0) };
    }
    let mut finalizers = QUEUES[FINALIZERS].lock();
    let due = tables.finalizers.extract_if(.., |&address, _| marker.has_missed(address));
    finalizers.calls.extend(due.map(|(argument, function)| Call { function, argument }));
    finalizers.calls.iter().for_each(|call| marker.mark(call.argument));
    workers::mark_all(marker);
    let due = tables.cleanups.extract_if(.., |&(address, _), _| marker.has_missed(address));
    QUEUES[CLEANUPS].lock().calls.extend(due.map(|(_, function)| Call { function, argument: 0 }));
}

extern "C" fn run_calls<const QUEUE: usize>() {
    let next = || {
        let mut queue = QUEUES[QUEUE].lock();
        queue.has_runner = !queue.calls.is_empty();
        queue.finished = queue.started;
        queue.calls.pop_front().inspect(|_| queue.started += 1)
    };
    while let Some(call) = next() {
        // SAFETY: the function takes one pointer or nothing.
        unsafe { arch::call_closure_with(call.function as *const Closure, [call.argument, 0, 0, 0]) };
    }
}

/// Sees to it that the calls that are due get made.
pub fn start_runner() {
    for (queue, runner) in QUEUES.iter().zip([run_calls::<FINALIZERS> as extern "C" fn(), run_calls::<CLEANUPS>]) {
        let mut queue = queue.lock();
        if !queue.calls.is_empty() && !core::mem::replace(&mut queue.has_runner, true) {
            drop(queue);
            sched::spawn::start_system(runner);
        }
    }
}

pub fn fill_counters(counters: &mut Counters) {
    for (index, queue) in QUEUES.iter().map(Lock::lock).enumerate() {
        (counters.queued[index], counters.executed[index]) = (queue.started + queue.calls.len() as u64, queue.finished);
    }
}

#[unsafe(export_name = "runtime.hasPendingCleanups")]
extern "C" fn has_pending_cleanups() -> bool {
    let queue = QUEUES[CLEANUPS].lock();
    queue.has_runner || !queue.calls.is_empty()
}

/// The address of the heap object that holds `address`, or zero.
#[unsafe(export_name = "runtime.objectStart")]
pub extern "C" fn object_start(address: usize) -> usize {
    match SPACE.find(address) {
        Some(object) if object.span.kind == Kind::Headed => object.start + HEADER_BYTES,
        Some(object) if object.span.kind != Kind::Stack => object.start,
        _ => 0,
    }
}

/// Sets or, with a null function, removes a finalizer. False if there is one already.
#[unsafe(export_name = "runtime.setFinalizer")]
extern "C" fn set_finalizer(address: usize, function: usize) -> bool {
    with_tables(|tables| {
        if function == 0 {
            tables.finalizers.remove(&address);
            return true;
        }
        tables.finalizers.insert(address, function).is_none()
    })
}

/// Calls a finalizer of any signature. `results` has room for whatever it returns.
#[unsafe(export_name = "runtime.callFinalizer")]
unsafe extern "C" fn call_finalizer(function: *const Closure, first: usize, second: usize, results: *mut u8) {
    // SAFETY: `SetFinalizer` has checked that the function takes these words.
    unsafe { arch::call_closure_ignoring_results(function, [first, second], results) };
}

#[unsafe(export_name = "runtime.addCleanup")]
extern "C" fn add_cleanup(address: usize, function: usize) -> u64 {
    with_tables(|tables| {
        tables.last_cleanup_id += 1;
        tables.cleanups.insert((address, tables.last_cleanup_id), function);
        tables.last_cleanup_id
    })
}

#[unsafe(export_name = "runtime.removeCleanup")]
extern "C" fn remove_cleanup(address: usize, id: u64) {
    with_tables(|tables| tables.cleanups.remove(&(address, id)));
}

/// Equal pointers get the same handle, which is what makes their weak pointers equal.
#[unsafe(export_name = "weak.runtime_registerWeakPointer")]
extern "C" fn register_weak_pointer(address: usize) -> usize {
    with_tables(|tables| tables.weak.get(&address).copied()).unwrap_or_else(|| {
        let handle = allocate_bytes(size_of::<usize>()).cast::<usize>();
        // SAFETY: the word is new.
        unsafe { handle.write(address) };
        with_tables(|tables| *tables.weak.entry(address).or_insert(handle as usize))
    })
}

#[unsafe(export_name = "weak.runtime_makeStrongFromWeak")]
extern "C" fn make_strong_from_weak(handle: &AtomicUsize) -> usize {
    handle.load(Relaxed)
}
