//! The block and mutex profiles: how long goroutines wait, by call stack.
//!
//! A block is charged to the goroutine that waits, and lasts until it runs again. A wait for a mutex
//! is charged to the call that ends it. While the rates are zero, a wait costs one load more.

use super::DEPTH;
use crate::sched::WaitReason;
use crate::traceback::{self, Calls, Pc};
use crate::{lock::Lock, rand, stack::on_system_stack, time::nanotime};
use alloc::{boxed::Box, vec::Vec};
use core::num::NonZeroI64;
use core::sync::atomic::{AtomicI64, Ordering::Relaxed};

/// `runtime.waitRecord`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Record {
    stack: usize,
    depth: usize,
    count: f64,
    nanos: i64,
}

impl Record {
    fn stack(&self) -> &'static [Pc] {
        // SAFETY: the stack was leaked.
        unsafe { core::slice::from_raw_parts(self.stack as *const Pc, self.depth) }
    }
}

#[derive(Default)]
struct Table {
    /// In the order of their making, so that a reader meets each once.
    records: Vec<Record>,
    /// Their indices, in the order of their stacks.
    sorted: Vec<usize>,
}

struct Profile {
    rate: AtomicI64,
    table: Lock<Option<Table>>,
}

/// As `runtime.waitProfile` numbers them.
static PROFILES: [Profile; 2] = [const { Profile { rate: AtomicI64::new(0), table: Lock::new(None) } }; _];
const BLOCK: usize = 0;
const MUTEX: usize = 1;

/// When a wait began that a profile may want.
#[derive(Clone, Copy)]
pub struct Start(NonZeroI64);

#[cold]
#[inline(never)]
fn start_if(reason: WaitReason, counts: fn(&str) -> bool) -> Option<Start> {
    NonZeroI64::new(if counts(reason) { nanotime() } else { 0 }).map(Start)
}

#[inline(always)]
pub fn block_begins(reason: WaitReason) -> Option<Start> {
    let counts = |reason: &str| reason != "sleep" && !reason.starts_with("synctest");
    if PROFILES[BLOCK].rate.load(Relaxed) == 0 { None } else { start_if(reason, counts) }
}

#[inline(always)]
pub fn mutex_wait_begins(reason: WaitReason) -> Option<Start> {
    let counts = |reason: &str| reason.starts_with("sync.Mutex") || reason.starts_with("sync.RWMutex");
    if PROFILES[MUTEX].rate.load(Relaxed) == 0 { None } else { start_if(reason, counts) }
}

/// A block that is shorter than the rate is sampled in proportion, and then stands for those that were not.
#[cold]
#[inline(never)]
pub fn block_ends(Start(start): Start) {
    let (rate, nanos) = (PROFILES[BLOCK].rate.load(Relaxed), (nanotime() - start.get()).max(1));
    if rate > 0 && rand::next() % (rate as u64) < nanos as u64 {
        PROFILES[BLOCK].add(Calls::here(), (rate as f64 / nanos as f64).max(1.0), nanos.max(rate));
    }
}

#[cold]
#[inline(never)]
pub fn mutex_wait_ends(Start(start): Start) {
    let rate = PROFILES[MUTEX].rate.load(Relaxed);
    if rate > 0 && rand::next().is_multiple_of(rate as u64) {
        PROFILES[MUTEX].add(Calls::here(), rate as f64, (nanotime() - start.get()).saturating_mul(rate));
    }
}

impl Profile {
    fn add(&self, calls: Calls, count: f64, nanos: i64) {
        on_system_stack(|| {
            let mut buffer = [Pc(0); DEPTH];
            let depth = traceback::record(calls, 0, &mut buffer);
            let mut table = self.table.lock();
            let Table { records, sorted } = table.get_or_insert_default();
            let at = sorted.binary_search_by_key(&&buffer[..depth], |&index| records[index].stack());
            let at = at.unwrap_or_else(|at| {
                let stack: &[Pc] = Box::leak(buffer[..depth].into());
                sorted.insert(at, records.len());
                records.push(Record { stack: stack.as_ptr() as usize, depth, count: 0.0, nanos: 0 });
                at
            });
            let record = &mut records[sorted[at]];
            (record.count, record.nanos) = (record.count + count, record.nanos.saturating_add(nanos));
        });
    }
}

#[unsafe(export_name = "runtime.swapWaitRate")]
extern "C" fn swap_rate(profile: usize, rate: i64) -> i64 {
    if rate < 0 { PROFILES[profile].rate.load(Relaxed) } else { PROFILES[profile].rate.swap(rate, Relaxed) }
}

/// False past the last record.
#[unsafe(export_name = "runtime.readWaitRecord")]
extern "C" fn read_record(profile: usize, index: usize, result: &mut Record) -> bool {
    let table = PROFILES[profile].table.lock();
    table.as_ref().and_then(|table| table.records.get(index)).map(|record| *result = *record).is_some()
}
