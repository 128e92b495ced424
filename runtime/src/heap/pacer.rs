//! When to collect, from `GOGC` and `GOMEMLIMIT`, and how much free memory to keep.

use super::{space, stress, sweep::Survivors};
use crate::{fatal::fatal, lock::Lock, os, stack::on_system_stack};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Every heap is paced as if it had this much more live data. Collections of a small heap then take
/// a few percent of the time, while the memory being cycled through still fits a last-level cache.
const BASE_BYTES: usize = 16 << 20;
/// Near the memory limit, at least this fraction of the live data is allocated between collections,
/// so that a limit that cannot be met slows the program down but does not halt it.
const MIN_BUDGET_DIVISOR: usize = 16;
const MIN_BUDGET_BYTES: usize = 256 << 10;
/// Processors report allocation in steps of this size, to keep off the shared counter.
const REPORT_BYTES: usize = 64 << 10;

/// Bytes allocated since the last collection, and how many bring on the next.
static ALLOCATED: AtomicUsize = AtomicUsize::new(0);
static BUDGET: AtomicUsize = AtomicUsize::new(0);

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
}

static PACER: Lock<Pacer> = Lock::new(Pacer {
    percent: 100,
    memory_limit: i64::MAX,
    live_bytes: 0,
    root_bytes: 0,
    occupied_bytes: 0,
    recent_need: 0,
});

impl Pacer {
    fn budget(&self) -> usize {
        let scanned = self.live_bytes + self.root_bytes;
        let by_percent = match usize::try_from(self.percent) {
            Ok(_) if stress::is_on() => return stress::next_interval(scanned),
            Ok(percent) => ((scanned + BASE_BYTES) / 100).saturating_mul(percent),
            Err(_) => usize::MAX,
        };
        // A sixteenth of the limit is left for the runtime's other memory and the slack in new spans.
        let by_limit = (self.memory_limit as usize / 16 * 15).saturating_sub(self.occupied_bytes);
        by_percent.min(by_limit.max(scanned / MIN_BUDGET_DIVISOR)).max(MIN_BUDGET_BYTES)
    }
}

fn change<R>(edit: impl FnOnce(&mut Pacer) -> R) -> R {
    on_system_stack(|| {
        let mut pacer = PACER.lock();
        let result = edit(&mut pacer);
        BUDGET.store(pacer.budget(), Relaxed);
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
    change(|pacer| (pacer.percent, pacer.memory_limit) = (percent.unwrap_or(100), limit));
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
    BUDGET.load(Relaxed).saturating_sub(ALLOCATED.load(Relaxed))
}

/// Starts a new cycle. Returns how much memory is worth keeping resident.
pub fn collected(survivors: &Survivors, root_bytes: usize) -> usize {
    ALLOCATED.store(0, Relaxed);
    change(|pacer| {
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
    PACER.lock().live_bytes.saturating_add(BUDGET.load(Relaxed))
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
    use super::parse_memory_limit;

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
