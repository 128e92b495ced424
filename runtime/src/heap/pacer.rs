//! When to collect, from `GOGC` and `GOMEMLIMIT`, and how much free memory to keep.

use super::{space, stress, sweep::Survivors};
use crate::{fatal::fatal, lock::Lock, metrics::Counters, netpoll, os, stack::on_system_stack};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Every heap is paced as if it had this much more live data. Collections of a small heap then take
/// a few percent of the time, while the memory being cycled through still fits a last-level cache.
const BASE_BYTES: usize = 16 << 20;
/// Near the memory limit, at least this fraction of the live data is allocated between collections,
/// so that a limit that cannot be met slows the program down but does not halt it.
const MIN_BUDGET_DIVISOR: usize = 16;
const MIN_BUDGET_BYTES: usize = 256 << 10;
/// A pause that marks this much takes 5 to 20 ms on two cores, which the clients of a server would notice.
const CONCURRENT_FROM_BYTES: usize = 64 << 20;
/// While marking is concurrent, the program may pass its budget by this fraction before it has to wait.
const OVERDRAFT_DIVISOR: usize = 4;
/// Under stress, it may pass it by this much, so that it does run between the rounds.
const STRESS_OVERDRAFT_BYTES: usize = 1 << 20;
/// Processors report allocation in steps of this size, to keep off the shared counter.
const REPORT_BYTES: usize = 64 << 10;

/// Bytes allocated since the last collection, and how many bring on the next, or an assist to its marking.
static ALLOCATED: AtomicUsize = AtomicUsize::new(0);
static BUDGET: AtomicUsize = AtomicUsize::new(0);

/// The bytes allocated when concurrent marking began, when it should end, and when the program must wait for that.
#[derive(Clone, Copy)]
struct Runway {
    start: usize,
    goal: usize,
    limit: usize,
}

impl Runway {
    /// How much may be allocated without assisting, once this share of the expected marking is done.
    /// If there turns out to be more to mark, the limit is approached but never reached.
    fn allowance(self, progress: f64) -> usize {
        const HEAD_START: f64 = 0.125;
        let planned = (self.goal - self.start) as f64 * progress.min(1.0);
        let overdraft = (self.limit - self.goal) as f64 * (1.0 - (1.0 - HEAD_START) / progress.max(1.0));
        self.start.saturating_add((planned + overdraft) as usize)
    }
}

struct Pacer {
    /// Negative when collection is off.
    percent: i32,
    memory_limit: i64,
    live_bytes: usize,
    root_bytes: usize,
    /// The memory that the survivors pin down, with its tables.
    occupied_bytes: usize,
    /// A peak of the heap's need that fades with each collection.
    recent_need: usize,
    /// From `LLGO_GC_CONCURRENT`.
    is_concurrent: Option<bool>,
    /// The live data that may hold pointers.
    scanned_bytes: usize,
    marking: Option<Runway>,
    /// The bytes allocated at which to think again about starting it.
    put_off_until: usize,
    /// The tasks that marking has done in this collection, and in all of the last.
    tasks_done: usize,
    expected_tasks: usize,
    /// What was allocated during the last concurrent marking.
    allocated_while_marking: Option<usize>,
}

static PACER: Lock<Pacer> = Lock::new(Pacer {
    percent: 100,
    memory_limit: i64::MAX,
    live_bytes: 0,
    root_bytes: 0,
    occupied_bytes: 0,
    recent_need: 0,
    is_concurrent: None,
    scanned_bytes: 0,
    marking: None,
    put_off_until: 0,
    tasks_done: 0,
    expected_tasks: 0,
    allocated_while_marking: None,
});

impl Pacer {
    fn budget(&self) -> usize {
        self.budget_with_overdraft(false)
    }

    fn budget_with_overdraft(&self, has_overdraft: bool) -> usize {
        let scanned = self.live_bytes + self.root_bytes;
        let by_percent = match usize::try_from(self.percent) {
            Ok(_) if stress::is_on() => {
                return stress::next_interval(scanned) + usize::from(has_overdraft) * STRESS_OVERDRAFT_BYTES;
            }
            Ok(percent) => ((scanned + BASE_BYTES) / 100).saturating_mul(percent),
            Err(_) => usize::MAX,
        };
        let by_percent = by_percent.saturating_add(usize::from(has_overdraft) * (by_percent / OVERDRAFT_DIVISOR));
        // A sixteenth of the limit is left for the runtime's other memory and the slack in new spans.
        let by_limit = (self.memory_limit as usize / 16 * 15).saturating_sub(self.occupied_bytes);
        by_percent.min(by_limit.max(scanned / MIN_BUDGET_DIVISOR)).max(MIN_BUDGET_BYTES)
    }

    /// Marking in a pause takes less time in all, so it is for every program that nobody is waiting on.
    fn wants_concurrent_marking(&self) -> bool {
        self.is_concurrent.unwrap_or_else(|| self.scanned_bytes >= CONCURRENT_FROM_BYTES && netpoll::has_waiters())
    }

    /// Concurrent marking starts early enough to end near the budget, if it goes as it did last time.
    fn threshold(&self) -> usize {
        if let Some(runway) = self.marking {
            return runway.allowance(self.tasks_done as f64 / self.expected_tasks.max(1) as f64);
        }
        let budget = self.budget();
        if !self.is_concurrent.unwrap_or(self.scanned_bytes >= CONCURRENT_FROM_BYTES) {
            return budget;
        }
        // A program that had to assist gets a quarter more time.
        let usual = self.allocated_while_marking.map(|bytes| bytes + bytes / 4);
        (budget - usual.unwrap_or(budget / 2).min(budget / 4 * 3)).max(self.put_off_until).min(budget)
    }
}

fn change<R>(edit: impl FnOnce(&mut Pacer) -> R) -> R {
    on_system_stack(|| {
        let mut pacer = PACER.lock();
        let result = edit(&mut pacer);
        BUDGET.store(pacer.threshold(), Relaxed);
        result
    })
}

fn parse_memory_limit(text: &str) -> Option<i64> {
    if text.is_empty() || text == "off" {
        return Some(i64::MAX);
    }
    let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let power =
        if unit.is_empty() { 0 } else { ["B", "KiB", "MiB", "GiB", "TiB"].iter().position(|&name| name == unit)? };
    digits.parse::<i64>().ok()?.checked_mul(1 << (10 * power))
}

pub fn init() {
    let percent =
        os::process::variable("GOGC").and_then(|text| if text == "off" { Some(-1) } else { text.parse().ok() });
    let limit = parse_memory_limit(os::process::variable("GOMEMLIMIT").unwrap_or_default())
        .unwrap_or_else(|| fatal("malformed GOMEMLIMIT; see `go doc runtime/debug.SetMemoryLimit`"));
    let is_concurrent = match os::process::variable("LLGO_GC_CONCURRENT").unwrap_or_default() {
        "" => None,
        "0" => Some(false),
        "1" => Some(true),
        _ => fatal("LLGO_GC_CONCURRENT must be 0 or 1"),
    };
    change(|pacer| {
        (pacer.percent, pacer.memory_limit, pacer.is_concurrent) = (percent.unwrap_or(100), limit, is_concurrent);
    });
}

pub fn wants_concurrent_marking() -> bool {
    PACER.lock().wants_concurrent_marking()
}

/// Declines to start concurrent marking now. A server that is still loading its data may want it a little later.
pub fn put_off(coming_bytes: usize) {
    let mut pacer = PACER.lock();
    if pacer.scanned_bytes >= CONCURRENT_FROM_BYTES {
        pacer.put_off_until =
            ALLOCATED.load(Relaxed).saturating_add(coming_bytes).saturating_add(pacer.live_bytes / 16);
        BUDGET.store(pacer.threshold(), Relaxed);
    }
}

pub fn begin_concurrent_marking() {
    change(|pacer| {
        let start = ALLOCATED.load(Relaxed);
        let limit = pacer.budget_with_overdraft(true).max(start);
        // After a late start, some of the overdraft is planned for.
        let goal = pacer.budget().clamp(start + (limit - start) / 3 * 2, limit);
        pacer.marking = Some(Runway { start, goal, limit });
    });
}

/// Earns the program more allocation, if it is running. Call it on the system stack.
pub fn count_marking(tasks: usize) {
    let mut pacer = PACER.lock();
    pacer.tasks_done += tasks;
    if pacer.marking.is_some() {
        BUDGET.store(pacer.threshold(), Relaxed);
    }
}

/// Whether the program must wait for concurrent marking to end before it allocates `coming_bytes`.
pub fn is_overdrawn(coming_bytes: usize) -> bool {
    PACER.lock().marking.is_some_and(|runway| ALLOCATED.load(Relaxed).saturating_add(coming_bytes) >= runway.limit)
}

/// Whether to collect before allocating `coming_bytes`. It may take over the caller's unreported bytes.
#[inline]
pub fn is_due(unreported_bytes: &mut usize, coming_bytes: usize) -> bool {
    if *unreported_bytes >= REPORT_BYTES {
        ALLOCATED.fetch_add(core::mem::take(unreported_bytes), Relaxed);
    }
    (ALLOCATED.load(Relaxed) + *unreported_bytes).saturating_add(coming_bytes) >= BUDGET.load(Relaxed)
}

pub fn remaining_budget() -> usize {
    let end = PACER.lock().marking.map_or(BUDGET.load(Relaxed), |runway| runway.limit);
    end.saturating_sub(ALLOCATED.load(Relaxed))
}

/// Starts a new cycle. Returns how much memory is worth keeping resident.
pub fn collected(survivors: &Survivors, root_bytes: usize) -> usize {
    let allocated = ALLOCATED.swap(0, Relaxed);
    change(|pacer| {
        if let Some(runway) = pacer.marking.take() {
            pacer.allocated_while_marking = Some(allocated - runway.start);
        }
        pacer.expected_tasks = core::mem::take(&mut pacer.tasks_done);
        (pacer.scanned_bytes, pacer.put_off_until) = (survivors.scanned_bytes, 0);
        (pacer.live_bytes, pacer.root_bytes) = (survivors.objects.bytes as usize, root_bytes);
        pacer.occupied_bytes = survivors.span_bytes + space::table_bytes(survivors.span_bytes);
        // Memory that goes back and is needed again must be faulted in and zeroed, so we are slow to let go.
        let need = survivors.span_bytes.saturating_add(pacer.budget().max(BASE_BYTES));
        pacer.recent_need = need.max(pacer.recent_need / 16 * 15);
        pacer.recent_need.saturating_add(pacer.recent_need / 4).min(pacer.memory_limit as usize)
    })
}

/// The size of the heap at which the next collection is due.
pub fn goal() -> usize {
    let pacer = PACER.lock();
    pacer.live_bytes.saturating_add(if stress::is_on() { BUDGET.load(Relaxed) } else { pacer.budget() })
}

pub fn fill_counters(counters: &mut Counters) {
    let pacer = PACER.lock();
    (counters.percent, counters.memory_limit) = (pacer.percent.into(), pacer.memory_limit);
    (counters.live_bytes, counters.scanned_bytes) = (pacer.live_bytes, pacer.scanned_bytes);
    counters.variable_bytes = super::roots::variables().iter().map(ExactSizeIterator::len).sum();
    counters.stack_bytes = pacer.root_bytes.saturating_sub(counters.variable_bytes);
}

pub fn is_enabled() -> bool {
    PACER.lock().percent >= 0
}

#[unsafe(export_name = "runtime/debug.setGCPercent")]
extern "C" fn set_percent(percent: i32) -> i32 {
    change(|pacer| core::mem::replace(&mut pacer.percent, percent.max(-1)))
}

/// A negative limit only asks for the present one.
#[unsafe(export_name = "runtime/debug.setMemoryLimit")]
extern "C" fn set_memory_limit(limit: i64) -> i64 {
    change(|pacer| if limit < 0 { pacer.memory_limit } else { core::mem::replace(&mut pacer.memory_limit, limit) })
}

#[cfg(test)]
mod tests {
    use super::{Runway, parse_memory_limit};

    #[test]
    fn marking_earns_allocation_up_to_the_limit() {
        let runway = Runway { start: 500, goal: 1000, limit: 1240 };
        let allowances = [0.0, 0.5, 1.0, 2.0, 1000.0].map(|progress| runway.allowance(progress));
        assert_eq!(allowances, [530, 780, 1030, 1135, 1239]);
    }

    #[test]
    fn memory_limits() {
        for (text, bytes) in [("off", i64::MAX), ("123", 123), ("5B", 5), ("3KiB", 3 << 10), ("2TiB", 2 << 40)] {
            assert_eq!(parse_memory_limit(text), Some(bytes));
        }
        for text in ["MiB", "-1", "1MB", "1.5GiB", "9999999999TiB"] {
            assert_eq!(parse_memory_limit(text), None);
        }
    }
}
