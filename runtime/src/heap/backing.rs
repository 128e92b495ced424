//! Getting real memory behind a growing heap at the least cost.
//!
//! Huge pages speed up a large heap by a fifth, and are usually the cheapest way to get memory too. But
//! where the kernel must compact memory for one, or a hypervisor has taken free ones back, each costs
//! milliseconds. So we time one for each step of growth, and take small pages for a while if it was slow.
//!
//! When a CPU is spare, a thread touches fresh memory just ahead of the allocator. It also turns small
//! pages into huge ones, slowly enough that only a program that runs for long pays for that.

use super::refill::PAGES;
use super::space::SPACE;
use crate::os::memory::{self, HUGE_PAGE_BYTES};
use crate::os::thread::{futex_wait, futex_wake_all};
use crate::sched::{idle, processor, thread};
use crate::{lock::Lock, time};
use alloc::collections::VecDeque;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicUsize, Ordering::*};

/// A program with a smaller heap is worth neither a huge page nor another thread.
pub const SMALL_HEAP_BYTES: usize = 2 * HUGE_PAGE_BYTES;
/// Far enough that the thread has time to wake, and near enough that little is wasted when growth ends.
pub const LEAD_BYTES: usize = 3 * HUGE_PAGE_BYTES;
/// The smallest page of any target.
const STRIDE_BYTES: usize = 4096;
/// About what the small pages that make up a huge one cost in a virtual machine.
const SLOW_FAULT_NANOS: i64 = 800_000;
/// After a slow one, the heap grows by this factor before we try again.
const RETRY_FACTOR: usize = 8;
/// The program may have to wait while its pages are joined, so that gets this small a share of the time.
const JOIN_DUTY: i64 = 20;
const FIRST_JOIN_NANOS: i64 = 1_000_000_000;

/// The size of heap from which huge pages are tried.
static NEXT_TRIAL: AtomicUsize = AtomicUsize::new(SMALL_HEAP_BYTES);
static ARE_HUGE_PAGES_SLOW: AtomicBool = AtomicBool::new(false);
/// The addresses of stretches of small pages that could be one huge page.
static TO_JOIN: Lock<VecDeque<usize>> = Lock::new(VecDeque::new());

/// The addresses that are wanted next.
static START: AtomicUsize = AtomicUsize::new(0);
static END: AtomicUsize = AtomicUsize::new(0);
static REQUESTS: AtomicU32 = AtomicU32::new(0);

/// `address` must be committed. This counts as a write but changes nothing, whoever is using the byte.
unsafe fn touch(address: usize) {
    // SAFETY: the caller vouches for the address.
    _ = unsafe { AtomicU8::from_ptr(address as *mut u8) }.compare_exchange(0, 0, Relaxed, Relaxed);
}

/// Asks for huge pages for one of the runtime's large tables, unless they have been found slow.
pub fn advise_table(start: usize, bytes: usize) {
    if !ARE_HUGE_PAGES_SLOW.load(Relaxed) {
        memory::prefer_huge_pages(start, bytes);
    }
}

/// Chooses the size of page for a part of the heap that has just been committed.
pub(super) unsafe fn choose_pages(mut range: Range<usize>) {
    let offset = range.start - SPACE.base;
    if offset >= NEXT_TRIAL.load(Relaxed) {
        memory::prefer_huge_pages(range.start, HUGE_PAGE_BYTES);
        let started = time::nanotime();
        // SAFETY: the range is committed.
        unsafe { touch(range.start) };
        let is_slow = time::nanotime() - started > SLOW_FAULT_NANOS;
        ARE_HUGE_PAGES_SLOW.store(is_slow, Relaxed);
        if !is_slow {
            return memory::prefer_huge_pages(range.start, range.len());
        }
        NEXT_TRIAL.store(offset * RETRY_FACTOR, Relaxed);
        range.start += HUGE_PAGE_BYTES;
    }
    TO_JOIN.lock().extend(range.step_by(HUGE_PAGE_BYTES));
    if offset >= SMALL_HEAP_BYTES {
        call_thread();
    }
}

fn has_spare_cpu() -> bool {
    idle::busy_processors() < processor::cpu_count()
}

/// Says that a committed range of the heap is about to be used. Call it on the system stack.
pub(super) fn expect_use(range: Range<usize>) {
    let (start, end) = (range.start.next_multiple_of(HUGE_PAGE_BYTES), range.end / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES);
    if start < end && end != END.load(Relaxed) && has_spare_cpu() {
        START.store(start, Relaxed);
        END.store(end, Release);
        call_thread();
    }
}

fn call_thread() {
    if REQUESTS.fetch_add(1, Release) == 0 { thread::start_service(run) } else { futex_wake_all(&REQUESTS) }
}

/// Joins one stretch, if it is all in use. Returns when to join the next.
fn join_one() -> i64 {
    let started = time::since_start();
    let Some(start) = TO_JOIN.lock().pop_front() else { return started + FIRST_JOIN_NANOS };
    memory::prefer_huge_pages(start, HUGE_PAGE_BYTES);
    if PAGES.lock().are_dirty(SPACE.page_of(start)..SPACE.page_of(start + HUGE_PAGE_BYTES)) {
        memory::join_into_huge_pages(start, HUGE_PAGE_BYTES);
    }
    started + (time::since_start() - started) * JOIN_DUTY
}

fn run() -> ! {
    let (mut touched, mut next_join) = (0..0, FIRST_JOIN_NANOS);
    loop {
        let requests = REQUESTS.load(Acquire);
        let (end, start) = (END.load(Acquire), START.load(Relaxed));
        let next = if (touched.start..=touched.end).contains(&start) { touched.end } else { start };
        if next < end {
            // SAFETY: committed memory stays so.
            (next..next + HUGE_PAGE_BYTES).step_by(STRIDE_BYTES).for_each(|address| unsafe { touch(address) });
            touched = start..next + HUGE_PAGE_BYTES;
        } else if time::since_start() >= next_join {
            next_join = join_one();
        } else {
            let has_more = !TO_JOIN.lock().is_empty();
            futex_wait(&REQUESTS, requests, has_more.then(|| (next_join - time::since_start()).max(0)));
        }
    }
}
