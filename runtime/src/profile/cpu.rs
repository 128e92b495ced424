//! The CPU profile: the stack of a running thread, after each period of the process's CPU time.
//!
//! Signals merge when many threads run, or when the period is shorter than the kernel's tick. So a
//! sample counts for all the periods since the one before it, and the total is always the true one.
//!
//! A handler claims a free slot, fills it and marks it full. The reader empties the slots now and then.

use super::{DEPTH, interrupted_stack, timer};
use crate::arch::Interrupted;
use crate::os::thread::{futex_wait, futex_wake_all};
use crate::sched::{self, thread::Thread};
use crate::traceback::{self, Pc};
use crate::{heap, stack::on_system_stack};
use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64, AtomicUsize, Ordering::*};

pub use timer::SIGNAL;

/// A hundred busy cores fill a fifth of these between two readings. Only those in use take memory.
const SLOTS: usize = 1024;
const READING_INTERVAL_NANOS: i64 = 20_000_000;

/// What the thread was running.
#[derive(Clone, Copy)]
#[repr(usize)]
pub enum Activity {
    Go,
    Runtime,
    C,
    Assembly,
}

/// `runtime.cpuSample`.
#[repr(C)]
struct Sample {
    periods: u64,
    activity: Activity,
    depth: usize,
    stack: [Pc; DEPTH],
}

struct Slot(UnsafeCell<Sample>);

// SAFETY: a slot belongs to whoever has made it busy.
unsafe impl Sync for Slot {}

const FREE: u8 = 0;
const BUSY: u8 = 1;
const FULL: u8 = 2;

static SAMPLES: [Slot; SLOTS] =
    [const { Slot(UnsafeCell::new(Sample { periods: 0, activity: Activity::Go, depth: 0, stack: [Pc(0); _] })) }; _];
static SLOT_STATES: [AtomicU8; SLOTS] = [const { AtomicU8::new(FREE) }; _];
/// A root of the collector.
static LABELS: [AtomicUsize; SLOTS] = [const { AtomicUsize::new(0) }; _];

const IDLE: u32 = 0;
const RUNNING: u32 = 1;
/// It has yet to be read to its end.
const STOPPED: u32 = 2;

static STATE: AtomicU32 = AtomicU32::new(IDLE);
/// The rate, until the reader has learnt of it.
static UNREPORTED_RATE: AtomicUsize = AtomicUsize::new(0);
/// Zero unless samples are wanted.
static PERIOD_NANOS: AtomicU64 = AtomicU64::new(0);
/// The process's CPU time that samples stand for so far, in periods.
static COUNTED_PERIODS: AtomicU64 = AtomicU64::new(0);
static LOST_PERIODS: AtomicU64 = AtomicU64::new(0);

pub fn is_on() -> bool {
    PERIOD_NANOS.load(Relaxed) != 0
}

/// For the handler of [`SIGNAL`]. `frame` is where the chain of frames starts, if anywhere.
pub fn add_sample(thread: Option<&Thread>, activity: Activity, interrupted: &Interrupted, frame: usize) {
    let Some(now) = timer::used_nanos().checked_div(PERIOD_NANOS.load(Acquire)) else { return };
    let periods = now.saturating_sub(COUNTED_PERIODS.fetch_max(now, Relaxed));
    if periods == 0 {
        return;
    }
    let Some(index) = claim(FREE) else {
        LOST_PERIODS.fetch_add(periods, Relaxed);
        return;
    };
    // SAFETY: the slot is ours.
    let sample = unsafe { &mut *SAMPLES[index].0.get() };
    (sample.periods, sample.activity, sample.depth) = (periods, activity, 0);
    if thread.is_some() {
        let goroutine = sched::current();
        let record = |calls| traceback::record(calls, 0, &mut sample.stack);
        sample.depth = interrupted_stack::with_calls(goroutine, interrupted, frame, record);
        LABELS[index].store(goroutine.profiler_labels().get(), Relaxed);
    }
    SLOT_STATES[index].store(FULL, Release);
}

/// Makes the first slot that is in `state` busy.
fn claim(state: u8) -> Option<usize> {
    let take = |slot: &AtomicU8| slot.compare_exchange(state, BUSY, Acquire, Relaxed).is_ok();
    SLOT_STATES.iter().position(|slot| slot.load(Relaxed) == state && take(slot))
}

#[unsafe(export_name = "runtime.takeCPUSample")]
extern "C" fn take_sample(result: &mut Sample) -> usize {
    result.periods = 0;
    let Some(index) = claim(FULL) else { return 0 };
    // SAFETY: the slot is ours.
    unsafe { core::ptr::copy_nonoverlapping(SAMPLES[index].0.get(), result, 1) };
    let labels = LABELS[index].swap(0, Relaxed);
    SLOT_STATES[index].store(FREE, Release);
    labels
}

#[unsafe(export_name = "runtime.takeLostCPUPeriods")]
extern "C" fn take_lost_periods() -> u64 {
    LOST_PERIODS.swap(0, Relaxed)
}

#[unsafe(export_name = "runtime.startCPUSamples")]
extern "C" fn start(hertz: usize) -> bool {
    static HAS_ROOT: AtomicBool = AtomicBool::new(false);
    if STATE.compare_exchange(IDLE, RUNNING, SeqCst, SeqCst).is_err() {
        return false;
    }
    on_system_stack(|| {
        if !HAS_ROOT.swap(true, Relaxed) {
            heap::add_root(LABELS.as_ptr().cast(), size_of_val(&LABELS));
        }
        let period_nanos = 1_000_000_000 / hertz as u64;
        UNREPORTED_RATE.store(hertz, SeqCst);
        COUNTED_PERIODS.store(timer::used_nanos() / period_nanos, Relaxed);
        PERIOD_NANOS.store(period_nanos, Release);
        crate::signal::catch(SIGNAL);
        timer::set(period_nanos);
    });
    true
}

#[unsafe(export_name = "runtime.stopCPUSamples")]
extern "C" fn stop() {
    if PERIOD_NANOS.swap(0, SeqCst) != 0 {
        timer::set(0);
        STATE.store(STOPPED, SeqCst);
        futex_wake_all(&STATE);
    }
}

#[unsafe(export_name = "runtime.awaitCPUSamples")]
extern "C" fn await_samples() -> isize {
    if let rate @ 1.. = UNREPORTED_RATE.swap(0, SeqCst) {
        return rate as isize;
    }
    sched::syscall::blocking(|| futex_wait(&STATE, RUNNING, Some(READING_INTERVAL_NANOS)));
    if let Err(RUNNING) = STATE.compare_exchange(STOPPED, IDLE, SeqCst, SeqCst) { 0 } else { -1 }
}
