//! What threads share under one lock: the global queue, and the idle processors and threads.
//!
//! A thread without a processor is in one of three states. It *sleeps* until it is handed one. It
//! *polls*, blocked until the network or the next timer needs it; at most one does. Or it *watches*:
//! it saw goroutines handing off quickly, and will look again shortly, so nobody needs to wake a thread
//! for those. A thread with a processor but no work *searches*. The last searcher to find work wakes another.

use super::goroutine::{Goroutine, List, Status};
use super::processor::{self, Processor, QUEUE_CAPACITY};
use super::thread::{self, Thread};
use super::{monitor, spawn, steal::LONG_BACKLOG};
use crate::fatal::fatal;
use crate::lock::{Guard, Lock};
use crate::time::{self, NEVER, timer};
use crate::{netpoll, os, stack::on_system_stack};
use alloc::vec::Vec;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicBool, AtomicI64, AtomicU8, AtomicUsize, Ordering::*};

/// How long parallel work may go unnoticed after quick hand-offs. Each look costs a few microseconds.
const WATCH_INTERVAL_NANOS: i64 = 100_000;

struct Shared {
    queue: List,
    processors: Vec<&'static Processor>,
    threads: Vec<&'static Thread>,
    /// Goroutines in system calls whose processors were taken away.
    blocked: usize,
}

static SHARED: Lock<Shared> =
    Lock::new(Shared { queue: List::new(), processors: Vec::new(), threads: Vec::new(), blocked: 0 });

/// Copies of two lengths, to be read without the lock.
static QUEUED: AtomicUsize = AtomicUsize::new(0);
static IDLE: AtomicUsize = AtomicUsize::new(0);

static SEARCHING: AtomicUsize = AtomicUsize::new(0);
static IS_WATCHED: AtomicBool = AtomicBool::new(false);
/// When the polling thread will wake by itself, or zero if none is polling.
static POLLING_UNTIL: AtomicI64 = AtomicI64::new(0);

/// While this is not zero, no processor leaves the idle list. Its bits are those of [`super::world`].
pub(super) static STOP_REASONS: AtomicU8 = AtomicU8::new(0);

#[inline]
pub fn is_stopping() -> bool {
    STOP_REASONS.load(Relaxed) != 0
}

#[inline]
pub fn has_global_work() -> bool {
    QUEUED.load(SeqCst) > 0
}

pub fn is_polling() -> bool {
    POLLING_UNTIL.load(SeqCst) != 0
}

/// The processors that are not idle.
#[inline]
pub fn busy_processors() -> usize {
    processor::count().saturating_sub(IDLE.load(SeqCst))
}

#[inline]
pub fn searching_processors() -> usize {
    SEARCHING.load(Relaxed)
}

fn has_work_anywhere() -> bool {
    has_global_work() || processor::all().any(Processor::has_work)
}

fn awaits_events() -> bool {
    netpoll::has_waiters() || timer::earliest() != NEVER
}

fn needs_poller() -> bool {
    !is_polling() && awaits_events()
}

impl Shared {
    fn enqueue(&mut self, list: List) {
        self.queue.append(list);
        QUEUED.store(self.queue.length(), SeqCst);
    }

    fn take_processor(&mut self) -> Option<&'static Processor> {
        let processor = if is_stopping() { None } else { self.processors.pop() }?;
        IDLE.store(self.processors.len(), SeqCst);
        monitor::notice_activity();
        Some(processor)
    }
}

/// Makes a processor idle, and ends the program if that leaves nothing that could ever run.
fn put_processor(mut shared: Guard<Shared>, processor: &'static Processor) {
    shared.processors.push(processor);
    IDLE.store(shared.processors.len(), SeqCst);
    let is_stuck = busy_processors() == 0 && shared.blocked == 0 && !is_stopping() && !awaits_events();
    drop(shared);
    // A thread of C's may call Go at any time.
    let is_stuck = is_stuck && !crate::image::PROGRAM.has_c;
    if is_stuck && spawn::goroutine_count() == 0 {
        fatal("no goroutines (main called runtime.Goexit) - deadlock!");
    } else if is_stuck {
        fatal("all goroutines are asleep - deadlock!");
    }
}

/// Has a sleeping or new thread run a processor that nobody holds.
fn start_thread(processor: &'static Processor, is_searching: bool) {
    let sleeper = SHARED.lock().threads.pop();
    let thread = sleeper.unwrap_or_else(|| Thread::new(super::run_thread, false));
    thread.is_searching.set(is_searching);
    thread.hand(processor);
    if sleeper.is_none() {
        thread.launch();
    }
}

/// Sets an idle processor searching, unless one already is.
#[inline(never)]
fn wake_searcher() {
    if IDLE.load(SeqCst) == 0 || SEARCHING.compare_exchange(0, 1, SeqCst, SeqCst).is_err() {
        return;
    }
    on_system_stack(|| {
        let processor = SHARED.lock().take_processor();
        match processor {
            Some(processor) => start_thread(processor, true),
            None => _ = SEARCHING.fetch_sub(1, SeqCst),
        }
    });
}

/// Wakes a searcher if there is work for one that no watcher is about to see.
pub(super) fn wake_searcher_if_needed() {
    if IDLE.load(SeqCst) > 0 && !IS_WATCHED.load(SeqCst) && (has_work_anywhere() || needs_poller()) {
        wake_searcher();
    }
}

/// Follows the addition of a goroutine to this thread's processor.
#[inline]
pub fn announce_work(processor: &Processor) {
    if IDLE.load(Relaxed) != 0
        && SEARCHING.load(Relaxed) == 0
        && (!IS_WATCHED.load(Relaxed) || processor.backlog() >= LONG_BACKLOG)
    {
        wake_searcher();
    }
}

/// Follows the addition of a timer that is the first of its shard.
pub fn announce_timer(when: i64) {
    match POLLING_UNTIL.load(SeqCst) {
        0 if !IS_WATCHED.load(SeqCst) => wake_searcher(),
        until if when < until => netpoll::interrupt(),
        _ => {}
    }
}

/// Adds runnable goroutines to the global queue, from a thread that has a processor.
pub fn enqueue(list: List) {
    SHARED.lock().enqueue(list);
}

/// The same from any thread. `polled` of them come from [`netpoll::poll`].
pub fn inject(list: List, polled: usize) {
    let mut shared = SHARED.lock();
    shared.enqueue(list);
    netpoll::waiters_left(polled);
    let processor = if has_global_work() { shared.take_processor() } else { None };
    drop(shared);
    if let Some(processor) = processor {
        SEARCHING.fetch_add(1, SeqCst);
        on_system_stack(|| start_thread(processor, true));
    }
}

/// Takes a fair share of the global queue, up to `most`. Returns the first and queues the rest on `processor`.
#[inline]
pub fn dequeue(processor: &Processor, most: usize) -> Option<&'static Goroutine> {
    if !has_global_work() {
        return None;
    }
    let mut shared = SHARED.lock();
    let first = shared.queue.pop()?;
    // The queue has room for the rest, so pushing does not come back to this lock.
    let share = (shared.queue.length() / processor::count()).min(most - 1).min(QUEUE_CAPACITY / 2);
    core::iter::from_fn(|| shared.queue.pop()).take(share).for_each(|goroutine| processor.push(goroutine));
    QUEUED.store(shared.queue.length(), SeqCst);
    processor.slices.tick();
    Some(first)
}

/// Lets the thread search, unless half of the busy processors already do.
pub(super) fn begin_search(thread: &Thread) -> bool {
    if !thread.is_searching.get() && 2 * searching_processors() < busy_processors() {
        thread.is_searching.set(true);
        SEARCHING.fetch_add(1, SeqCst);
    }
    thread.is_searching.get()
}

/// For a searcher that has found work.
pub(super) fn end_search(thread: &Thread) {
    thread.is_searching.set(false);
    if SEARCHING.fetch_sub(1, SeqCst) == 1 {
        wake_searcher_if_needed();
    }
}

/// Takes an idle processor, if there is one, to search with.
fn resume_search(thread: &Thread, mut shared: Guard<Shared>) {
    if let Some(processor) = shared.take_processor() {
        thread.is_searching.set(true);
        SEARCHING.fetch_add(1, SeqCst);
        thread.acquire(processor);
    }
}

/// Gives up the thread's processor, and polls or watches if that is needed. Afterwards the thread may hold one again.
pub(super) fn rest(thread: &Thread, saw_quick_hand_offs: bool) {
    let shared = SHARED.lock();
    if has_global_work() && !is_stopping() {
        return;
    }
    // The world may have started again since the thread decided to leave its goroutines.
    if !is_stopping() && thread::processor().has_work() {
        return;
    }
    put_processor(shared, thread.release().expect("only a thread with a processor can rest"));
    let is_watcher = saw_quick_hand_offs && !IS_WATCHED.swap(true, SeqCst);
    if thread.is_searching.replace(false) {
        SEARCHING.fetch_sub(1, SeqCst);
        // Whoever added work while we searched has left it to us.
        if !is_watcher && (has_global_work() || !IS_WATCHED.load(SeqCst) && has_work_anywhere()) {
            return resume_search(thread, SHARED.lock());
        }
    }
    let mut woken = List::new();
    if awaits_events() && POLLING_UNTIL.compare_exchange(0, NEVER, SeqCst, SeqCst).is_ok() {
        let now = time::nanotime();
        let until = timer::earliest().min(if is_watcher { now + WATCH_INTERVAL_NANOS } else { NEVER });
        POLLING_UNTIL.store(until.max(1), SeqCst);
        woken = netpoll::poll((until != NEVER).then(|| until.saturating_sub(now).max(0)));
        POLLING_UNTIL.store(0, SeqCst);
    } else if is_watcher {
        os::thread::sleep(WATCH_INTERVAL_NANOS);
    } else {
        return;
    }
    let (mut shared, polled) = (SHARED.lock(), woken.length());
    shared.enqueue(woken);
    netpoll::waiters_left(polled);
    if is_watcher {
        IS_WATCHED.store(false, SeqCst);
    }
    resume_search(thread, shared);
}

/// Sleeps until the thread is handed a processor.
pub(super) fn sleep(thread: &'static Thread) {
    SHARED.lock().threads.push(thread);
    thread.wait_for_processor();
}

/// Finds a use for a processor that its thread cannot go on with.
pub(super) fn hand_off(processor: &'static Processor) {
    let shared = SHARED.lock();
    if is_stopping() {
        put_processor(shared, processor);
    } else if processor.has_work() || has_global_work() {
        drop(shared);
        start_thread(processor, false);
    } else {
        put_processor(shared, processor);
        wake_searcher_if_needed();
    }
}

/// Takes a processor away if its thread is in a system call.
pub(super) fn retake(processor: &'static Processor) {
    let Some(thread) = processor.holder() else { return };
    // The thread may have changed processors since.
    let take = || {
        let is_holder = processor.holder().is_some_and(|holder| core::ptr::eq(holder, thread));
        if is_holder {
            SHARED.lock().blocked += 1;
            processor.thread.store(null_mut(), Relaxed);
        }
        is_holder
    };
    if thread.excursion.claim(take) {
        hand_off(processor);
    }
}

/// For a goroutine whose processor was taken: gets the thread another, or else queues the goroutine.
pub(super) fn return_from_syscall(thread: &Thread, goroutine: &'static Goroutine) -> bool {
    let mut shared = SHARED.lock();
    shared.blocked -= 1;
    goroutine.set_status(Status::Runnable);
    let processor = shared.take_processor().inspect(|processor| thread.acquire(processor));
    if processor.is_none() {
        shared.enqueue(List::from(goroutine));
    }
    processor.is_some()
}

/// Whether every processor but one is idle. Once true while the world is stopping, it stays so.
pub(super) fn are_others_idle() -> bool {
    busy_processors() <= 1 && SHARED.lock().processors.len() + 1 >= processor::count()
}

/// Clears one of the [`STOP_REASONS`], and sets the idle processors that have goroutines going.
pub(super) fn restart(reason: u8) {
    let mut shared = SHARED.lock();
    if STOP_REASONS.fetch_and(!reason, SeqCst) != reason {
        return;
    }
    let with_work: Vec<_> = shared.processors.extract_if(.., |processor| processor.has_work()).collect();
    IDLE.store(shared.processors.len(), SeqCst);
    drop(shared);
    with_work.into_iter().for_each(|processor| start_thread(processor, false));
    wake_searcher_if_needed();
}

/// Sets the number of processors, and gives this thread the first. The world must be stopped, or not yet started.
pub fn resize(count: usize) {
    let (thread, mut shared) = (thread::current(), SHARED.lock());
    thread.release();
    for retired in processor::all().skip(count) {
        core::iter::from_fn(|| retired.pop()).for_each(|goroutine| shared.enqueue(List::from(goroutine)));
    }
    processor::set_count(count.min(processor::MAX_PROCESSORS));
    shared.processors = (1..processor::count()).rev().map(processor::get).collect();
    IDLE.store(shared.processors.len(), SeqCst);
    thread.acquire(processor::get(0));
}
